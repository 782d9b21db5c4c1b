#include "ucx/library.h"

#include <dlfcn.h>

#include <mutex>

#include "ucx/host_process.h"

namespace commyard {

Library ucx;

namespace {

constexpr unsigned kOldestMinor = 13, kNewestTestedMinor = 22;

void* symbol(void* library, const char* name) {
  if (void* found = dlsym(library, name)) return found;
  throw LoadError("UNLOADABLE", std::string("it has no function ") + name);
}

void readVersion(void* handle, Library& library) {
  auto get = reinterpret_cast<decltype(&ucp_get_version)>(symbol(handle, "ucp_get_version"));
  get(&library.major, &library.minor, &library.release);
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(get), &info);
  if (info.dli_fname != nullptr) library.path = info.dli_fname;
  if (library.atLeast(kOldestMinor)) return;
  throw LoadError("TOO_OLD", library.path + " is version " + std::to_string(library.major) + "." +
                                 std::to_string(library.minor));
}

}  // namespace

void loadLibrary(const std::string& file, std::optional<bool> socketGuard) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (ucx.major != 0) return;

  // Never closed: UCX starts a thread and patches the allocator.
  void* handle = openQuietly(file);
  if (handle == nullptr) throw LoadError("UNLOADABLE", dlerror());

  Library library;
  readVersion(handle, library);
#define COMMYARD_BIND(name) \
  library.name = reinterpret_cast<decltype(&::name)>(symbol(handle, #name));
  COMMYARD_UCP_FUNCTIONS(COMMYARD_BIND)
#undef COMMYARD_BIND
  hookInto(handle, socketGuard, !library.atLeast(kNewestTestedMinor + 1));
  ucx = library;
}

}  // namespace commyard
