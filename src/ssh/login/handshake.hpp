// The key exchange, up to the point where the server has proved that it holds a host key.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ssh/establish.hpp"
#include "ssh/keys/certificate.hpp"
#include "ssh/login/attempt.hpp"

namespace sshgate::ssh {

// Asks for a host key of the same type as one of `expected`, if the server has one.
[[nodiscard]] Result<Session> shake_hands(const Attempt& attempt, Link link,
                                          const std::vector<PublicKey>& expected);

[[nodiscard]] PublicKey host_key_of(const Session& session);

// Repeats a libssh call for as long as it answers `again`, and returns its last answer.
[[nodiscard]] Result<int> complete_call(const Attempt& attempt, const Session& session, int again,
                                        const std::function<int()>& call);

// libssh never asks for a host certificate, so this begins a key exchange of its own just to see
// one, which uses `link` up. It proves nothing: the certificate counts only for a session whose
// server then shows that it holds the certified key.
[[nodiscard]] Result<std::optional<Certificate>> fetch_certificate(const Attempt& attempt,
                                                                   const Link& link);

}  // namespace sshgate::ssh
