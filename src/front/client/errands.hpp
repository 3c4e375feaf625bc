// What the daemon may have a front do with the caller's own rights, in the middle of a call.
//
// Each file errands/NAME_errands.cpp defines `void add_NAME_errands(Errands&)` in this namespace,
// and the build finds it.
#pragma once

#include <any>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "api/request.hpp"
#include "base/json.hpp"
#include "base/os/fd.hpp"

namespace sshgate::client {

// Lasts as long as one call.
struct ErrandContext {
  api::Origin origin;
  std::string passphrase_file;
  std::map<std::string, std::any> state;  // For errands that build on earlier ones.
};

struct ErrandReply {
  json::object fields;
  std::vector<os::Fd> descriptors;  // At most os::kMostDescriptorsPerMessage.
};

using Errand = Result<ErrandReply> (*)(ErrandContext&, const json::object& question);
using Errands = std::map<std::string_view, Errand>;

[[nodiscard]] Result<ErrandReply> run_errand(std::string_view kind, ErrandContext& context,
                                             const json::object& question);

}  // namespace sshgate::client
