#include "ssh/system/mux_wire.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/ssh_encoding.hpp"
#include "ssh/system/control_socket.hpp"

namespace sshgate::ssh {
namespace {

// PROTOCOL.mux.
constexpr std::uint32_t kMuxOpenForward = 0x10000006;
constexpr std::uint32_t kMuxEnterProxy = 0x1000000f;
constexpr std::uint32_t kMuxOk = 0x80000001;
constexpr std::uint32_t kMuxRemotePort = 0x80000007;
constexpr std::uint32_t kMuxInProxy = 0x8000000f;
constexpr std::uint32_t kMuxRemoteForward = 2;

// RFC 4254.
enum class Message : std::uint8_t {
  open = 90,
  open_confirmation,
  open_failure,
  window_adjust,
  data,
  extended_data,
  eof,
  close,
  request,
  success,
  failure,
};
constexpr std::uint32_t kAdministrativelyProhibited = 1;
constexpr std::uint32_t kLargestPayload = 32768;

struct MessageWriter : PacketWriter {
  MessageWriter(ControlSocket& control, Message type) : PacketWriter(control.outgoing()) {
    byte(0);  // The length of the padding.
    byte(static_cast<std::uint8_t>(type));
  }
};

class MuxChannel;
using MuxChannels = std::map<std::uint32_t, MuxChannel*>;

class MuxChannel final : public WireChannel {
 public:
  MuxChannel(ControlSocket& control, MuxChannels& all, std::uint32_t id)
      : control_(control), all_(all), id_(id) {
    all_[id_] = this;
  }
  ~MuxChannel() override { all_.erase(id_); }

  Step open(const ChannelRequest& request) override {
    if (awaited_) return collect();
    const bool forward = request.kind == ChannelRequest::Kind::forward;
    MessageWriter message{control_, Message::open};
    message.text(forward ? "direct-tcpip" : "session").u32(id_).u32(granted_).u32(kLargestPayload);
    if (forward) message.text(request.text).u32(request.port).text("127.0.0.1").u32(0);
    return *(awaited_ = Step::waiting);
  }

  Step request_pty() override {
    if (awaited_) return collect();
    const std::string no_modes(1, '\0');
    MessageWriter message{control_, Message::request};
    message.u32(remote_id_).text("pty-req").byte(1).text(kTerminalType);
    message.u32(kTerminalColumns).u32(kTerminalRows).u32(0).u32(0).text(no_modes);
    return *(awaited_ = Step::waiting);
  }

  Step request(const ChannelRequest& request) override {
    if (awaited_) return collect();
    MessageWriter message{control_, Message::request};
    message.u32(remote_id_);
    if (request.kind == ChannelRequest::Kind::shell) {
      message.text("shell").byte(1);
    } else {
      const bool exec = request.kind == ChannelRequest::Kind::exec;
      message.text(exec ? "exec" : "subsystem").byte(1).text(request.text);
    }
    return *(awaited_ = Step::waiting);
  }

  [[nodiscard]] std::size_t send_window() const override { return send_window_; }

  std::size_t write(std::string_view bytes) override {
    for (std::size_t done = 0; done < bytes.size(); done += largest_payload_) {
      MessageWriter{control_, Message::data}
          .u32(remote_id_)
          .text(bytes.substr(done, largest_payload_));
    }
    send_window_ -= bytes.size();
    return bytes.size();
  }

  void send_eof() override { MessageWriter{control_, Message::eof}.u32(remote_id_); }

  void send_signal(const std::string& name) override {
    MessageWriter{control_, Message::request}.u32(remote_id_).text("signal").byte(0).text(name);
  }

  bool close() override {
    MessageWriter{control_, Message::close}.u32(remote_id_);
    closing_ = true;
    return true;
  }

  void grant(std::size_t bytes) override {
    if (bytes <= granted_ || heard.closed) return;
    const auto more = static_cast<std::uint32_t>(bytes) - granted_;
    MessageWriter{control_, Message::window_adjust}.u32(remote_id_).u32(more);
    granted_ += more;
  }

  void handle(Message type, PacketReader& body) {
    switch (type) {
      case Message::open_confirmation:
        remote_id_ = body.u32();
        send_window_ = body.u32();
        largest_payload_ = std::clamp(body.u32(), 1U, kLargestPayload);
        return answer(Step::accepted);
      case Message::open_failure:
        heard.forbidden = body.u32() == kAdministrativelyProhibited;
        return answer(Step::refused);
      case Message::success:
        return answer(Step::accepted);
      case Message::failure:
        return answer(Step::refused);
      case Message::window_adjust:
        send_window_ += body.u32();
        return;
      case Message::data:
        return on_data(Stream::out, body.text());
      case Message::extended_data:
        body.u32();
        return on_data(Stream::err, body.text());
      case Message::request:
        return on_request(body);
      case Message::eof:
        heard.news = heard.eof = true;
        return;
      case Message::close:
        heard.news = heard.closed = true;
        return;
      case Message::open:
        return;
    }
  }

 private:
  Step collect() {
    return *awaited_ == Step::waiting ? Step::waiting : *std::exchange(awaited_, std::nullopt);
  }

  void answer(Step step) {
    if (awaited_) awaited_ = step;
  }

  void on_data(Stream stream, std::string_view bytes) {
    if (bytes.size() > granted_) {
      control_.give_up();
      return;
    }
    granted_ -= static_cast<std::uint32_t>(bytes.size());
    if (!closing_) inbox->append(stream, bytes);
    heard.news = true;
  }

  void on_request(PacketReader& body) {
    const auto name = body.text();
    const bool wants_reply = body.byte() != 0;
    if (name == "exit-status") heard.exit_status = static_cast<int>(body.u32());
    if (name == "exit-signal") heard.exit_signal = body.text();
    if (!body.ok()) heard.exit_status.reset();
    if (wants_reply && !closing_) MessageWriter{control_, Message::failure}.u32(remote_id_);
    heard.news = true;
  }

  ControlSocket& control_;
  MuxChannels& all_;
  std::uint32_t id_;
  std::uint32_t remote_id_ = 0;
  std::optional<Step> awaited_;
  std::size_t send_window_ = 0;
  std::uint32_t largest_payload_ = kLargestPayload;
  std::uint32_t granted_ = Inbox::kNarrowWindow;
  bool closing_ = false;
};

class MuxWire final : public Wire {
 public:
  MuxWire(Master master, ControlSocket control)
      : master_(std::move(master)), control_(std::move(control)) {
    PacketWriter{control_.outgoing()}.u32(kMuxEnterProxy).u32(0);
  }

  [[nodiscard]] int fd() const override { return control_.fd(); }
  void flush() override { control_.flush(); }
  [[nodiscard]] bool backlogged() const override { return control_.backlogged(); }
  [[nodiscard]] std::uint64_t bytes_heard() const override { return control_.bytes_heard(); }
  [[nodiscard]] bool alive() const override { return control_.alive(); }
  void send_keepalive() override {}  // ssh sends its own, and exits when they go unanswered.

  void exchange() override {
    control_.flush();
    control_.read();
    while (const auto packet = control_.next()) {
      PacketReader body{*packet};
      if (!std::exchange(in_proxy_mode_, true)) {
        if (body.u32() != kMuxInProxy) control_.give_up();
        continue;
      }
      body.byte();
      const auto type = static_cast<Message>(body.byte());
      const auto channel = channels_.find(body.u32());
      if (channel != channels_.end()) channel->second->handle(type, body);
    }
  }

  std::unique_ptr<WireChannel> new_channel() override {
    return std::make_unique<MuxChannel>(control_, channels_, next_id_++);
  }

  // Proxy mode does not pass the server's answer on, so ssh is asked to do all of the forwarding.
  Step listen(RemoteForward& forward) override {
    if (!asking_) {
      auto control = ControlSocket::connect(master_.control_path);
      if (!control) return Step::refused;
      asking_ = std::move(*control);
      PacketWriter request{asking_->outgoing()};
      request.u32(kMuxOpenForward).u32(0).u32(kMuxRemoteForward);
      request.text(forward.address).u32(forward.port).text(forward.to_host).u32(forward.to_port);
    }
    asking_->flush();
    asking_->read();
    const auto packet = asking_->next();
    if (!packet) return asking_->alive() ? Step::waiting : Step::refused;
    PacketReader reply{*packet};
    const auto type = reply.u32();
    reply.u32();
    if (type == kMuxRemotePort) forward.port = static_cast<std::uint16_t>(reply.u32());
    return type == kMuxOk || type == kMuxRemotePort ? Step::accepted : Step::refused;
  }

  std::vector<std::unique_ptr<WireChannel>> take_incoming() override { return {}; }

 private:
  Master master_;
  ControlSocket control_;
  std::optional<ControlSocket> asking_;
  MuxChannels channels_;
  std::uint32_t next_id_ = 0;
  bool in_proxy_mode_ = false;
};

}  // namespace

Result<std::unique_ptr<Wire>> make_mux_wire(Master master) {
  auto control = TRY(ControlSocket::connect(master.control_path));
  return std::make_unique<MuxWire>(std::move(master), std::move(control));
}

}  // namespace sshgate::ssh
