#pragma once

#include <napi.h>

#include <functional>
#include <vector>

#include "block.h"
#include "failure.h"

namespace commyard::cuda {

void exportDeviceFunctions(Napi::Object exports);
void exportMemoryFunctions(Napi::Object exports);
void exportIpcFunctions(Napi::Object exports);

// The block behind one of JavaScript's handles. Throws if it has been released.
const std::shared_ptr<Block>& toBlock(Napi::Value value);

using Call = const Napi::CallbackInfo&;

inline Napi::Error toError(Napi::Env env, const std::exception& exception) {
  Napi::Error error = Napi::Error::New(env, exception.what());
  auto* failure = dynamic_cast<const Failure*>(&exception);
  error.Set("code", failure ? failure->code : "ERR_CUDA");
  return error;
}

// Exports a function, turning C++ exceptions into JavaScript ones.
template <typename Function>
void define(Napi::Object exports, const char* name, Function function) {
  auto guarded = [function](Call call) {
    try {
      return function(call);
    } catch (const Napi::Error&) {
      throw;
    } catch (const std::exception& exception) {
      throw toError(call.Env(), exception);
    }
  };
  exports.Set(name, Napi::Function::New(exports.Env(), guarded, name));
}

template <typename Item, typename Convert>
Napi::Array toArray(Napi::Env env, const std::vector<Item>& items, Convert convert) {
  Napi::Array array = Napi::Array::New(env, items.size());
  for (uint32_t i = 0; i < items.size(); i++) array.Set(i, convert(env, items[i]));
  return array;
}

// Runs a slow driver call on libuv's thread pool.
class Background : public Napi::AsyncWorker {
 public:
  // Makes the promise's value, back on the JavaScript thread.
  using Result = std::function<Napi::Value(Napi::Env)>;

  // `work` may return an empty Result. `held` is kept from the garbage collector meanwhile.
  static Napi::Promise run(Napi::Env env, std::function<Result()> work, Napi::Object held = {}) {
    auto* task = new Background(env, std::move(work));
    if (!held.IsEmpty()) task->held_ = Napi::Persistent(held);
    task->Queue();
    return task->deferred_.Promise();
  }

 private:
  Background(Napi::Env env, std::function<Result()> work)
      : AsyncWorker(env, "commyard:cuda"), work_(std::move(work)), deferred_(env) {}

  void Execute() override {
    try {
      result_ = work_();
    } catch (const std::exception& exception) {
      failure_ = std::make_unique<Failure>(exception.what());
    }
  }

  void OnOK() override {
    // What the work captured must be let go before the promise's callbacks look at the pool.
    work_ = nullptr;
    try {
      if (failure_) return deferred_.Reject(toError(Env(), *failure_).Value());
      deferred_.Resolve(result_ ? result_(Env()) : Env().Undefined());
    } catch (const Napi::Error&) {
      // The thread is being terminated, so nobody waits any more.
    }
  }

  std::function<Result()> work_;
  Result result_;
  std::unique_ptr<Failure> failure_;
  Napi::Promise::Deferred deferred_;
  Napi::ObjectReference held_;
};

}  // namespace commyard::cuda
