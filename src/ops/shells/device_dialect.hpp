// A command line that has only a prompt and perhaps a pager, as a switch or a router does.
#pragma once

#include "remote/terminal_dialect.hpp"

namespace sshgate::ops::shells {

// A turn comes when output pauses at a prompt with the device's name in it, as the first one had.
// Echoes, pagers and prompts are left out of the output.
class DeviceDialect final : public remote::TerminalDialect {
 public:
  [[nodiscard]] Reading read(std::string_view bytes, Duration quiet) override;
  [[nodiscard]] std::string encode_line(std::string_view line) override;
  void expect_keys(std::string_view text) override;

 private:
  [[nodiscard]] std::string take_line();
  [[nodiscard]] bool is_own_prompt(std::string_view line) const;

  std::string line_;   // Unfinished.
  std::string shown_;  // What of it has been given out.
  std::optional<std::string> echo_;
  std::optional<std::string> name_;  // Known from the first prompt.
};

}  // namespace sshgate::ops::shells
