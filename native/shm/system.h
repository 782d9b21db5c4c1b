// Owners of descriptors and libuv handles, and the error for a failed system call.
#pragma once

#include <unistd.h>
#include <uv.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace commyard::shm {

[[noreturn]] inline void Fail(const char* call, int error = errno) {
  throw std::system_error(error, std::generic_category(), call);
}

// For each turn of a loop that waits for another core.
inline void PauseProcessor() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#elif defined(__aarch64__)
  asm volatile("yield");
#endif
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }

 private:
  int number_;
};

// A libuv handle that never keeps the process alive. Its `data` is the owner.
template <typename Type>
class Handle {
 public:
  template <typename Init, typename... Arguments>
  Handle(void* owner, Init init, uv_loop_t* loop, Arguments... arguments) : any_(new uv_any_handle) {
    if (const int error = init(loop, get(), arguments...)) {
      delete any_;
      Fail("libuv", -error);
    }
    any_->handle.data = owner;
    uv_unref(&any_->handle);
  }
  Handle(const Handle&) = delete;
  // libuv uses the memory until the close callback, which runs after the owner is gone.
  ~Handle() {
    uv_close(&any_->handle, [](uv_handle_t* done) { delete reinterpret_cast<uv_any_handle*>(done); });
  }

  Type* get() const { return reinterpret_cast<Type*>(any_); }

 private:
  uv_any_handle* any_;
};

}  // namespace commyard::shm
