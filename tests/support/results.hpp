// Unwraps Results in tests.
#pragma once

#include <stdexcept>

#include "base/result.hpp"

namespace sshgate::test {

// The value; an error fails the test with its cause.
template <class T>
T must(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().cause + " " + result.error().detail);
  return take_value(result);
}

// The error; a value fails the test.
template <class T>
Error error_of(Result<T> result) {
  if (result) throw std::runtime_error("expected an error, but it succeeded");
  return std::move(result).error();
}

}  // namespace sshgate::test
