#pragma once

#include <dlfcn.h>

#include <string>

#include "failure.h"

namespace commyard::cuda {

// One of NVIDIA's libraries, opened at run time. It is never closed, since its threads outlive us.
class Library {
 public:
  Library(const char* file, const char* title)
      : title_(title), handle_(dlopen(file, RTLD_NOW | RTLD_LOCAL)) {
    if (handle_ == nullptr) {
      throw Failure(title_ + " could not be loaded (" + dlerror() +
                    "). Install NVIDIA's driver, or give the container access to a GPU.");
    }
  }

  // Converts to whichever function pointer it initialises.
  struct Symbol {
    void* address;
    template <typename Function>
    operator Function*() const {
      return reinterpret_cast<Function*>(address);
    }
  };

  Symbol optional(const char* name) const { return {dlsym(handle_, name)}; }

  Symbol operator[](const char* name) const {
    Symbol symbol = optional(name);
    if (symbol.address == nullptr) {
      throw Failure(title_ + " has no " + name + ". Install a driver for CUDA 11.4 or later.");
    }
    return symbol;
  }

 private:
  std::string title_;
  void* handle_;
};

}  // namespace commyard::cuda
