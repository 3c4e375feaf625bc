// libFuzzer's entry to the SFTP client: the input is what a server answers to a fixed set of
// requests. Besides crashes it looks for a request that is not answered exactly once, bytes outside
// the range that was asked for, and listed names that could leave their directory.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "transfer/sftp/client.hpp"
#include "transfer/whole_file.hpp"

namespace {

using namespace sshgate;
using namespace sshgate::transfer;

void require(bool holds) {
  if (!holds) std::abort();
}

// Random bytes seldom hit a length and an awaited id together, so in this mode each reply is given
// as a byte of length, its type, a byte of id and its body.
std::string framed(std::string_view input) {
  std::string stream;
  {
    const sftp::Writer version{stream, sftp::Type::version, sftp::kVersion};
  }
  while (input.size() >= 3) {
    const auto body = input.substr(3, static_cast<unsigned char>(input[0]));
    const sftp::Writer reply{stream, static_cast<sftp::Type>(input[1]),
                             static_cast<unsigned char>(input[2])};
    stream.append(body);
    input.remove_prefix(3 + body.size());
  }
  return stream;
}

using Counts = std::array<int, 7>;

void ask_everything(FileClient& client, Counts& answers) {
  const auto count = [&answers](std::size_t request) {
    return [&answers, request](const auto& /*result*/) { ++answers.at(request); };
  };
  client.real_path("a", count(0));
  client.stat("a", true, count(1));
  client.change({.kind = Change::Kind::replace, .path = "a", .replacement = "b"}, count(2));
  client.list("a", 0, [&answers](const Result<std::vector<TreeEntry>>& entries) {
    ++answers[3];
    for (const auto& entry : entries.value_or(std::vector<TreeEntry>{})) {
      require(!entry.path.empty() && entry.path != ".." &&
              entry.path.find('/') == std::string::npos);
    }
  });
  const auto sink = [](std::uint64_t at, std::string_view bytes) {
    require(at >= 10 && at + bytes.size() <= 30);
  };
  client.read({.path = "a", .offset = 10, .length = 20, .sink = sink}, count(4));
  load(client, "a", 3, 100, count(5));
  store(client, {.path = "a", .old_info = {.kind = FileKind::file}, .old_bytes = "x", .bytes = "y"},
        count(6));
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  if (size < 2) return 0;
  const std::string_view input{reinterpret_cast<const char*>(data) + 2, size - 2};
  sftp::Greeting greeting{.eager = (data[0] & 1U) != 0};
  if ((data[0] & 2U) != 0) greeting.known = {.predictable = (data[0] & 4U) != 0};
  sftp::Client client{greeting};
  Counts answers{};
  ask_everything(client, answers);

  const auto stream = (data[0] & 8U) != 0 ? framed(input) : std::string{input};
  const std::size_t step = data[1] + 1U;
  for (std::size_t at = 0; at < stream.size(); at += step) {
    if (!client.feed(std::string_view{stream}.substr(at, step))) break;
  }
  client.abort({.code = ErrorCode::outcome_unknown});
  require(client.unanswered() == 0 && std::ranges::count(answers, 1) == std::ssize(answers));
  return 0;
}
