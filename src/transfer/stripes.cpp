#include "transfer/stripes.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <thread>

namespace sshgate::transfer {
namespace {

constexpr std::uint64_t kMostBytesUnderWay = 2 * kPieceBytes;
constexpr std::size_t kMostRequestsUnderWay = 4000;
constexpr std::size_t kUnitsForOneSession = 2;
constexpr std::uint64_t kLargestLoad = 64 * kPieceBytes;
constexpr Duration kTickInterval{200};

class Crew {
 public:
  Crew(RemoteFiles& remote, Schedule& schedule, const StartUnit& start)
      : remote_(remote), schedule_(schedule), start_(start) {}

  // With no stripes, the host's own session does the work.
  void run(std::size_t stripes, const std::function<void()>& tick) {
    Stop finished;
    std::atomic<std::size_t> working = std::max<std::size_t>(stripes, 1);
    std::vector<std::jthread> threads;
    for (unsigned index = 0; index < std::max<std::size_t>(stripes, 1); ++index) {
      threads.emplace_back([&, index] {
        try {
          stripes == 0 ? work(remote_.session()) : open_and_work(index);
        } catch (const std::exception& thrown) {
          schedule_.halt({.cause = thrown.what(), .next_step = "try again"});
          nothing_left_.request();
        }
        if (--working == 0) finished.request();
      });
    }
    const auto& stop = remote_.access().stop;
    for (bool stopped = false; !finished.requested();) {
      os::wait_readable({finished.fd(), stopped ? -1 : stop.fd()}, Clock::now() + kTickInterval);
      stopped = stop.requested();
      if (stopped) {
        if (!schedule_.exhausted()) schedule_.halt(cancellation());
        nothing_left_.request();
      }
      if (!finished.requested()) tick();
    }
  }

 private:
  void open_and_work(unsigned index) {
    const auto opened = remote_.open_stripe(index, nothing_left_);
    if (opened) work(**opened);
  }

  void work(Session& session) {
    Stripe stripe{.session = session};
    auto& client = session.client();
    const auto has_room = [&] {
      return client.output().empty() && stripe.under_way < kMostBytesUnderWay &&
             client.unanswered() < kMostRequestsUnderWay;
    };
    while (!session.ended()) {
      const auto unit = schedule_.next();
      if (!unit) break;
      stripe.under_way += unit->bytes;
      start_(stripe, *unit);
      session.pump_until(has_room);
    }
    if (schedule_.exhausted()) nothing_left_.request();
    session.settle();
  }

  RemoteFiles& remote_;
  Schedule& schedule_;
  const StartUnit& start_;
  Stop nothing_left_;  // Ends the wait for sessions that are no longer needed.
};

}  // namespace

void run_striped(RemoteFiles& remote, Schedule& schedule, const StartUnit& start,
                 const std::function<void()>& tick) {
  if (schedule.units() > kUnitsForOneSession) {
    Crew{remote, schedule, start}.run(std::min(schedule.units() / 2, remote.options().most_stripes),
                                      tick);
  }
  // Also for a host that allows no further connection.
  if (!schedule.exhausted()) Crew{remote, schedule, start}.run(0, tick);
  if (!schedule.exhausted()) schedule.halt(remote.session().ended().value_or(cancellation()));
}

void load_batch(Stripe& stripe, const Unit& unit, const std::function<Wanted(std::size_t)>& wanted,
                BatchHandler handle) {
  struct Batch {
    Unit unit;
    BatchHandler handle;
    std::vector<Result<Loaded>> loaded;
    std::size_t awaited = 0;
  };
  const auto batch = std::make_shared<Batch>(Batch{unit, std::move(handle), {}, unit.files.size()});
  batch->loaded.resize(unit.files.size());
  for (std::size_t i = 0; i < unit.files.size(); ++i) {
    const auto file = wanted(unit.files[i]);
    load(stripe.session.client(), file.path, file.size, kLargestLoad,
         [&stripe, batch, i](Result<Loaded> loaded) {
           batch->loaded[i] = std::move(loaded);
           if (--batch->awaited > 0) return;
           batch->handle(batch->unit, batch->loaded);
           stripe.under_way -= batch->unit.bytes;
         });
  }
}

Result<> load_all(RemoteFiles& remote, std::size_t count,
                  const std::function<Wanted(std::size_t)>& wanted, const BatchHandler& handle) {
  Schedule schedule;
  for (std::size_t file = 0; file < count; ++file) schedule.add_whole(file, wanted(file).size);
  const auto on_batch = [&](const Unit& unit, std::span<Result<Loaded>> loaded) {
    for (const auto& file : loaded) {
      if (!file && is_interruption(file.error())) return schedule.halt(file.error());
    }
    handle(unit, loaded);
  };
  run_striped(
      remote, schedule,
      [&](Stripe& stripe, const Unit& unit) { load_batch(stripe, unit, wanted, on_batch); }, [] {});
  if (schedule.halted()) return fail(nothing_changed(*schedule.halted()));
  return {};
}

}  // namespace sshgate::transfer
