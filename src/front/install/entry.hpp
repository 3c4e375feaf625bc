// sshgate's entry in the text of a client's settings.
#pragma once

#include "front/install/clients.hpp"

namespace sshgate::install {

[[nodiscard]] Result<std::string> with_entry(std::string text, const Client& client,
                                             const ServerCommand& server);
[[nodiscard]] Result<std::string> without_entry(std::string text, const Client& client);

}  // namespace sshgate::install
