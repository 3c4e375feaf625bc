// What a long-lived process that holds secrets does to itself.
#pragma once

#include <string>
#include <string_view>

#include "base/os/fd.hpp"

namespace sshgate::os {

// No core dumps, no tracing by other processes, private new files, all the descriptors allowed,
// and an allocator suited to many short-lived threads. Call it before the first thread starts.
void prepare_to_serve();

// Readable once SIGTERM, SIGINT or SIGHUP has arrived.
[[nodiscard]] int termination_fd();

// Gives free memory back to the system.
void trim_memory();

// A nameless file that holds `bytes`, positioned at its start.
[[nodiscard]] Result<Fd> file_in_memory(std::string_view bytes);

}  // namespace sshgate::os
