// The handlers of the verbs that work on files.
#pragma once

#include "gate/call.hpp"

namespace sshgate::ops::files {

Result<api::Answer> upload(gate::Call& call);
Result<api::Answer> download(gate::Call& call);
Result<api::Answer> list_directory(gate::Call& call);
Result<api::Answer> read_file(gate::Call& call);
Result<api::Answer> write_file(gate::Call& call);
Result<api::Answer> edit_file(gate::Call& call);
Result<api::Answer> undo(gate::Call& call);

}  // namespace sshgate::ops::files
