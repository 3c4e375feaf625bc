// A call's arguments, checked against its operation's parameters.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/operation.hpp"
#include "base/json.hpp"
#include "base/time.hpp"

namespace sshgate::api {

class Arguments {
 public:
  Arguments() = default;

  // Refuses unknown names, missing ones and wrong types, with a message from which the call can
  // be mended. Accepts what plainly means the right thing: "30" for 30, "a" for ["a"].
  [[nodiscard]] static Result<Arguments> check(const Operation& operation, json::object values);

  [[nodiscard]] bool has(std::string_view name) const { return values_.contains(name); }
  [[nodiscard]] std::string text(std::string_view name) const { return text_at(values_, name); }
  [[nodiscard]] bool flag(std::string_view name) const { return flag_at(values_, name); }
  [[nodiscard]] std::optional<std::int64_t> integer(std::string_view name) const {
    return integer_at(values_, name);
  }
  [[nodiscard]] std::vector<std::string> texts(std::string_view name) const {
    return texts_at(values_, name);
  }
  [[nodiscard]] std::optional<Duration> duration(std::string_view name) const;

  // What is here when a request turns pending is what `wait` runs once it is approved.
  void set(std::string_view name, json::value value) { values_[name] = std::move(value); }
  void erase(std::string_view name) { values_.erase(name); }
  [[nodiscard]] const json::object& values() const { return values_; }

 private:
  json::object values_;
};

}  // namespace sshgate::api
