#include <fmt/core.h>

#include "soak/parts/tasks.hpp"

namespace sshgate::soak {
namespace {

// Mostly small; now and then enough to go in several pieces.
std::string filler(const Attempt& attempt, std::size_t most_bytes) {
  const std::size_t size = attempt.below(attempt.below(8) == 0 ? most_bytes : 20'000);
  std::string text;
  for (int line = 0; text.size() <= size; ++line)
    text += fmt::format("{} {:100}\n", attempt.token, line);
  return text;
}

// False if the disk is full.
bool place(const std::string& path, std::string_view bytes) {
  return os::make_private_directories(os::parent_of(path)) &&
         os::write_atomically(path, bytes, os::Durability::cached);
}

std::string host_path(const Attempt& attempt) {
  return attempt.world.server_of(attempt.host).home().path(attempt.token);
}

// The file is wholly old or wholly new, as the answer said, and new only if that is on record.
void claim_file(const Attempt& attempt, const std::string& path, Outcome told,
                const std::string& before, const std::string& after, const std::string& answers) {
  FileClaim claim{.path = path, .answers = answers};
  if (told != Outcome::done) claim.allowed.push_back(before);
  if (told != Outcome::not_done) claim.allowed.push_back(after);
  if (state_of_file(path) == after && after != before) {
    attempt.world.note_mark(attempt.token + path);
  }
  attempt.world.add(std::move(claim), told == Outcome::done);
}

// Replaces a file on a host, or for a download the caller's, and sometimes takes that back.
Outcome replace(const Attempt& attempt, std::string_view operation) {
  const auto path = operation == "download"
                        ? attempt.world.gateway.workspace().path("in/" + attempt.token)
                        : host_path(attempt);
  const auto secret = fmt::format("DB_PASSWORD={}\n", kShapedSecret);
  const auto old_text = "port 80\n" + secret + filler(attempt, 200'000);
  auto new_text = filler(attempt, operation == "upload" ? 3'000'000 : 100'000);
  json::object arguments{{"path", path}, {"content", new_text}};
  if (operation == "edit") {
    new_text = "port 443" + old_text.substr(7);
    arguments = {{"path", path}, {"search", "port 80"}, {"replace", "port 443"}};
  } else if (operation == "upload") {
    arguments = {{"local", attempt.world.gateway.workspace().write(attempt.token, new_text)},
                 {"remote", path}};
  } else if (operation == "download") {
    if (!place(host_path(attempt), new_text)) return Outcome::not_done;
    arguments = {{"local", path}, {"remote", host_path(attempt)}};
  }
  if (!place(path, old_text)) return Outcome::not_done;
  const auto reply = see_through(attempt, operation, arguments);
  if (operation == "upload" && reply.status != api::Status::unknown)
    os::remove_path(text_at(arguments, "local"));
  const auto told = outcome_of(reply);
  if (told == Outcome::done && !reply.id.empty() && attempt.below(2) == 0) {
    const auto undone = attempt.caller.call("undo", {{"id", reply.id}, {"reason", attempt.token}});
    claim_file(attempt, path, outcome_of(undone), state_of(new_text), state_of(old_text),
               attempt.caller.take_history());
  } else {
    claim_file(attempt, path, told, state_of(old_text), state_of(new_text),
               attempt.caller.take_history());
  }
  return told;
}

// A tree that did not arrive whole may have arrived in part.
Outcome copy_tree(const Attempt& attempt, bool up) {
  const auto remote = host_path(attempt);
  const auto local = attempt.world.gateway.workspace().path("in/" + attempt.token);
  const auto& source = up ? local : remote;
  std::map<std::string, std::string> files;
  for (const auto* name : {"/a", "/b", "/deep/c"}) {
    const auto text = filler(attempt, 1'500'000);
    if (!place(source + name, text)) return Outcome::not_done;
    files[name] = state_of(text);
  }
  const auto reply =
      see_through(attempt, up ? "upload" : "download", {{"local", local}, {"remote", remote}});
  const auto told = reply.ok() ? Outcome::done : Outcome::unsure;
  const auto answers = attempt.caller.take_history();
  for (const auto& [name, state] : files) {
    claim_file(attempt, (up ? remote : local) + name, told, state_of({}), state, answers);
  }
  os::remove_path(source);
  return told;
}

// Everybody edits this one, so a lost update shows as a missing mark.
Outcome edit_shared(const Attempt& attempt) {
  const auto told = outcome_of(see_through(attempt, "edit",
                                           {{"host", "near"},
                                            {"path", attempt.world.shared_file},
                                            {"insert_at", "0"},
                                            {"content", attempt.token + '\n'}}));
  attempt.world.add({attempt.token, told, attempt.caller.take_history()});
  return told;
}

}  // namespace

std::vector<Task> file_tasks() {
  return {{"write", [](const Attempt& attempt) { return replace(attempt, "write"); }},
          {"edit", [](const Attempt& attempt) { return replace(attempt, "edit"); }},
          {"upload", [](const Attempt& attempt) { return replace(attempt, "upload"); }},
          {"upload tree", [](const Attempt& attempt) { return copy_tree(attempt, true); }},
          {"download", [](const Attempt& attempt) { return replace(attempt, "download"); }},
          {"download tree", [](const Attempt& attempt) { return copy_tree(attempt, false); }},
          {"shared edit", edit_shared}};
}

}  // namespace sshgate::soak
