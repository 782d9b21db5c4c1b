#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "binding.h"
#include "block.h"
#include "context.h"
#include "pool.h"

namespace commyard::cuda {
namespace {

using SharedBlock = std::shared_ptr<Block>;
using BlockHandle = Napi::External<SharedBlock>;

size_t toSize(Napi::Value value) { return value.As<Napi::Number>().Int64Value(); }

uint64_t toAddress(Napi::Value value) {
  bool lossless = false;
  return value.As<Napi::BigInt>().Uint64Value(&lossless);
}

Stream toStream(Napi::Value value) { return reinterpret_cast<Stream>(toAddress(value)); }

// Some versions of V8 abort on a step of 32 GiB.
void adjustExternalMemory(napi_env env, int64_t change) {
  constexpr int64_t kStep = int64_t{16} << 30;
  for (int64_t total = 0; change != 0;) {
    const int64_t step = std::clamp(change, -kStep, kStep);
    napi_adjust_external_memory(env, step, &total);
    change -= step;
  }
}

// The garbage collector sees a buffer as a few bytes, and would let forgotten ones fill the GPU.
// Reporting each allocation would start a collection for every large message, disposed or not, so
// only growth beyond the earlier peak is reported.
thread_local int64_t liveBytes = 0, reportedBytes = 0;

void reportLiveBytes(Napi::Env env) {
  adjustExternalMemory(env, liveBytes - reportedBytes);
  reportedBytes = liveBytes;
}

void releaseBlock(SharedBlock& block) {
  if (block && block->pooled) liveBytes -= block->size;
  block.reset();
}

// A worker thread may be terminated while UCX has a copy into one of its blocks queued on the GPU.
// So as it ends its blocks wait here, and other threads get them only after that copy.
thread_local std::vector<SharedBlock>* orphans = nullptr;

void releaseOrphans(void*) {
  const std::unique_ptr<std::vector<SharedBlock>> blocks(std::exchange(orphans, nullptr));
  if (blocks->empty()) return;
  try {
    ContextScope scope;
    Driver::get().synchronizeContext();
  } catch (const Failure&) {
    // A context that has failed runs nothing more.
  }
}

// Runs before the finalizers. A hook that it adds runs after every other, UCX's included.
void collectOrphans(void* env) {
  orphans = new std::vector<SharedBlock>;
  napi_add_env_cleanup_hook(static_cast<napi_env>(env), releaseOrphans, orphans);
}

// The backstop for a buffer that nobody disposes, and for a thread that ends.
void finalizeBlock(Napi::Env env, SharedBlock* held) {
  if (*held) {
    if (orphans != nullptr && (*held)->pooled) orphans->push_back(*held);
    releaseBlock(*held);
    reportLiveBytes(env);
  }
  delete held;
}

Napi::Value fromBlock(Napi::Env env, SharedBlock block) {
  if (!block) return env.Undefined();
  // Making the handle fails on a thread that is being terminated.
  auto held = std::make_unique<SharedBlock>(block);
  const auto handle = BlockHandle::New(env, held.get(), finalizeBlock);
  held.release();
  if (block->pooled) liveBytes += block->size;
  if (liveBytes > reportedBytes) reportLiveBytes(env);
  return handle;
}

Napi::Value takeSync(Call call) {
  return fromBlock(call.Env(), Block::fromPool(toSize(call[0]), call[1].As<Napi::Boolean>()));
}

Napi::Value takeOrGrow(Call call) {
  return Background::run(call.Env(), [size = toSize(call[0])] {
    return [block = Block::fromPool(size, true)](Napi::Env env) mutable {
      return fromBlock(env, std::move(block));
    };
  });
}

Napi::Value borrow(Call call) {
  return fromBlock(call.Env(), Block::borrow(toAddress(call[0]), toSize(call[1])));
}

template <auto copy>
Napi::Value copyInBackground(Call call) {
  const SharedBlock& block = toBlock(call[0]);
  auto host = call[1].As<Napi::Uint8Array>();
  if (host.ByteLength() != block->size) {
    throw Failure("Cannot copy between " + std::to_string(host.ByteLength()) + " host bytes and " +
                      std::to_string(block->size) + " bytes of GPU memory.",
                  "ERR_BAD_ARGUMENT");
  }
  auto work = [block, bytes = host.Data()] {
    if (block->size > 0) std::invoke(copy, *block, bytes);
    return Background::Result();
  };
  return Background::run(call.Env(), std::move(work), host);
}

Napi::Value configurePool(Call call) {
  std::optional<size_t> maximum;
  if (call[1].IsNumber()) maximum = toSize(call[1]);
  return Background::run(call.Env(), [initial = toSize(call[0]), maximum] {
    bool done = Pool::get().configure(initial, maximum);
    return [done](Napi::Env env) { return Napi::Boolean::New(env, done); };
  });
}

Napi::Value trimPool(Call call) {
  return Background::run(call.Env(), [] {
    Pool::get().trim();
    return Background::Result();
  });
}

Napi::Value poolStatistics(Call call) {
  PoolStatistics statistics = Pool::get().statistics();
  auto object = Napi::Object::New(call.Env());
  auto set = [&](const char* name, size_t value) { object[name] = static_cast<double>(value); };
  set("initialBytes", statistics.initialBytes);
  if (statistics.maximumBytes) set("maximumBytes", *statistics.maximumBytes);
  set("reservedBytes", statistics.reservedBytes);
  set("usedBytes", statistics.usedBytes);
  set("peakUsedBytes", statistics.peakUsedBytes);
  set("pendingBytes", statistics.pendingBytes);
  set("largestFreeBytes", statistics.largestFreeBytes);
  set("liveBuffers", statistics.liveBuffers);
  return object;
}

Napi::Value freeDeviceBytes(Call call) {
  const Driver& driver = Driver::get();
  ContextScope scope;
  size_t free = 0, total = 0;
  driver.check(driver.memoryInfo(&free, &total), "read the free memory");
  return Napi::Number::New(call.Env(), free);
}

void adjustMemoryPressure(Call call) {
  adjustExternalMemory(call.Env(), call[0].As<Napi::Number>().Int64Value());
}

}  // namespace

const SharedBlock& toBlock(Napi::Value value) {
  const SharedBlock& block = *value.As<BlockHandle>().Data();
  if (!block) throw Failure("This GPU memory has been released.", "ERR_BAD_ARGUMENT");
  return block;
}

void exportMemoryFunctions(Napi::Object exports) {
  const napi_env env = exports.Env();
  if (syscall(SYS_gettid) != getpid()) napi_add_env_cleanup_hook(env, collectOrphans, env);
  define(exports, "takeSync", takeSync);
  define(exports, "takeOrGrow", takeOrGrow);
  define(exports, "borrow", borrow);
  define(exports, "release", [](Call call) { releaseBlock(*call[0].As<BlockHandle>().Data()); });
  define(exports, "pointerOf",
         [](Call call) { return Napi::BigInt::New(call.Env(), toBlock(call[0])->start); });
  define(exports, "isShareable",
         [](Call call) { return Napi::Boolean::New(call.Env(), toBlock(call[0])->shareable); });
  define(exports, "zero", [](Call call) { toBlock(call[0])->zero(); });
  define(exports, "copy", [](Call call) { toBlock(call[0])->copyFrom(*toBlock(call[1])); });
  define(exports, "upload", copyInBackground<&Block::upload>);
  define(exports, "download", copyInBackground<&Block::download>);

  define(exports, "recordWork",
         [](Call call) { toBlock(call[0])->work.record(toStream(call[1])); });
  define(exports, "orderAfterWork",
         [](Call call) { toBlock(call[0])->work.precede(toStream(call[1])); });
  define(exports, "workFinished", [](Call call) {
    return Napi::Boolean::New(call.Env(), toBlock(call[0])->work.finished());
  });

  define(exports, "configurePool", configurePool);
  define(exports, "trimPool", trimPool);
  define(exports, "poolStatistics", poolStatistics);
  define(exports, "freeDeviceBytes", freeDeviceBytes);
  define(exports, "adjustMemoryPressure", adjustMemoryPressure);
}

}  // namespace commyard::cuda
