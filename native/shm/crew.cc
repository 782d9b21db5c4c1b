#include "shm/crew.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "shm/system.h"

namespace commyard::shm {
namespace {

// One helper is woken for each so many bytes. A shorter copy is over before a thread has woken.
constexpr size_t kBytesPerHelper = 1 << 20;
constexpr int kMostHelpers = 3;
constexpr size_t kPartBytes = 128 << 10;
// A helper needs less than this for a part, unless it has lost its processor.
constexpr uint64_t kLastPartNs = 100'000;

int CountProcessors() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

// The caller takes parts from the front and the helpers from the back, until they meet.
class Crew {
 public:
  Crew() {
    const size_t wanted = std::min(CountProcessors() - 1, kMostHelpers);
    try {
      for (; helpers_ < wanted; ++helpers_) std::thread(&Crew::Help, this).detach();
    } catch (const std::system_error&) {
      // The process may start no more threads, so the caller does more by itself.
    }
  }

  // False if there are no helpers, or they are at work for another thread.
  bool TryShare(size_t length, const PartFunction& work) {
    const std::unique_lock turn(one_caller_, std::try_to_lock);
    if (!turn || helpers_ == 0) return false;
    std::unique_lock lock(mutex_);
    job_ = &work;
    front_ = 0;
    back_ = length;
    lock.unlock();
    for (size_t n = std::min(helpers_, length / kBytesPerHelper); n > 0; --n) work_.notify_one();
    lock.lock();
    while (front_ < back_) {
      const size_t count = std::min(kPartBytes, back_ - front_);
      DoPart(lock, std::exchange(front_, front_ + count), count);
    }
    lock.unlock();
    for (const uint64_t end = NowNs() + kLastPartNs; busy_ > 0 && NowNs() < end;) {
      PauseProcessor();
    }
    if (busy_ == 0) return true;
    lock.lock();
    done_.wait(lock, [this] { return busy_ == 0; });
    return true;
  }

 private:
  void Help() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, nullptr);
    pthread_setname_np(pthread_self(), "commyard-copy");
    for (std::unique_lock lock(mutex_);;) {
      work_.wait(lock, [this] { return front_ < back_; });
      ++busy_;
      while (front_ < back_) {
        const size_t count = std::min(kPartBytes, back_ - front_);
        DoPart(lock, back_ -= count, count);
      }
      if (--busy_ == 0) done_.notify_one();
    }
  }

  void DoPart(std::unique_lock<std::mutex>& lock, size_t offset, size_t count) {
    const PartFunction& work = *job_;
    lock.unlock();
    work(offset, count);
    lock.lock();
  }

  size_t helpers_ = 0;
  std::mutex one_caller_;
  std::mutex mutex_;
  std::condition_variable work_;
  std::condition_variable done_;
  const PartFunction* job_ = nullptr;
  // The range that neither thread has taken.
  size_t front_ = 0;
  size_t back_ = 0;
  // How many helpers are at work.
  std::atomic<int> busy_ = 0;
};

}  // namespace

void InParts(size_t length, const PartFunction& work) {
  if (length >= kBytesPerHelper) {
    // Never destroyed, since its threads wait until the process ends.
    static Crew* const crew = new Crew;
    if (crew->TryShare(length, work)) return;
  }
  work(0, length);
}

}  // namespace commyard::shm
