#include "transfer/whole_file.hpp"

#include <algorithm>
#include <memory>

#include <fmt/format.h>

#include "base/id.hpp"
#include "base/os/file.hpp"
#include "base/text.hpp"
#include "base/utf8.hpp"
#include "transfer/session.hpp"

namespace sshgate::transfer {
namespace {

constexpr std::uint64_t kLeastFurtherRead = 64 * 1024;

void load_rest(FileClient& client, const std::string& path, std::string start, std::uint64_t length,
               std::uint64_t max_bytes, Done<Loaded> done) {
  const auto offset = start.size();
  length = std::min(length, max_bytes + 1 - offset);
  auto on_range = [=, &client, bytes = std::move(start),
                   done = std::move(done)](Result<Loaded> range) mutable {
    if (!range) return done(std::move(range));
    const bool at_end = range->bytes.size() < length;
    if (offset > 0) range->bytes = std::move(bytes.append(range->bytes));
    if (range->bytes.size() > max_bytes) {
      return done(fail(ErrorCode::invalid,
                       fmt::format("{} is larger than {}", printable(path), format_size(max_bytes)),
                       "use `download` and `upload` for it"));
    }
    if (at_end) return done(std::move(range));
    const auto further = std::max(kLeastFurtherRead, offset + length);
    load_rest(client, path, std::move(range->bytes), further, max_bytes, std::move(done));
  };
  load_range(client, path, offset, length, std::move(on_range));
}

class Storing : public std::enable_shared_from_this<Storing> {
 public:
  Storing(FileClient& client, Replacement replacement, Done<Stored> done)
      : client_(client), it_(std::move(replacement)), done_(std::move(done)) {}

  // The part file and the last look at the old one share a round trip; the look comes second.
  void begin() {
    if (it_.old_info.links > 1 && it_.may_overwrite && it_.old_bytes) {
      written_ = Written::refused;
    } else {
      write_part();
    }
    if (it_.wary) look_at_directory();
    look_at_old_file();
  }

 private:
  void write_part() {
    auto attributes = attributes_replacing(it_.old_info, it_.mode);
    if (it_.mode) attributes.mode = it_.mode;
    if (!attributes.owner) attributes.owner = it_.owner;
    attributes.modified = it_.modified;
    client_.write({.path = part_,
                   .open = Write::Open::create,
                   .creation_mode = static_cast<std::uint16_t>(attributes.mode ? 0600 : 0666),
                   .bytes = it_.bytes,
                   .attributes = attributes,
                   .sync = true},
                  [self = shared_from_this()](Result<Written> written) {
                    self->written_ = std::move(written);
                    self->decide();
                  });
  }

  void look_at_directory() {
    same_directory_.reset();
    const auto directory = os::parent_of(it_.path);
    client_.real_path(
        directory, [self = shared_from_this(), directory](const Result<std::string>& now) {
          self->same_directory_ = now.and_then([&](const std::string& real) -> Result<> {
            if (real == directory) return {};
            return fail(changed_meanwhile(directory));
          });
          self->decide();
        });
  }

  void look_at_old_file() {
    if (it_.old_bytes && it_.old_info.exists()) {
      load_range(client_, it_.path, 0, it_.old_bytes->size() + 1,
                 [self = shared_from_this()](const Result<Loaded>& now) {
                   self->on_look(now.map([&](const Loaded& file) { return file.info; }),
                                 now && now->bytes == *self->it_.old_bytes);
                 });
    } else {
      client_.stat(it_.path, false, [self = shared_from_this()](const Result<FileInfo>& now) {
        self->on_look(now, now && now->looks_like(self->it_.old_info));
      });
    }
  }

  void on_look(const Result<FileInfo>& now, bool same_content) {
    const auto& old = it_.old_info;
    if (!now && now.error().code != ErrorCode::not_found) {
      unchanged_ = fail(now.error());
    } else if (now ? same_content && now->kind == old.kind && now->mode == old.mode &&
                         now->uid == old.uid && now->gid == old.gid
                   : !old.exists()) {
      unchanged_.emplace();
    } else {
      unchanged_ = fail(changed_meanwhile(it_.path));
    }
    decide();
  }

  void decide() {
    if (!written_ || !unchanged_ || !same_directory_) return;
    if (!*written_) return give_up(name_target(written_->error(), part_, it_.path));
    if (!*same_directory_) return give_up(same_directory_->error());
    if (!*unchanged_) return give_up(unchanged_->error());
    if (**written_ == Written::refused) return overwrite_or(write_refused(it_.path));
    const Change change{Change::Kind::replace, it_.path, {.mode = it_.mode}, part_};
    auto on_renamed = [self = shared_from_this()](const Result<>& renamed) {
      if (renamed) return self->done_(Stored::by_rename);
      if (is_interruption(renamed.error())) return self->in_doubt(renamed.error());
      self->overwrite_or(renamed.error());
    };
    if (!it_.succeed || !it_.old_info.exists()) return client_.change(change, on_renamed);
    it_.succeed({change, it_.old_info.mode, on_renamed});
  }

  void remove_part(Done<> then) {
    client_.change({.kind = Change::Kind::remove_file, .path = part_}, std::move(then));
  }

  void give_up(const Error& error) {
    remove_part([self = shared_from_this(), error](const Result<>&) {
      self->done_(fail(nothing_changed(error)));
    });
  }

  void in_doubt(Error error) {
    error.code = ErrorCode::outcome_unknown;
    error.cause += fmt::format(" while {} was being replaced", printable(it_.path));
    error.next_step = "read it to see what it holds; `undo --force` puts the old content back";
    done_(fail(std::move(error)));
  }

  void overwrite_with(std::string_view bytes, const Attributes& attributes, Done<Written> then) {
    client_.write({.path = it_.path,
                   .open = Write::Open::truncate,
                   .bytes = bytes,
                   .attributes = attributes,
                   .sync = true},
                  std::move(then));
  }

  void overwrite_or(const Error& refusal) {
    if (!it_.old_info.exists() || !it_.old_bytes) return give_up(refusal);
    if (!it_.may_overwrite) return give_up(suggest_in_place(refusal));
    remove_part([](const Result<>&) {});
    overwrite_with(it_.bytes, {.mode = it_.mode == it_.old_info.mode ? std::nullopt : it_.mode},
                   [self = shared_from_this(), refusal](const Result<Written>& written) {
                     if (!written) return self->put_back(written.error());
                     if (*written == Written::refused) return self->done_(fail(refusal));
                     self->done_(Stored::in_place);
                   });
  }

  void put_back(const Error& error) {
    overwrite_with(*it_.old_bytes, {}, [self = shared_from_this(), error](const Result<Written>&) {
      load_range(self->client_, self->it_.path, 0, self->it_.old_bytes->size() + 1,
                 [self, error](const Result<Loaded>& now) {
                   if (!now || now->bytes != *self->it_.old_bytes) return self->in_doubt(error);
                   self->done_(fail(error));
                 });
    });
  }

  FileClient& client_;
  Replacement it_;
  Done<Stored> done_;
  std::string part_ = part_path(it_.path, random_token(8));
  std::optional<Result<Written>> written_;
  std::optional<Result<>> unchanged_;
  std::optional<Result<>> same_directory_{std::in_place};
};

}  // namespace

void load_range(FileClient& client, const std::string& path, std::uint64_t offset,
                std::uint64_t length, Done<Loaded> done) {
  const auto bytes = std::make_shared<std::string>();
  auto sink = [bytes, offset](std::uint64_t at, std::string_view piece) {
    if (bytes->size() < at - offset) bytes->resize(at - offset);
    bytes->replace(at - offset, piece.size(), piece);
  };
  client.read({.path = path, .offset = offset, .length = length, .sink = std::move(sink)},
              [bytes, done = std::move(done)](Result<ReadEnd> end) {
                if (!end) return done(fail(std::move(end).error()));
                bytes->resize(end->length);
                done(Loaded{std::move(*bytes), end->info});
              });
}

void load(FileClient& client, const std::string& path, std::uint64_t expected_size,
          std::uint64_t max_bytes, Done<Loaded> done) {
  // Files in /proc claim to be empty. One byte more than expected shows whether it ends there.
  const auto length = expected_size == 0 ? kLeastFurtherRead : expected_size + 1;
  load_rest(client, path, {}, length, max_bytes, std::move(done));
}

void store(FileClient& client, Replacement replacement, Done<Stored> done) {
  std::make_shared<Storing>(client, std::move(replacement), std::move(done))->begin();
}

Attributes attributes_replacing(const FileInfo& old, std::optional<std::uint16_t> new_mode) {
  if (!old.exists()) return {.mode = new_mode};
  return {.owner = Owner{old.uid, old.gid}, .mode = old.mode};
}

Error name_target(Error error, std::string_view part, std::string_view target) {
  const auto shown = printable(part);
  if (const auto at = error.cause.find(shown); at != std::string::npos) {
    error.cause.replace(at, shown.size(), printable(target));
  }
  return error;
}

Error suggest_in_place(Error refusal) {
  refusal.next_step +=
      "; if no new file can take its place (a mount, or another's directory or file), --in-place "
      "overwrites it, which is not atomic";
  return refusal;
}

Error write_refused(std::string_view path) {
  return file_error(Refusal::forbidden, "write", path, "Permission denied");
}

}  // namespace sshgate::transfer
