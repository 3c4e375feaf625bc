#include "transfer/sftp/exchange.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace sshgate::transfer::sftp {
namespace {

constexpr std::string_view kFirstHandle{"\0\0\0\0", 4};
constexpr std::size_t kMaxOpenHandles = 64;
constexpr std::size_t kMaxNoise = 256 * 1024;
constexpr std::uint64_t kLargestTransfer = 256 * 1024;

// Zero states no limit. A power of two keeps each write on whole pages of the file.
std::uint32_t usable_limit(std::uint64_t stated) {
  if (stated == 0) return Features{}.max_read;
  return std::bit_floor(
      static_cast<std::uint32_t>(std::clamp<std::uint64_t>(stated, 512, kLargestTransfer)));
}

}  // namespace

struct Exchange::VisitState {
  Visit visit;
  std::size_t unanswered = 0;
  // The reply to the close, which some servers send ahead of others.
  std::uint32_t close_status = kOk;
  std::string close_message;
  std::optional<Error> aborted;
};

Exchange::Exchange(std::string& output, const Greeting& greeting)
    : output_(output), eager_(greeting.eager), features_(greeting.known.value_or(Features{})) {
  {
    const Writer init{output_, Type::init, kVersion};
  }
  if (!greeting.known) learn_features();
}

void Exchange::learn_features() {
  request(Type::extended, [this](Reply& reply) {
    if (!reply.is(Type::extended_reply)) return;
    reply.body.u64();  // The longest packet.
    features_.max_read = usable_limit(reply.body.u64());
    features_.max_write = usable_limit(reply.body.u64());
  }).text("limits@openssh.com");
  if (!eager_) return;
  probes_ = 2;
  const auto hits = std::make_shared<int>(0);
  probe_handle(hits);
  probe_handle(hits);
}

void Exchange::open_directory(std::string_view path, std::function<void()> on_predicted) {
  request(Type::opendir, [this, on_predicted = std::move(on_predicted)](Reply& reply) {
    if (!reply.is(Type::handle)) return;
    const auto handle = reply.body.text();
    if (handle == kFirstHandle) return on_predicted();
    request(Type::close, [](Reply&) {}).text(handle);
  }).text(path);
}

// Twice the right handle and twice a clean close, each in its turn, make a server predictable.
void Exchange::probe_handle(const std::shared_ptr<int>& hits) {
  open_directory("/", [hits] {
    if (*hits % 2 == 0) ++*hits;
  });
  request(Type::close, [this, hits](Reply& reply) {
    if (reply.is_status(kOk) && *hits % 2 == 1) features_.predictable = ++*hits == 4;
    --probes_;
    begin_queued();
  }).text(kFirstHandle);
}

void Exchange::glance(const std::string& path, std::size_t batches, const OnReply& on_batch,
                      std::function<void()> on_sound) {
  if (probes_ == 0 && !features_.predictable) return;
  const auto opened = std::make_shared<bool>(false);
  open_directory(path, [opened] { *opened = true; });
  for (std::size_t i = 0; i < batches; ++i) request(Type::readdir, on_batch).text(kFirstHandle);
  request(Type::close, [this, opened, on_sound = std::move(on_sound)](Reply& reply) {
    if (*opened && reply.is_status(kOk) && visits_at_once()) on_sound();
  }).text(kFirstHandle);
}

Writer Exchange::request(Type type, OnReply on_reply) {
  awaited_.emplace(++next_id_, std::move(on_reply));
  return {eager_ || greeted_ ? output_ : held_, type, next_id_};
}

void Exchange::visit(Visit visit) {
  queued_.push_back(std::make_shared<VisitState>(VisitState{.visit = std::move(visit)}));
  begin_queued();
}

void Exchange::begin_queued() {
  while (!queued_.empty() && probes_ == 0 && visiting_ < kMaxOpenHandles) {
    const auto next = std::move(queued_.front());
    queued_.pop_front();
    begin(next);
  }
}

void Exchange::begin(const VisitPointer& state) {
  if (!visits_at_once()) ++visiting_;
  current_ = state;
  state->visit.open();
  if (visits_at_once()) use_and_close(state, kFirstHandle);
  current_.reset();
}

Writer Exchange::opening(Type type) {
  return step(type, [this, state = current_](Reply& reply) { on_opened(state, reply); });
}

Writer Exchange::step(Type type, OnReply on_reply) {
  ++current_->unanswered;
  return request(type, [this, state = current_, on_reply = std::move(on_reply)](Reply& reply) {
    on_reply(reply);
    if (--state->unanswered == 0) settle(state);
  });
}

void Exchange::on_opened(const VisitPointer& state, Reply& reply) {
  if (!reply.is(Type::handle)) {
    state->visit.on_refused(reply);
  } else if (!visits_at_once()) {
    use_and_close(state, reply.body.text());
  } else if (reply.body.text() != kFirstHandle) {
    broken_ = malformed("a handle unlike its earlier ones").value();
  }
}

void Exchange::use_and_close(const VisitPointer& state, std::string_view handle) {
  current_ = state;
  state->visit.use(handle);
  step(Type::close, [state](Reply& reply) {
    state->close_status = reply.status;
    state->close_message = reply.message;
    if (reply.aborted != nullptr) state->aborted = *reply.aborted;
  }).text(handle);
  current_.reset();
}

void Exchange::settle(const VisitPointer& state) {
  if (!visits_at_once()) --visiting_;
  begin_queued();
  state->visit.on_closed({.status = state->close_status,
                          .message = state->close_message,
                          .aborted = state->aborted ? &*state->aborted : nullptr});
}

Result<> Exchange::feed(std::string_view bytes) {
  if (!synchronised_) return skip_noise(bytes);
  return framer_.feed(bytes, [this](Packet& packet) { return on_packet(packet); });
}

Result<> Exchange::skip_noise(std::string_view bytes) {
  // A version packet: two zero bytes and two more of length, the type, and version 3.
  constexpr std::string_view kTypeAndVersion{"\2\0\0\0\3", 5};
  constexpr std::size_t kLengthBytes = 4;
  const auto searched = noise_.size() - std::min(noise_.size(), kTypeAndVersion.size());
  noise_.append(bytes);
  const auto found = noise_.find(kTypeAndVersion, std::max(searched, kLengthBytes));
  if (found == std::string::npos) {
    if (noise_.size() <= kMaxNoise) return {};
    return malformed("no greeting, or a login script prints without end");
  }
  synchronised_ = true;
  const auto received = std::exchange(noise_, {});
  return feed(std::string_view{received}.substr(found - kLengthBytes));
}

Result<> Exchange::on_version(Packet& packet) {
  while (!packet.body.at_end()) {
    if (packet.body.text() == "fsync@openssh.com") features_.has_fsync = true;
    packet.body.text();
  }
  greeted_ = true;
  output_.append(std::exchange(held_, {}));
  return {};
}

Result<> Exchange::on_packet(Packet& packet) {
  if (!greeted_) return on_version(packet);
  auto awaited = awaited_.extract(packet.id);
  if (!awaited) return malformed("a reply to no request");
  Reply reply{.type = packet.type, .body = packet.body};
  if (reply.type == Type::status) {
    const auto status = reply.body.u32();
    if (reply.body.ok()) reply.status = status;
    if (!reply.body.at_end()) reply.message = reply.body.text();
  }
  awaited.mapped()(reply);
  if (broken_) return fail(*broken_);
  return {};
}

void Exchange::abort(const Error& error) {
  while (!awaited_.empty()) {
    auto awaited = awaited_.extract(awaited_.begin());
    Reply reply{.aborted = &error};
    awaited.mapped()(reply);
  }
}

}  // namespace sshgate::transfer::sftp
