#include "shm/copy.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <thread>

#include "shm/system.h"

namespace commyard::shm {
namespace {

// A shorter copy is over before a second thread has woken.
constexpr size_t kSharedCopyBytes = 1 << 20;
constexpr size_t kPartBytes = 128 << 10;
// The helper needs less than this for a part, unless it has lost its processor.
constexpr uint64_t kLastPartNs = 100'000;

// The caller takes parts from the front and the helper from the back, until the two meet.
class Helper {
 public:
  // Nothing where the process has one processor, or may start no thread. It is never destroyed.
  static Helper* Start() {
    cpu_set_t processors;
    if (sched_getaffinity(0, sizeof(processors), &processors) == 0 && CPU_COUNT(&processors) < 2) {
      return nullptr;
    }
    auto helper = std::make_unique<Helper>();
    try {
      std::thread(&Helper::Serve, helper.get()).detach();
    } catch (const std::system_error&) {
      return nullptr;
    }
    return helper.release();
  }

  // False if the helper is at work for another thread.
  bool TryCopy(uint8_t* to, const uint8_t* from, size_t length) {
    const std::unique_lock turn(one_caller_, std::try_to_lock);
    if (!turn) return false;
    std::unique_lock lock(mutex_);
    to_ = to;
    from_ = from;
    front_ = 0;
    back_ = length;
    changed_.notify_all();
    while (front_ < back_) {
      const size_t count = std::min(kPartBytes, back_ - front_);
      CopyPart(lock, std::exchange(front_, front_ + count), count);
    }
    lock.unlock();
    for (const uint64_t end = uv_hrtime() + kLastPartNs; is_copying_ && uv_hrtime() < end;) {
      PauseProcessor();
    }
    if (!is_copying_) return true;
    lock.lock();
    changed_.wait(lock, [this] { return !is_copying_; });
    return true;
  }

 private:
  void Serve() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_setname_np(pthread_self(), "commyard-copy");
    for (std::unique_lock lock(mutex_);;) {
      changed_.wait(lock, [this] { return front_ < back_; });
      is_copying_ = true;
      while (front_ < back_) {
        const size_t count = std::min(kPartBytes, back_ - front_);
        CopyPart(lock, back_ -= count, count);
      }
      is_copying_ = false;
      changed_.notify_all();
    }
  }

  void CopyPart(std::unique_lock<std::mutex>& lock, size_t offset, size_t count) {
    uint8_t* const to = to_ + offset;
    const uint8_t* const from = from_ + offset;
    lock.unlock();
    std::copy_n(from, count, to);
    lock.lock();
  }

  std::mutex one_caller_;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint8_t* to_ = nullptr;
  const uint8_t* from_ = nullptr;
  // The range that neither thread has taken.
  size_t front_ = 0;
  size_t back_ = 0;
  std::atomic<bool> is_copying_ = false;
};

}  // namespace

void Copy(uint8_t* to, const uint8_t* from, size_t length) {
  if (length >= kSharedCopyBytes) {
    static Helper* const helper = Helper::Start();
    if (helper != nullptr && helper->TryCopy(to, from, length)) return;
  }
  std::copy_n(from, length, to);
}

}  // namespace commyard::shm
