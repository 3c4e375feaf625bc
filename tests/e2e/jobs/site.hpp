// What the tests of jobs and shells share.
#pragma once

#include "e2e/run/fixture.hpp"

namespace sshgate::test {

// A command that goes on once the test has made the file.
inline std::string after_file(const std::string& name) {
  return "until [ -e ~/" + name + " ]; do sleep 0.05; done; ";
}

struct Site : OneHost {
  using OneHost::OneHost;

  std::string detach(const std::string& line, Words options = {}) const {
    options.emplace_back("--detach");
    const auto answer = json(line, std::move(options));
    EXPECT_EQ(text_at(answer, "status"), "running") << to_json(answer);
    return text_at(answer, "id");
  }

  json::object wait(const std::string& id, Words options = {}) const {
    options.insert(options.begin(), {"wait", id, "--wait", "2m"});
    return gateway.json(std::move(options));
  }

  void release(const std::string& name) const { server.home().write(name, ""); }

  [[nodiscard]] std::string spool(const std::string& id) const {
    return server.home().path(".local/state/sshgate/jobs/" + id);
  }

  void store_secret(const std::string& value) const {
    const Words set = {"secret", "set", "db", "--hosts", "web", "--stdin"};
    ASSERT_EQ(call_with_input(gateway, set, value).exit_code, 0);
  }

  // The field of each of the request's records of this event.
  [[nodiscard]] Words audited(const std::string& id, const std::string& event,
                              const std::string& field) const {
    Words values;
    for (const auto& record : gateway.audit_records()) {
      if (text_at(record, "id") == id && text_at(record, "event") == event) {
        values.push_back(text_at(record, field));
      }
    }
    return values;
  }
};

// Each of `expected`'s fields is in the answer.
inline testing::AssertionResult has(const json::object& answer, const json::object& expected) {
  for (const auto& field : expected) {
    const auto* found = answer.if_contains(field.key());
    if (found == nullptr || *found != field.value()) {
      return testing::AssertionFailure() << std::string{field.key()} << " is not "
                                         << to_json(field.value()) << " in " << to_json(answer);
    }
  }
  return testing::AssertionSuccess();
}

}  // namespace sshgate::test
