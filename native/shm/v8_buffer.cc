#include "shm/v8_buffer.h"

#include <dlfcn.h>

namespace commyard::shm {
namespace {

constexpr uint32_t kNewestTestedNode = 26;

struct Isolate;
struct BackingStore;
using Deleter = void (*)(void* data, size_t length, void* context);

struct DeleteStore {
  void operator()(BackingStore* store) const;
};

// The functions are looked up by name, so that one binary loads in every Node. A mangled name
// spells out the parameters and the C++ library, so a function that is found can be called.
class V8 {
  template <typename Function>
  Function Find(const char* name) {
    void* address = dlsym(RTLD_DEFAULT, name);
    complete &= address != nullptr;
    return reinterpret_cast<Function>(address);
  }

  using NewStore = std::unique_ptr<BackingStore, DeleteStore> (*)(void*, size_t, Deleter, void*);
  // A napi_value is a v8::Local, bit for bit.
  using NewBuffer = napi_value (*)(Isolate*, std::shared_ptr<BackingStore>);

 public:
  bool complete = true;
  Isolate* (*current_isolate)() = Find<Isolate* (*)()>("_ZN2v87Isolate10GetCurrentEv");
  Deleter empty_deleter = Find<Deleter>("_ZN2v812BackingStore12EmptyDeleterEPvmS1_");
  void (*destroy_store)(BackingStore*) = Find<void (*)(BackingStore*)>("_ZN2v812BackingStoreD1Ev");
  NewStore new_store = Find<NewStore>("_ZN2v811ArrayBuffer15NewBackingStoreEPvmPFvS1_mS1_ES1_");
  NewBuffer new_buffer =
      Find<NewBuffer>("_ZN2v811ArrayBuffer3NewEPNS_7IsolateESt10shared_ptrINS_12BackingStoreEE");
};

const V8 v8;

void DeleteStore::operator()(BackingStore* store) const {
  v8.destroy_store(store);
  ::operator delete(store);
}

struct Owner {
  std::shared_ptr<void> hold;
  std::unique_ptr<BackingStore, DeleteStore> store;
};

}  // namespace

bool CanMakeV8Buffers(napi_env env) {
  const napi_node_version* version = nullptr;
  return v8.complete && napi_get_node_version(env, &version) == napi_ok &&
         version->major <= kNewestTestedNode;
}

napi_value MakeV8Buffer(void* data, size_t length, bool counted, std::shared_ptr<void> hold) {
  const Deleter deleter = counted ? +[](void*, size_t, void*) {} : v8.empty_deleter;
  // V8 shares this pointer's count, so the hold follows the memory even through a transfer.
  const auto owner =
      std::make_shared<Owner>(Owner{std::move(hold), v8.new_store(data, length, deleter, nullptr)});
  return v8.new_buffer(v8.current_isolate(), {owner, owner->store.get()});
}

}  // namespace commyard::shm
