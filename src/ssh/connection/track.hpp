// One channel's life on its connection, from waiting for a slot to closed.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/time.hpp"
#include "ssh/connection/wire.hpp"

namespace sshgate::ssh {

enum class Departure {
  pending,
  left,         // The request was sent.
  turned_away,  // It never left, and may be tried elsewhere: no slot was free, or the link went.
  refused,      // It never left, and the channel's state says why.
};

// Used under the connection's lock, but for its inbox.
class Track {
 public:
  enum class Role {
    blank,  // Opened ahead of any request.
    spare,  // Started ahead of any user.
    used,
  };
  enum class Phase { queued, opening, bounced, open, asking_pty, asking, running, done };

  Track(Wire& wire, std::string host);
  // For a channel that the server opened.
  Track(Wire& wire, std::string host, std::unique_ptr<WireChannel> incoming);

  void assign(ChannelRequest request);
  void begin_open();  // When queued or bounced.
  void advance();     // Takes whatever steps the server's replies allow, and tells the user.
  void abandon();
  void turn_away();
  void refuse(Error why);
  void lose_link(const Error& why);

  [[nodiscard]] std::size_t send(std::string_view bytes);
  void send_eof();
  void send_signal(std::string_view name);

  [[nodiscard]] Phase phase() const { return phase_; }
  [[nodiscard]] Departure departure() const { return departure_; }
  [[nodiscard]] const ChannelState& state() const { return state_; }
  [[nodiscard]] const std::shared_ptr<Inbox>& inbox() const { return inbox_; }
  [[nodiscard]] bool is_session() const;  // Only these count toward the server's limit.
  [[nodiscard]] bool is_granted() const { return phase_ >= Phase::open && phase_ != Phase::done; }
  [[nodiscard]] bool was_granted() const { return was_granted_; }
  [[nodiscard]] bool has_ended() const;  // Its program has, as far as is known.
  [[nodiscard]] const std::optional<Clock::time_point>& abandoned_at() const {
    return abandoned_at_;
  }

  Role role = Role::blank;
  std::string standby_kind;
  std::string token;
  Clock::time_point assigned_at = Clock::now();

  // The connection's slots when it was last opened, to tell a full server from a race.
  struct Attempt {
    unsigned count = 0;
    std::size_t slots_taken = 0;
    std::uint64_t closes = 0;
    bool followed_a_close = false;  // Or may have.
  };
  Attempt attempt;

 private:
  void collect_open();
  void ask();
  void run();
  void close();
  void finish();

  Wire* wire_;  // Not used once done.
  std::string host_;
  std::unique_ptr<WireChannel> channel_;
  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
  std::optional<ChannelRequest> request_;
  Phase phase_ = Phase::queued;
  Departure departure_ = Departure::pending;
  ChannelState state_;
  std::optional<Clock::time_point> abandoned_at_;
  bool was_granted_ = false;
  bool news_ = false;
  bool wants_room_ = false;
  bool wants_eof_ = false;
  bool sent_eof_ = false;
  bool sent_close_ = false;
  std::string wanted_signal_;
};

}  // namespace sshgate::ssh
