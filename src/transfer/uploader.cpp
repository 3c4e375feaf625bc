#include <future>

#include "base/os/tree.hpp"
#include "base/utf8.hpp"
#include "transfer/copier.hpp"
#include "transfer/new_directories.hpp"

namespace sshgate::transfer {
namespace {

constexpr std::size_t kLargestWholeUpload = 64 * kPieceBytes;

// For each file of the plan, whether a plain rename loses nothing of the one that it replaces.
std::vector<bool> find_bare(Replacer& replacer, const Plan& plan) {
  constexpr std::size_t kFewestWorthAsking = 8;
  std::vector<std::size_t> files;
  std::vector<std::string> paths;
  for (std::size_t file = 0; file < plan.files.size(); ++file) {
    const auto& old = plan.files[file].target;
    if (!old.exists() || old.size > kPieceBytes) continue;
    files.push_back(file);
    paths.push_back(plan.target_of(plan.files[file]));
  }
  std::vector<bool> bare(plan.files.size());
  if (files.size() < kFewestWorthAsking) return bare;
  const auto found = replacer.find_bare(paths);
  for (std::size_t i = 0; i < files.size(); ++i) bare[files[i]] = found[i];
  return bare;
}

class Uploader final : public Copier {
 public:
  using Copier::Copier;

 private:
  std::vector<Result<>> apply(const std::vector<Change>& changes) override {
    std::vector<Result<>> results(changes.size());
    auto& session = ends_.remote.session();
    for (std::size_t i = 0; i < changes.size(); ++i) {
      session.client().change(changes[i],
                              [&results, i](Result<> result) { results[i] = std::move(result); });
    }
    session.settle();
    for (std::size_t i = 0; i < changes.size(); ++i) {
      // Another call may have made it, or an out-of-order server tried it before its parent.
      if (!results[i] && changes[i].kind == Change::Kind::make_directory) {
        results[i] = make_directory(session, changes[i]);
        if (!results[i]) break;
      }
    }
    return results;
  }

  void directories_made() override { directories_.finish_empty(ends_.remote.session().client()); }

  [[nodiscard]] bool is_finished(const Item& directory) const override {
    return directories_.is_finished(directory);
  }

  void create_parts(const std::vector<std::size_t>& files) override {
    auto& session = ends_.remote.session();
    for (const auto file : files) {
      const auto& item = plan_.files[file];
      create_part(session.client(), file, {}, {.owner = attributes_for(item).owner},
                  [this, file](bool created) {
                    if (created) schedule_.add_pieces(file, 0, plan_.files[file].source.size);
                  });
    }
    session.settle();
  }

  bool part_holds(const Item& item, std::uint64_t length) override {
    auto& session = ends_.remote.session();
    const auto part = part_of(item);
    const auto info =
        session.wait<FileInfo>([&](auto done) { session.client().stat(part, false, done); });
    if (!info || info->kind != FileKind::file || info->size < length ||
        info->size > item.source.size) {
      return false;
    }
    const auto source = ends_.local.open_one(plan_.source_of(item), LocalFiles::Open::read);
    return source && same_start(ends_.remote, part, source->get(), length).value_or(true);
  }

  void start_batch(Stripe& stripe, const Unit& unit) override {
    std::vector<std::string> paths;
    paths.reserve(unit.files.size());
    for (const auto file : unit.files) paths.push_back(plan_.source_of(plan_.files[file]));
    const auto sources = ends_.local.open(paths, LocalFiles::Open::read);
    auto& client = stripe.session.client();
    const auto awaited = std::make_shared<std::size_t>(1);
    const auto due = std::make_shared<std::vector<Succession>>();
    const auto one_less = [this, &stripe, awaited, due, batch = std::make_shared<Unit>(unit)] {
      if (--*awaited > 0) return;
      ends_.remote.replacer().replace(stripe.session.client(), *due);
      stripe.under_way -= batch->bytes;
      directories_.finish_around(stripe.session.client(), batch->files);
    };
    for (std::size_t i = 0; i < sources.size(); ++i) {
      const auto file = unit.files[i];
      const auto read = sources[i].and_then(
          [&](const os::Fd& source) { return read_whole(file, source.get(), stripe.buffer); });
      if (!succeeded(file, read.and_then([&] { return hooks_.inspect(file, stripe.buffer, 0); })))
        continue;
      ++*awaited;
      create_part(client, file, stripe.buffer, attributes_for(plan_.files[file]),
                  [this, &client, file, due, one_less](bool created) {
                    if (created) {
                      schedule_.count_done(plan_.files[file].source.size);
                      put_in_place(client, file, *due);
                    }
                    one_less();
                  });
    }
    one_less();
  }

  void start_piece(Stripe& stripe, const Unit& piece) override {
    const auto file = piece.files.front();
    const auto source = read_piece(stripe, piece);
    if (!succeeded(file, source)) {
      stripe.under_way -= piece.bytes;
      return;
    }
    auto& client = stripe.session.client();
    client.write(
        {.path = part_of(plan_.files[file]),
         .offset = piece.offset,
         .bytes = std::string_view{stripe.buffer}.substr(0, piece.bytes)},
        [this, &stripe, &client, piece, file, fd = *source](const Result<Written>& written) {
          stripe.under_way -= piece.bytes;
          if (was_written(file, written) && completes_file(piece) &&
              succeeded(file, still_as_planned(file, fd->get()))) {
            finish_large(client, file);
          }
        });
  }

  // Files whose directory, owner, mount or hard links allow no part file to replace them.
  void finish_stragglers() override {
    for (const auto file : refused_) {
      if (!schedule_.halted()) succeeded(file, overwrite(file));
    }
  }

  bool was_written(std::size_t file, const Result<Written>& written) {
    if (written == Written::refused) schedule_.fail_file(file, refusal_of(file));
    return succeeded(file, written) && *written == Written::done;
  }

  [[nodiscard]] Error refusal_of(std::size_t file) const {
    return write_refused(plan_.target_of(plan_.files[file]));
  }

  void leave_for_last(std::size_t file, const Error& refusal) {
    if (is_interruption(refusal) || !hooks_.has_backup(file))
      return schedule_.fail_file(file, refusal);
    if (!hooks_.may_overwrite) return schedule_.fail_file(file, suggest_in_place(refusal));
    const std::lock_guard lock{mutex_};
    refused_.push_back(file);
  }

  // What appeared or changed there since the plan has no backup. Hosts that share a disk find
  // each other's copy.
  [[nodiscard]] Result<> target_as_planned(std::size_t file, const Result<FileInfo>& now) const {
    if (!now) return now.error().code == ErrorCode::not_found ? Result<>{} : fail(now.error());
    const auto& item = plan_.files[file];
    if (now->looks_like(item.target) || now->looks_like(item.source)) return {};
    return fail(changed_meanwhile(plan_.target_of(item)));
  }

  // A part file's last write, with a look at its target in the same round trip.
  void write_and_look(FileClient& client, std::size_t file, const Write& write,
                      Done<Written> done) {
    struct Both {
      Done<Written> done;
      std::optional<Result<Written>> written;
      std::optional<Result<>> looked;

      void decide() const {
        if (written && looked) done(*written && !*looked ? fail(looked->error()) : *written);
      }
    };
    const auto both = std::make_shared<Both>(Both{std::move(done)});
    client.write(write, [both](Result<Written> written) {
      both->written = std::move(written);
      both->decide();
    });
    client.stat(plan_.target_of(plan_.files[file]), false,
                [this, file, both](const Result<FileInfo>& now) {
                  both->looked = target_as_planned(file, now);
                  both->decide();
                });
  }

  void create_part(FileClient& client, std::size_t file, std::string_view bytes,
                   const Attributes& attributes, std::function<void(bool)> then) {
    if (plan_.files[file].target.links > 1 && hooks_.may_overwrite && hooks_.has_backup(file)) {
      leave_for_last(file, refusal_of(file));
      return then(false);
    }
    const auto part = part_of(plan_.files[file]);
    const bool is_whole = plan_.files[file].source.size <= kPieceBytes;
    if (ends_.journal.follows_interruption()) {
      client.change({.kind = Change::Kind::remove_file, .path = part}, [](const Result<>&) {});
    }
    const Write write{.path = part,
                      .open = Write::Open::create,
                      .bytes = bytes,
                      .attributes = attributes,
                      .sync = is_whole && replaces(file)};
    auto on_written = [this, file, then = std::move(then)](const Result<Written>& written) {
      if (written == Written::refused) leave_for_last(file, refusal_of(file));
      then(succeeded(file, written) && *written == Written::done);
    };
    is_whole ? write_and_look(client, file, write, std::move(on_written))
             : client.write(write, std::move(on_written));
  }

  void finish_large(FileClient& client, std::size_t file) {
    auto attributes = attributes_for(plan_.files[file]);
    attributes.owner.reset();
    write_and_look(
        client, file,
        {.path = part_of(plan_.files[file]), .attributes = attributes, .sync = replaces(file)},
        [this, &client, file](const Result<Written>& written) {
          if (!was_written(file, written)) return;
          std::vector<Succession> due;
          put_in_place(client, file, due);
          ends_.remote.replacer().replace(client, due);
          directories_.finish_around(client, {&file, 1});
        });
  }

  // A file that must inherit from the one that it replaces is only added to `due`.
  void put_in_place(FileClient& client, std::size_t file, std::vector<Succession>& due) {
    const auto& item = plan_.files[file];
    hooks_.touches(file, true);
    const Change change{
        .kind = Change::Kind::replace, .path = plan_.target_of(item), .replacement = part_of(item)};
    auto on_renamed = [this, file, &item](const Result<>& renamed) {
      note_attempt(file, renamed);
      renamed ? count_copied(item, item.source.stamp) : leave_for_last(file, renamed.error());
    };
    if (!replaces(file) || bare_.get()[file]) return client.change(change, on_renamed);
    due.push_back({change, item.target.mode, on_renamed});
  }

  // What was judged and approved is the file as it was then.
  [[nodiscard]] Result<> still_as_planned(std::size_t file, int fd) const {
    const auto& item = plan_.files[file];
    if (os::info_of(fd).stamp == item.source.stamp) return {};
    return fail(ErrorCode::failed,
                printable(plan_.source_of(item)) + " changed while it was being uploaded",
                "upload it again once it has settled, or upload a copy");
  }

  Result<> read_whole(std::size_t file, int fd, std::string& bytes) const {
    const auto& item = plan_.files[file];
    TRY(read_at(fd, 0, std::min<std::uint64_t>(item.source.size, kLargestWholeUpload) + 1, bytes));
    if (bytes.size() > std::min<std::uint64_t>(item.source.size, kLargestWholeUpload)) {
      bytes = TRY(os::read_all(fd, kLargestWholeUpload, plan_.source_of(item)));  // As in /proc.
    }
    TRY(still_as_planned(file, fd));
    return hooks_.verify(file, 0, bytes, true);
  }

  Result<std::shared_ptr<os::Fd>> read_piece(Stripe& stripe, const Unit& piece) {
    const auto file = piece.files.front();
    auto source =
        TRY(local_file(stripe, file, plan_.source_of(plan_.files[file]), LocalFiles::Open::read));
    TRY(read_at(source->get(), piece.offset, piece.bytes + kInspectionOverlap, stripe.buffer));
    TRY(still_as_planned(file, source->get()));
    if (stripe.buffer.size() < piece.bytes) {
      return fail(ErrorCode::failed, "a local file holds less than its size says",
                  "upload a copy of it");
    }
    const auto bytes = std::string_view{stripe.buffer}.substr(0, piece.bytes);
    TRY(hooks_.verify(file, piece.offset, bytes, false));
    TRY(hooks_.inspect(file, bytes, stripe.buffer.size() - piece.bytes));
    return source;
  }

  Result<> overwrite(std::size_t file) {
    const auto& item = plan_.files[file];
    const auto target = plan_.target_of(item);
    auto& session = ends_.remote.session();
    std::ignore = session.apply({.kind = Change::Kind::remove_file, .path = part_of(item)});
    const auto source = TRY(ends_.local.open_one(plan_.source_of(item), LocalFiles::Open::read));
    std::string bytes;
    TRY(read_whole(file, source.get(), bytes));
    if (item.source.size > kPieceBytes) TRY(hooks_.inspect(file, bytes, 0));
    auto old = TRY(session.wait<Loaded>([&](auto done) {
      load(session.client(), target, item.target.size, kLargestWholeUpload, done);
    }));
    TRY(target_as_planned(file, old.info));
    old.info.links = item.target.links;
    const Replacement replacement{.path = target,
                                  .old_info = old.info,
                                  .old_bytes = old.bytes,
                                  .bytes = bytes,
                                  .modified = item.source.modified,
                                  .may_overwrite = true,
                                  .wary = ends_.remote.options().elevation.has_value(),
                                  .succeed = [&](const Succession& due) {
                                    ends_.remote.replacer().replace(session.client(), {due});
                                  }};
    const auto stored =
        session.wait<Stored>([&](auto done) { store(session.client(), replacement, done); });
    note_attempt(file, stored.map([](Stored) {}));
    count_copied(item, item.source.stamp, TRY(stored) == Stored::in_place);
    return {};
  }

  NewDirectories directories_{plan_, attributes_for};
  std::vector<std::size_t> refused_;
  const std::shared_future<std::vector<bool>> bare_ =
      std::async(std::launch::async, [this] { return find_bare(ends_.remote.replacer(), plan_); });
};

}  // namespace

std::unique_ptr<Copier> make_uploader(const Ends& ends, const Plan& plan, const CopyHooks& hooks) {
  return std::make_unique<Uploader>(ends, plan, hooks);
}

}  // namespace sshgate::transfer
