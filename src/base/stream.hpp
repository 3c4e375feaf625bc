// The two output streams of a command.
#pragma once

#include <functional>
#include <string_view>

namespace sshgate {

enum class Stream { out, err };

// Receives output as it arrives. The view is valid only during the call.
using OutputSink = std::function<void(Stream, std::string_view)>;

}  // namespace sshgate
