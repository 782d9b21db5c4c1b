// Leaves the heap as V8 sometimes does: unable to grow, with live data in its last page.
#include <node_api.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>

NAPI_MODULE_INIT() {
  const intptr_t page = sysconf(_SC_PAGESIZE);
  sbrk(page - reinterpret_cast<intptr_t>(sbrk(0)) % page + page);
  char* end = static_cast<char*>(sbrk(0));
  mmap(end, page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  napi_value last_page;
  napi_create_external_buffer(env, page, end - page, nullptr, nullptr, &last_page);
  napi_set_named_property(env, exports, "lastPage", last_page);
  return exports;
}
