// Takes the markers of a command's end out of its output. It does no I/O.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sshgate::remote::posix {

// Nothing depends on how the bytes were split.
class EndMarker {
 public:
  explicit EndMarker(std::string_view token);

  // Leaves in `bytes` what is known to be no part of a marker. With `last`, nothing is kept back.
  void feed(std::string& bytes, bool last);

  [[nodiscard]] std::optional<int> exit_code() const { return exit_code_; }
  [[nodiscard]] bool output_ended() const { return output_ended_; }

 private:
  std::string opening_;
  std::string held_;
  std::optional<int> exit_code_;
  bool output_ended_ = false;
};

}  // namespace sshgate::remote::posix
