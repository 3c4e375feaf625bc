// Works through a schedule on several sessions at once.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "base/os/fd.hpp"
#include "transfer/remote_files.hpp"
#include "transfer/schedule.hpp"
#include "transfer/whole_file.hpp"

namespace sshgate::transfer {

// One session's share of the work. It is used by that session's thread alone.
struct Stripe {
  Session& session;
  std::uint64_t under_way = 0;  // Bytes; whoever starts a unit takes them off again.
  std::string buffer;
  std::size_t open_file = 0;  // Which large file `local` is.
  std::shared_ptr<os::Fd> local;
};

using StartUnit = std::function<void(Stripe&, const Unit&)>;

// Returns when all that was started has been answered. A small job stays on the host's own
// session. `tick` is called a few times a second, on the calling thread.
void run_striped(RemoteFiles& remote, Schedule& schedule, const StartUnit& start,
                 const std::function<void()>& tick);

struct Wanted {
  std::string path;
  std::uint64_t size = 0;
};
using BatchHandler = std::function<void(const Unit&, std::span<Result<Loaded>>)>;

// Loads a unit's whole files, and hands them over together.
void load_batch(Stripe& stripe, const Unit& unit, const std::function<Wanted(std::size_t)>& wanted,
                BatchHandler handle);

// Loads `count` whole files. `handle` is called from several threads at once.
[[nodiscard]] Result<> load_all(RemoteFiles& remote, std::size_t count,
                                const std::function<Wanted(std::size_t)>& wanted,
                                const BatchHandler& handle);

}  // namespace sshgate::transfer
