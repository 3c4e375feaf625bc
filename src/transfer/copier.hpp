// What uploading and downloading share: the order of the work, resuming and the tally.
#pragma once

#include <memory>
#include <mutex>

#include "transfer/copy.hpp"
#include "transfer/stripes.hpp"

namespace sshgate::transfer {

class Copier {
 public:
  Copier(const Ends& ends, const Plan& plan, const CopyHooks& hooks)
      : ends_(ends), plan_(plan), hooks_(hooks) {}
  Copier(const Copier&) = delete;
  Copier& operator=(const Copier&) = delete;
  virtual ~Copier() = default;

  CopyReport run();

 protected:
  // At the target's end, in order, with a result for each.
  virtual std::vector<Result<>> apply(const std::vector<Change>& changes) = 0;
  virtual void directories_made() {}
  // Creates each large file's empty part file, and schedules its pieces.
  virtual void create_parts(const std::vector<std::size_t>& files) = 0;
  // Whether the part file starts with `length` bytes of the source, as far as can be told.
  virtual bool part_holds(const Item& item, std::uint64_t length) = 0;
  virtual void start_batch(Stripe& stripe, const Unit& unit) = 0;
  virtual void start_piece(Stripe& stripe, const Unit& piece) = 0;
  virtual void finish_stragglers() = 0;  // What the stripes left to be done alone.
  // Whether a new directory got its mode and time after the last change to what it holds.
  [[nodiscard]] virtual bool is_finished(const Item& /*directory*/) const { return false; }

  template <class T>
  bool succeeded(std::size_t file, const Result<T>& result) {
    if (!result) schedule_.fail_file(file, result.error());
    return result.has_value();
  }

  // Such a file is synced first, or a crash after its rename could lose both old and new.
  [[nodiscard]] bool replaces(std::size_t file) const { return plan_.files[file].target.exists(); }
  [[nodiscard]] std::string part_of(const Item& item) const;
  [[nodiscard]] static Attributes attributes_for(const Item& item);
  // The local file of a piece, kept open for the stripe's next one.
  Result<std::shared_ptr<os::Fd>> local_file(Stripe& stripe, std::size_t file,
                                             const std::string& path, LocalFiles::Open how);
  // After trying to replace or remove something: an interruption may have come too late to stop it.
  void note_attempt(std::size_t index, const Result<>& result);
  bool completes_file(const Unit& piece);
  void count_copied(const Item& item, std::uint64_t local_stamp, bool in_place = false);

  const Ends& ends_;
  const Plan& plan_;
  const CopyHooks& hooks_;
  Schedule schedule_;
  std::mutex mutex_;

 private:
  Result<> make_directories();
  void schedule_files();
  void collect_failures();
  void remove_extra();
  void finish_directories();

  CopyReport report_;
};

[[nodiscard]] std::unique_ptr<Copier> make_uploader(const Ends& ends, const Plan& plan,
                                                    const CopyHooks& hooks);
[[nodiscard]] std::unique_ptr<Copier> make_downloader(const Ends& ends, const Plan& plan,
                                                      const CopyHooks& hooks);

// Whether both files start with the same `length` bytes; nothing if the host cannot tell.
[[nodiscard]] std::optional<bool> same_start(const RemoteFiles& remote, const std::string& path,
                                             int local_fd, std::uint64_t length);

}  // namespace sshgate::transfer
