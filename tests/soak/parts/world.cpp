#include "soak/parts/world.hpp"

#include <csignal>
#include <filesystem>

#include <fmt/core.h>

#include "base/text.hpp"
#include "crypto/sha256.hpp"

namespace sshgate::soak {

std::string state_of(const std::optional<std::string>& bytes) {
  return bytes ? fmt::format("{} bytes {:.12}", bytes->size(), crypto::sha256_hex(*bytes))
               : "missing";
}

std::string state_of_file(const std::string& path) {
  const auto bytes = os::read_file(path, SIZE_MAX);
  return state_of(bytes ? std::optional{*bytes} : std::nullopt);
}

World::World() {
  gateway.trust(near.known_hosts_line() + far.known_hosts_line(relay.port()));
  rewrite_settings("");
  notes.write("marks", "");
  notes.write("report.txt", fmt::format("a {}\nb {}\nDB_PASSWORD={}\n", kNamedSecret, kSudoSecret,
                                        kShapedSecret));
  near.home().write("shared.txt", "");
  for (const auto& [words, value] :
       {std::pair{test::Gateway::Words{"secret", "set", "token", "--hosts=tag:fleet", "-i"},
                  kNamedSecret},
        std::pair{test::Gateway::Words{"secret", "set", "near", "--kind=sudo", "-i"},
                  kSudoSecret}}) {
    auto invocation = gateway.invocation(words);
    invocation.input = value;
    const auto set = test::run_program(invocation);
    if (set.exit_code != 0) throw std::runtime_error(set.err);
  }
}

std::string World::marking(std::string_view mark) const {
  return fmt::format("echo {} >> {}", mark, notes.path("marks"));
}

void World::note_mark(const std::string& mark) {
  const std::lock_guard lock{mutex_};
  ++evidence_.marks[mark];
}

void World::add(Claim claim) {
  const std::lock_guard lock{mutex_};
  evidence_.claims.push_back(std::move(claim));
}

void World::add(FileClaim claim, bool settled) {
  if (settled) {
    claim.found = state_of_file(claim.path);
    os::remove_path(claim.path);
  }
  const std::lock_guard lock{mutex_};
  evidence_.files.push_back(std::move(claim));
}

void World::overhear(const std::string& source, std::string_view output) {
  if (!shows_a_secret(output)) return;
  const std::lock_guard lock{mutex_};
  evidence_.output[source] = output;
}

void World::note_settings() {
  const std::lock_guard lock{mutex_};
  for (const auto* name : {"inventory.yaml", "policy.yaml"}) {
    if (gateway.home().exists(name)) evidence_.settings.push_back(gateway.home().read(name));
  }
}

bool World::rewrite_settings(const std::string& comment) {
  note_settings();
  const auto write = [&](std::string_view name, const std::string& body) {
    const auto text = fmt::format("{}version: 1\n{}# {}\n{}", kFirstSettingsLine, body, comment,
                                  kLastSettingsLine);
    return os::write_atomically(gateway.home().path(name), text).has_value();
  };
  const auto host = [](std::string_view name, const test::Sshd& server, int port, auto more) {
    return fmt::format("  {}: {{addr: 127.0.0.1, port: {}, user: {}, identity_file: {}, {}}}\n",
                       name, port, test::Sshd::user(), server.identity_file(), more);
  };
  return write("inventory.yaml", "hosts:\n" + host("near", near, near.port(), "tags: [fleet]") +
                                     host("far", far, relay.port(), "tags: [fleet]") +
                                     host("guarded", far, relay.port(), "mode: ask")) &&
         write("policy.yaml",
               "mode: trusted\napprovals: {max_pending: 5000}\naudit: {rotate_bytes: 65536}\n");
}

// Backups hold old files as they were, and audit/ holds the older part of the log.
void World::gather_home(const std::string& directory) {
  for (const auto& name : os::list_directory(directory)) {
    const std::string path = fmt::format("{}/{}", directory, name);
    if (std::filesystem::is_directory(path)) {
      if (name != "undo" && name != "undo-local") gather_home(path);
    } else if (const auto bytes = os::read_file(path, SIZE_MAX);
               bytes && name.ends_with(".log") &&
               (name == "audit.log" || directory.ends_with("/audit"))) {
      evidence_.audit_log += *bytes;
    } else if (bytes) {
      overhear(path, *bytes);
    }
  }
}

Evidence World::gather(const AtRest& before, const AtRest& after) {
  evidence_.before = before;
  evidence_.after = after;
  note_settings();
  const auto asked = gateway.json(
      {"run", "near", "--secret=S=token", "--", "printf %s \"$S\" > " + notes.path("injected")});
  gateway.call({"approve", text_at(asked, "id")});
  gateway.call({"wait", text_at(asked, "id")});
  evidence_.injected_secret = notes.exists("injected") ? notes.read("injected") : "";
  evidence_.audit_verifies = gateway.call({"audit", "verify"}).exit_code == 0;

  gateway.stop_daemon(SIGTERM);
  std::ignore = test::eventually(
      [&] {
        evidence_.left_over = other_processes();
        std::erase_if(evidence_.left_over, [](const Process& process) {
          return contains(process.command, "[listener]");
        });
        return evidence_.left_over.empty();
      },
      Duration{30'000});

  const auto marks = notes.read("marks") + near.home().read("shared.txt");
  for (const auto mark : split(marks, '\n')) {
    if (!mark.empty()) note_mark(std::string{mark});
  }
  for (auto& file : evidence_.files) {
    if (file.found.empty()) file.found = state_of_file(file.path);
  }
  gather_home(gateway.home().path());
  return std::move(evidence_);
}

}  // namespace sshgate::soak
