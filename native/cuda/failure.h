#pragma once

#include <stdexcept>
#include <string>

namespace commyard::cuda {

// Reaches JavaScript as an error with this `code`.
struct Failure : std::runtime_error {
  explicit Failure(const std::string& message, const char* code = "ERR_CUDA")
      : std::runtime_error(message), code(code) {}

  const char* code;
};

}  // namespace commyard::cuda
