// Puts a call's output, notes, progress and answer on the standard streams.
#pragma once

#include "api/answer.hpp"
#include "front/client/exchange.hpp"

namespace sshgate::cli {

class Printer {
 public:
  explicit Printer(const json::object& globals);

  [[nodiscard]] bool prints_json() const { return json_; }

  // Must not outlive this.
  [[nodiscard]] client::Listener listener();

  // Returns the process's exit code.
  [[nodiscard]] int print(const api::Answer& answer);

 private:
  void write(Stream stream, std::string_view bytes);
  void say(std::string_view text);
  void draw_progress(std::uint64_t done, std::uint64_t total, std::string_view text);
  [[nodiscard]] json::object chosen_fields(const api::Answer& answer) const;

  bool json_;
  bool remote_exit_status_;
  std::vector<std::string> fields_;
  bool bar_drawn_ = false;
  bool mid_line_ = false;  // On stderr.
  std::optional<Error> stdout_failure_;
};

}  // namespace sshgate::cli
