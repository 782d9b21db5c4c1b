#include "ucx/library.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucm/api/ucm.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "ucx/gate.h"
#include "ucx/heap_guard.h"
#include "ucx/log.h"

namespace commyard {

Library ucx;

namespace {

constexpr unsigned kOldestMinor = 13;

// As it loads, libucs takes over SIGHUP and the fault signals, which V8 needs for WebAssembly.
// This gives them back, unless the user has asked UCX for its handlers.
class SignalGuard {
 public:
  SignalGuard() {
    sigaltstack(nullptr, &stack_);
    for (int number = 1; number < NSIG; ++number) sigaction(number, nullptr, &actions_[number]);
  }

  void Restore(void* library) const {
    for (const char* name : {"UCX_HANDLE_ERRORS", "UCX_ERROR_SIGNALS", "UCX_DEBUG_SIGNO"}) {
      if (std::getenv(name) != nullptr) return;
    }
    // Through UCX where possible, so that it does not put stale handlers back at exit.
    auto disable = reinterpret_cast<void (*)(int)>(dlsym(library, "ucs_debug_disable_signal"));
    for (int number = 1; number < NSIG; ++number) {
      struct sigaction now {};
      if (sigaction(number, nullptr, &now) != 0) continue;
      if (now.sa_sigaction == actions_[number].sa_sigaction) continue;
      if (disable != nullptr) disable(number);
      sigaction(number, &actions_[number], nullptr);
    }
    sigaltstack(&stack_, nullptr);
  }

 private:
  stack_t stack_{};
  struct sigaction actions_[NSIG] = {};
};

// As it loads, libucm tests its memory hooks by moving the heap's end out and back, as if the
// process had no other thread. So it loads with them off. Turned on afterwards, they are installed
// at first need, without that test.
void* OpenWithLateMemoryHooks(const std::string& file) {
  constexpr const char* kSwitch = "UCX_MEM_EVENTS";
  const bool users_choice = std::getenv(kSwitch) != nullptr;
  if (!users_choice) setenv(kSwitch, "n", 1);
  void* handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (users_choice) return handle;
  unsetenv(kSwitch);
  if (handle == nullptr) return nullptr;
  auto* options = static_cast<ucm_global_config_t*>(dlsym(handle, "ucm_global_opts"));
  if (options != nullptr) options->enable_events = 1;
  return handle;
}

// UCX's sockets survive exec. A child that kept them would hold a listener's port and hide this
// process's death from its peers. Node clears the flag again on what it means a child to have.
void CloseDescriptorsOnExec() {
  constexpr long kCloseRange = 436;
  constexpr unsigned kCloseRangeCloexec = 4;
  if (syscall(kCloseRange, 3u, ~0u, kCloseRangeCloexec) == 0) return;
  const long count = std::min(sysconf(_SC_OPEN_MAX), 65536L);
  for (int descriptor = 3; descriptor < count; ++descriptor) fcntl(descriptor, F_SETFD, FD_CLOEXEC);
}

void* Symbol(void* library, const char* name) {
  if (void* symbol = dlsym(library, name)) return symbol;
  throw LoadError("UNLOADABLE", std::string("it has no function ") + name);
}

void ReadVersion(void* handle, Library& library) {
  auto get = reinterpret_cast<decltype(&ucp_get_version)>(Symbol(handle, "ucp_get_version"));
  get(&library.major, &library.minor, &library.release);
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(get), &info);
  if (info.dli_fname != nullptr) library.path = info.dli_fname;
  if (library.AtLeast(kOldestMinor)) return;
  throw LoadError("TOO_OLD", library.path + " is version " + std::to_string(library.major) + "." +
                                 std::to_string(library.minor));
}

}  // namespace

void LoadLibrary(const std::string& file) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  if (ucx.major != 0) return;

  InstallGate();
  const SignalGuard signals;
  const HeapGuard heap;
  // Never closed: UCX starts a thread and patches the allocator.
  void* handle = OpenWithLateMemoryHooks(file);
  if (handle == nullptr) throw LoadError("UNLOADABLE", dlerror());
  signals.Restore(handle);

  Library library;
  ReadVersion(handle, library);
#define COMMYARD_BIND(name) library.name = reinterpret_cast<decltype(&::name)>(Symbol(handle, #name));
  COMMYARD_UCP_FUNCTIONS(COMMYARD_BIND)
#undef COMMYARD_BIND
  CaptureLog(handle);
  pthread_atfork(nullptr, nullptr, CloseDescriptorsOnExec);
  ucx = library;
}

}  // namespace commyard
