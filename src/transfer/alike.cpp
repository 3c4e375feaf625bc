#include "transfer/copier.hpp"

namespace sshgate::transfer {
namespace {

// Settles `plan.alike`, seen as pairs of a local and a remote file whatever the direction.
class Comparison {
 public:
  Comparison(const Ends& ends, Plan& plan)
      : ends_(ends), plan_(plan), up_(ends.direction == Direction::up), equal_(plan.alike.size()) {}

  Result<> run(const std::function<bool(const std::string&)>& may_read) {
    std::vector<std::size_t> small;
    for (std::size_t i = 0; i < plan_.alike.size(); ++i) {
      const auto& item = plan_.alike[i];
      if (ends_.journal.known_equal(item, remote_info(item), local_stamp(item))) {
        equal_[i] = 1;
      } else if (!may_read(remote_path(item))) {
        continue;
      } else if (item.source.size <= kPieceBytes) {
        small.push_back(i);
      } else if (const auto file = ends_.local.open_one(local_path(item), LocalFiles::Open::read)) {
        equal_[i] =
            same_start(ends_.remote, remote_path(item), file->get(), item.source.size) == true;
      }
    }
    TRY(compare_contents(small));
    for (std::size_t i = 0; i < plan_.alike.size(); ++i) {
      auto& item = plan_.alike[i];
      if (equal_[i] != 0) {
        ends_.journal.note_equal(item, remote_info(item), local_stamp(item));
        ++plan_.unchanged;
      } else {
        plan_.files.push_back(std::move(item));
      }
    }
    plan_.alike = {};
    return {};
  }

 private:
  Result<> compare_contents(const std::vector<std::size_t>& which) {
    const auto wanted = [&](std::size_t i) {
      return Wanted{remote_path(plan_.alike[which[i]]), plan_.alike[which[i]].source.size};
    };
    return load_all(ends_.remote, which.size(), wanted, [&](const Unit& unit, auto loaded) {
      std::vector<std::string> paths;
      paths.reserve(unit.files.size());
      for (const auto i : unit.files) paths.push_back(local_path(plan_.alike[which[i]]));
      const auto files = ends_.local.open(paths, LocalFiles::Open::read);
      std::string ours;
      for (std::size_t i = 0; i < files.size(); ++i) {
        equal_[which[unit.files[i]]] =
            files[i] && loaded[i] &&
            read_at(files[i]->get(), 0, loaded[i]->bytes.size() + 1, ours) &&
            ours == loaded[i]->bytes;
      }
    });
  }

  [[nodiscard]] std::string local_path(const Item& item) const {
    return up_ ? plan_.source_of(item) : plan_.target_of(item);
  }
  [[nodiscard]] std::string remote_path(const Item& item) const {
    return up_ ? plan_.target_of(item) : plan_.source_of(item);
  }
  [[nodiscard]] const FileInfo& remote_info(const Item& item) const {
    return up_ ? item.target : item.source;
  }
  [[nodiscard]] std::uint64_t local_stamp(const Item& item) const {
    return (up_ ? item.source : item.target).stamp;
  }

  const Ends& ends_;
  Plan& plan_;
  bool up_;
  std::vector<std::uint8_t> equal_;  // Not bits: threads set neighbours at once.
};

}  // namespace

Result<> settle_alike(const Ends& ends, Plan& plan,
                      const std::function<bool(const std::string&)>& may_read) {
  return Comparison{ends, plan}.run(may_read);
}

}  // namespace sshgate::transfer
