// What undoing on hosts and on the caller's machine share.
#pragma once

#include <string>
#include <vector>

#include "gate/call.hpp"
#include "transfer/backups.hpp"

namespace sshgate::ops::files {

// Lets the approval of a change cover taking it back.
void allow_undo(gate::Intent& intent);
// Uses that, unless the call asks for more.
void claim_undo(const gate::Call& call, gate::Intent& intent);

// The line of an answer that names the call's id.
[[nodiscard]] std::string how_to_undo(const gate::Call& call);

[[nodiscard]] Failure changed_since(const std::vector<std::string>& paths,
                                    const std::string& where);
void tell_undone(gate::Call& call, const std::vector<std::string>& restored,
                 const std::vector<std::string>& removed, api::Answer& answer);

[[nodiscard]] Result<api::Answer> undo_locally(gate::Call& call, const transfer::Backup& backup);

}  // namespace sshgate::ops::files
