// The local end of a transfer: walking, opening and renaming with the caller's own rights. Paths
// come with their links resolved, and one that has appeared since is never followed.

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>

#include "base/os/file.hpp"
#include "base/os/links.hpp"
#include "base/os/portable.hpp"
#include "base/os/service.hpp"
#include "base/os/sync.hpp"
#include "base/os/tree.hpp"
#include "base/os/xattr.hpp"
#include "base/utf8.hpp"
#include "front/client/errands.hpp"

namespace sshgate::client {
namespace tree_errands {
namespace {

struct Name {
  int directory = -1;
  std::string name;
  std::string path;

  [[nodiscard]] Result<> checked(int result, std::string_view attempt) const {
    if (result >= 0) return {};
    return os::system_failure(std::string{attempt} + ' ' + printable(path));
  }

  [[nodiscard]] Result<os::Fd> open(int flags) const {
    // Without O_NONBLOCK, a FIFO put in a file's place would hang the front.
    os::Fd file{::openat(directory, name.c_str(), flags | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK,
                         os::kPrivateFile)};
    TRY(checked(file.get(), "open"));
    return file;
  }
};

// Neighbouring paths share a directory, which is opened once for them.
class Names {
 public:
  Result<Name> find(const std::string& path) {
    const auto slash = path.rfind('/');
    auto parent = path.substr(0, std::max<std::size_t>(slash, 1));
    if (!directory_ || parent != parent_) {
      directory_ = TRY(os::open_resolved(parent, os::search_only_flags()));
      parent_ = std::move(parent);
    }
    return Name{directory_.get(), path.substr(slash + 1), path};
  }

 private:
  std::string parent_;
  os::Fd directory_;
};

// A number for what worked, and a cause and next step for what did not.
template <class Do>
json::array each_of(const json::array& items, const Do& carry_out) {
  json::array results;
  for (const auto& item : items) {
    const Result<std::uint64_t> result = carry_out(item);
    if (result) {
      results.emplace_back(static_cast<std::int64_t>(*result));
    } else {
      results.emplace_back(json::array{result.error().cause, result.error().next_step});
    }
  }
  return results;
}

Result<ErrandReply> walk(ErrandContext& /*context*/, const json::object& question) {
  std::string listing;
  TRY(os::walk_tree(text_at(question, "root"),
                    {.excludes = texts_at(question, "excludes"),
                     .descend = flag_at(question, "descend"),
                     .follow_file_links = flag_at(question, "follow_file_links")},
                    [&](const TreeEntry& entry) { append_entry(listing, entry); }));
  ErrandReply reply;
  reply.descriptors.push_back(TRY(os::file_in_memory(listing)));
  return reply;
}

Result<os::Fd> open_one(const Name& file, std::string_view how) {
  if (how != "create") return file.open(how == "update" ? O_RDWR : O_RDONLY);
  constexpr int kCreate = O_WRONLY | O_CREAT | O_EXCL;
  if (auto created = file.open(kCreate)) return created;
  ::unlinkat(file.directory, file.name.c_str(), 0);
  return file.open(kCreate);
}

Result<ErrandReply> open(ErrandContext& /*context*/, const json::object& question) {
  ErrandReply reply;
  Names names;
  const auto how = text_at(question, "how");
  reply.fields["results"] =
      each_of(array_at(question, "paths"), [&](const json::value& path) -> Result<std::uint64_t> {
        const auto file = TRY(names.find(std::string{path.as_string()}));
        reply.descriptors.push_back(TRY(open_one(file, how)));
        return reply.descriptors.size() - 1;
      });
  return reply;
}

Result<> set_attributes(const Name& file, int fd, const json::object& change) {
  if (const auto uid = integer_at(change, "uid")) {
    const auto gid = static_cast<gid_t>(integer_at(change, "gid").value_or(-1));
    TRY(file.checked(::fchown(fd, static_cast<uid_t>(*uid), gid), "keep the owner of"));
  }
  if (const auto mode = integer_at(change, "mode")) {
    TRY(file.checked(::fchmod(fd, static_cast<mode_t>(*mode)), "set the mode of"));
  }
  if (const auto modified = integer_at(change, "modified")) {
    const std::array<timespec, 2> times = {{{.tv_nsec = UTIME_OMIT}, {.tv_sec = *modified}}};
    TRY(file.checked(::futimens(fd, times.data()), "set the time of"));
  }
  return {};
}

Result<> check_expected(const Name& file, const json::object& change) {
  if (!change.contains("expected")) return {};
  const auto& fields = object_at(change, "expected");
  const FileInfo expected{
      .size = static_cast<std::uint64_t>(integer_at(fields, "size").value_or(0)),
      .modified = integer_at(fields, "modified").value_or(0),
      .kind = flag_at(fields, "exists") ? FileKind::file : FileKind::missing};
  if (os::info_at(file.directory, file.name).looks_like(expected)) return {};
  return fail(changed_meanwhile(file.path));
}

Result<std::uint64_t> change_one(const Name& file, const json::object& change) {
  const auto kind = text_at(change, "kind");
  const char* name = file.name.c_str();
  if (kind == "make_directory") {
    const auto mode = static_cast<mode_t>(integer_at(change, "mode").value_or(0777));
    if (os::info_at(file.directory, file.name).kind != FileKind::directory) {
      const int made = ::mkdirat(file.directory, name, mode);
      if (errno != EEXIST) TRY(file.checked(made, "make the directory"));
    }
  } else if (kind == "remove_file" || kind == "remove_directory") {
    TRY(file.checked(::unlinkat(file.directory, name, kind == "remove_file" ? 0 : AT_REMOVEDIR),
                     "remove"));
  } else if (kind == "set_attributes") {
    const auto opened = TRY(file.open(O_RDONLY));
    TRY(set_attributes(file, opened.get(), change));
  } else {
    const Name part{file.directory, text_at(change, "replacement"), file.path};
    const auto opened = TRY(part.open(O_RDONLY));
    const bool succeeds = os::info_at(file.directory, file.name).kind == FileKind::file;
    if (succeeds) {
      const auto old = TRY(file.open(O_RDONLY));
      TRY(os::inherit_attributes(old.get(), opened.get(), file.path));
    }
    TRY(set_attributes(file, opened.get(), change));
    if (succeeds) TRY(os::sync_data(opened.get(), file.path));  // Or a crash could lose both.
    TRY(check_expected(file, change));
    TRY(file.checked(::renameat(file.directory, part.name.c_str(), file.directory, name),
                     "replace"));
    return os::info_of(opened.get()).stamp;
  }
  return 0;
}

Result<ErrandReply> change(ErrandContext& /*context*/, const json::object& question) {
  Names names;
  ErrandReply reply;
  reply.fields["results"] = each_of(array_at(question, "changes"), [&](const json::value& item) {
    return names.find(text_at(item.as_object(), "path")).and_then([&](const Name& file) {
      return change_one(file, item.as_object());
    });
  });
  return reply;
}

}  // namespace
}  // namespace tree_errands

void add_tree_errands(Errands& errands) {
  errands["walk_tree"] = tree_errands::walk;
  errands["open_files"] = tree_errands::open;
  errands["change_files"] = tree_errands::change;
}

}  // namespace sshgate::client
