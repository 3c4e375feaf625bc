#include <set>

#include "base/os/disk_hints.hpp"
#include "base/os/tree.hpp"
#include "base/utf8.hpp"
#include "transfer/copier.hpp"
#include "transfer/lines.hpp"

namespace sshgate::transfer {
namespace {

constexpr std::uint64_t kReservedAhead = 16 * kPieceBytes;

class Downloader final : public Copier {
 public:
  using Copier::Copier;

 private:
  std::vector<Result<>> apply(const std::vector<Change>& changes) override {
    std::vector<Result<>> results;
    for (auto& result : ends_.local.change(changes)) results.push_back(result.map([](auto) {}));
    return results;
  }

  void create_parts(const std::vector<std::size_t>& files) override {
    for (const auto file : files) {
      const auto& item = plan_.files[file];
      if (succeeded(file, ends_.local.open_one(part_of(item), LocalFiles::Open::create))) {
        schedule_.add_pieces(file, 0, item.source.size);
      }
    }
  }

  bool part_holds(const Item& item, std::uint64_t length) override {
    const auto part = ends_.local.open_one(part_of(item), LocalFiles::Open::update);
    const auto size = part ? os::info_of(part->get()).size : 0;
    return size >= length && size <= item.source.size &&
           same_start(ends_.remote, plan_.source_of(item), part->get(), length).value_or(true);
  }

  void start_batch(Stripe& stripe, const Unit& unit) override {
    const auto wanted = [this](std::size_t file) {
      return Wanted{plan_.source_of(plan_.files[file]), plan_.files[file].source.size};
    };
    load_batch(stripe, unit, wanted,
               [this](const Unit& batch, auto loaded) { save(batch, loaded); });
  }

  void save(const Unit& unit, std::span<Result<Loaded>> loaded) {
    std::vector<std::size_t> arrived;
    std::vector<std::string> paths;
    for (std::size_t i = 0; i < loaded.size(); ++i) {
      if (!succeeded(unit.files[i], loaded[i])) continue;
      arrived.push_back(i);
      paths.push_back(part_of(plan_.files[unit.files[i]]));
    }
    auto parts = ends_.local.open(paths, LocalFiles::Open::create);
    std::vector<std::size_t> written;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const auto file = unit.files[arrived[i]];
      if (succeeded(file, parts[i]) &&
          succeeded(file, write_at(parts[i]->get(), 0, loaded[arrived[i]]->bytes, paths[i])) &&
          succeeded(file, confirm_written(parts[i]->get(), paths[i]))) {
        if (replaces(file)) os::expect_sync(parts[i]->get(), 0, loaded[arrived[i]]->bytes.size());
        written.push_back(file);
      }
    }
    put_in_place(written);
    schedule_.count_done(unit.bytes);
  }

  void start_piece(Stripe& stripe, const Unit& piece) override {
    const auto file = piece.files.front();
    const auto& item = plan_.files[file];
    const auto part = local_file(stripe, file, part_of(item), LocalFiles::Open::update);
    if (!succeeded(file, part)) {
      stripe.under_way -= piece.bytes;
      return;
    }
    if (piece.offset % kReservedAhead == 0) {
      os::expect_writes((*part)->get(), piece.offset,
                        std::min(kReservedAhead, item.source.size - piece.offset));
    }
    const auto written = std::make_shared<Result<>>();
    auto sink = [this, written, fd = *part, name = part_of(item)](std::uint64_t at,
                                                                  std::string_view bytes) {
      const std::lock_guard turn{writing_};
      if (*written) *written = write_at(fd->get(), at, bytes, name);
    };
    stripe.session.client().read(
        {.path = plan_.source_of(item),
         .offset = piece.offset,
         .length = piece.bytes,
         .sink = sink},
        [this, &stripe, piece, file, written, fd = *part](const Result<ReadEnd>& end) {
          stripe.under_way -= piece.bytes;
          if (succeeded(file, end) && succeeded(file, *written)) on_piece(piece, *end, fd->get());
        });
  }

  void on_piece(const Unit& piece, const ReadEnd& end, int part) {
    const auto file = piece.files.front();
    const auto& source = plan_.files[file].source;
    if (end.length < piece.bytes) return schedule_.fail_file(file, changed_while_read(file));
    if (replaces(file)) os::expect_sync(part, piece.offset, piece.bytes);
    std::unique_lock lock{mutex_};
    if (end.info.size != source.size || end.info.modified != source.modified) touched_.insert(file);
    if (!completes_file(piece)) return;
    if (touched_.contains(file)) return to_verify_.push_back(file);
    lock.unlock();
    if (succeeded(file, confirm_written(part, part_of(plan_.files[file])))) {
      put_in_place({file});
    }
  }

  void finish_stragglers() override {
    for (const auto file : to_verify_) {
      if (succeeded(file, catch_up(file))) put_in_place({file});
    }
  }

  // For a file that changed while it was read, such as a log: fetches what it has gained, and has
  // the host confirm that the copy is what the file now starts with.
  Result<> catch_up(std::size_t file) {
    const auto& item = plan_.files[file];
    const auto source = plan_.source_of(item);
    const auto part = TRY(ends_.local.open_one(part_of(item), LocalFiles::Open::update));
    const auto& stop = ends_.remote.access().stop;
    auto size = item.source.size;
    Result<> written;
    TRY(stream_from(ends_.remote.session(), source, size, [&](std::string_view bytes) {
      written =
          write_at(part.get(), std::exchange(size, size + bytes.size()), bytes, part_of(item));
      return written && !stop.requested();
    }));
    if (stop.requested()) return fail(cancellation());
    TRY(written.and_then([&] { return confirm_written(part.get(), part_of(item)); }));
    if (same_start(ends_.remote, source, part.get(), size) == true) return {};
    return fail(changed_while_read(file));
  }

  void put_in_place(const std::vector<std::size_t>& files) {
    std::vector<Change> changes;
    for (const auto file : files) {
      const auto& item = plan_.files[file];
      changes.push_back({.kind = Change::Kind::replace,
                         .path = plan_.target_of(item),
                         .attributes = attributes_for(item),
                         .replacement = part_of(item),
                         .expected = item.target});
    }
    const auto stamps = ends_.local.change(changes);
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (succeeded(files[i], stamps[i])) count_copied(plan_.files[files[i]], *stamps[i]);
    }
  }

  [[nodiscard]] Error changed_while_read(std::size_t file) const {
    return {.cause = printable(plan_.source_of(plan_.files[file])) +
                     " changed while it was being downloaded",
            .next_step = "download it again once it has settled, or download a copy"};
  }

  std::mutex writing_;  // The kernel would have a file's second writer spin, and waste a core.
  std::set<std::size_t> touched_;
  std::vector<std::size_t> to_verify_;
};

}  // namespace

std::unique_ptr<Copier> make_downloader(const Ends& ends, const Plan& plan,
                                        const CopyHooks& hooks) {
  return std::make_unique<Downloader>(ends, plan, hooks);
}

}  // namespace sshgate::transfer
