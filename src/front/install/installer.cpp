#include "front/install/installer.hpp"

#include <unistd.h>

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/os/file.hpp"
#include "base/os/process.hpp"
#include "base/os/shell_child.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "front/install/entry.hpp"

namespace sshgate::install {
namespace {

constexpr std::size_t kLargestSettings = std::size_t{256} << 20U;
constexpr Duration kOwnCommandPatience = std::chrono::seconds{30};
// What pi's extension runs, until `install` puts in the program's place and home.
constexpr std::string_view kExtensionCommand = R"(["sshgate", "mcp"])";

constexpr std::pair<std::string_view, std::string_view> kCarriedFiles[] = {
#include "carried_files.inc"
};

bool is_on_path(const std::string& program) {
  const auto path = os::environment_variable("PATH").value_or("");
  return !program.empty() && std::ranges::any_of(split(path, ':'), [&](std::string_view directory) {
    return directory.starts_with('/') &&
           ::access(fmt::format("{}/{}", directory, program).c_str(), X_OK) == 0;
  });
}

Result<std::string> text_or_nothing(const std::string& path) {
  auto text = os::read_file(path, kLargestSettings);
  return !text && text.error().code == ErrorCode::not_found ? std::string{} : text;
}

// The changes of one install or uninstall.
class Changes {
 public:
  using Edit = std::function<Result<std::string>(std::string)>;

  explicit Changes(Rehearsal rehearsal) : real_(rehearsal == Rehearsal::no) {}

  // The client's own command goes first, where it applies; the edit then does what is left.
  Result<> edit_settings(const Client& client, const std::vector<std::string>& own_command,
                         const Edit& edit) {
    const auto edited = [&](const std::string& text) {
      return edit(text).map_error([&](const Error& error) {
        return Error{ErrorCode::failed,
                     fmt::format("{} is left as it is: {}", printable(client.config), error.cause),
                     fmt::format("mend it, or edit it by hand with `sshgate install {} --print`",
                                 client.name)};
      });
    };
    auto text = TRY(text_or_nothing(client.config));
    if (TRY(edited(text)) == text) return {};
    if (!text.empty()) TRY(back_up(client.config, text));
    if (!own_command.empty() && is_on_path(own_command[0])) {
      run(own_command);
      text = TRY(text_or_nothing(client.config));
    }
    const auto wanted = TRY(edited(text));
    return wanted == text ? Result<>{} : write(client.config, wanted);
  }

  Result<> put(const std::string& path, const std::string& wanted) {
    const auto text = TRY(text_or_nothing(path));
    if (text == wanted) return {};
    if (!text.empty()) TRY(back_up(path, text));
    return write(path, wanted);
  }

  Result<> remove(const std::string& path, const std::string& as_installed) {
    const auto text = TRY(text_or_nothing(path));
    if (text.empty()) return {};
    if (text != as_installed) TRY(back_up(path, text));
    steps.push_back("remove " + printable(path));
    if (!real_) return {};
    if (::unlink(path.c_str()) != 0) return os::system_failure("remove " + printable(path));
    ::rmdir(os::parent_of(path).c_str());  // Only if that left it empty.
    return {};
  }

  Installer::Steps steps;

 private:
  Result<> write(const std::string& path, const std::string& text) {
    steps.push_back("write " + printable(path));
    if (!real_) return {};
    TRY(os::make_private_directories(os::parent_of(path)));
    return os::write_atomically(path, text);
  }

  Result<> back_up(const std::string& path, const std::string& text) {
    std::string backup = path + ".sshgate-backup";
    for (int number = 2; os::stamp_of(backup).exists; ++number) {
      backup = fmt::format("{}.sshgate-backup-{}", path, number);
    }
    return write(backup, text);
  }

  void run(const std::vector<std::string>& words) {
    std::string line;
    for (const auto& word : words) line += (line.empty() ? "" : " ") + shell_quote(word);
    steps.push_back("run " + printable(line));
    if (!real_) return;
    const auto child = os::ShellChild::start("exec </dev/null >/dev/null " + line);
    if (!child || (*child)->wait(Clock::now() + kOwnCommandPatience) != true) {
      steps.back() += " (it failed, so the file is edited instead)";
    }
  }

  bool real_;
};

}  // namespace

Result<Installer> Installer::for_user(const std::string& user_home, const api::Home& home) {
  if (!user_home.starts_with('/')) {
    return fail(ErrorCode::invalid, "$HOME is not set, so the clients' files cannot be found",
                "set $HOME");
  }
  Installer installer;
  // In full: desktop clients start a server with a bare PATH and none of the shell's variables.
  installer.server_ = {os::executable_path(), {"mcp"}};
  if (home.directory != user_home + "/.sshgate") {
    installer.server_.arguments = {"mcp", "--home", home.directory};
  }
  installer.clients_ = known_clients(user_home, installer.server_);
  return installer;
}

const Client* Installer::client_named(std::string_view name) const {
  const auto found = std::ranges::find(clients_, name, &Client::name);
  return found == clients_.end() ? nullptr : &*found;
}

json::array Installer::describe() const {
  json::array described;
  for (const auto& client : clients_) {
    described.push_back(json::object{{"name", client.name},
                                     {"title", client.title},
                                     {"config", client.config},
                                     {"found", is_found(client)},
                                     {"registered", is_registered(client)}});
  }
  return described;
}

bool Installer::is_found(const Client& client) {
  return is_on_path(client.program) || os::stamp_of(client.directory).exists ||
         os::stamp_of(client.config).exists;
}

bool Installer::is_registered(const Client& client) {
  const auto text = text_or_nothing(client.config).value_or("");
  return without_entry(text, client).value_or(text) != text;
}

std::string Installer::entry_text(const Client& client) const {
  return with_entry({}, client, server_).value();
}

Result<Installer::Steps> Installer::install(const Client& client, Rehearsal rehearsal) const {
  Changes changes{rehearsal};
  // A client's own command would refuse an entry that exists, or drop the user's keys in it.
  TRY(changes.edit_settings(
      client, is_registered(client) ? std::vector<std::string>{} : client.add_command,
      [&](std::string text) { return with_entry(std::move(text), client, server_); }));
  for (const auto& [path, text] : files_for(client)) TRY(changes.put(path, text));
  return changes.steps;
}

Result<Installer::Steps> Installer::uninstall(const Client& client, Rehearsal rehearsal) const {
  Changes changes{rehearsal};
  TRY(changes.edit_settings(client, client.remove_command, [&](std::string text) {
    return without_entry(std::move(text), client);
  }));
  const bool skills_shared = std::ranges::any_of(clients_, [&](const Client& other) {
    return other.name != client.name && other.skills == client.skills && is_registered(other);
  });
  for (const auto& [path, text] : files_for(client)) {
    if (path == client.extension || !skills_shared) TRY(changes.remove(path, text));
  }
  return changes.steps;
}

std::vector<std::pair<std::string, std::string>> Installer::files_for(const Client& client) const {
  std::vector<std::pair<std::string, std::string>> files;
  for (const auto& [name, carried] : kCarriedFiles) {
    std::string text{carried};
    if (name.starts_with("skills/")) {
      if (!client.skills.empty())
        files.emplace_back(client.skills + std::string{name.substr(name.find('/'))}, text);
    } else if (!client.extension.empty()) {
      auto command = to_array(server_.arguments);
      command.emplace(command.begin(), server_.program);
      text.replace(text.find(kExtensionCommand), kExtensionCommand.size(), to_json(command));
      files.emplace_back(client.extension, text);
    }
  }
  return files;
}

}  // namespace sshgate::install
