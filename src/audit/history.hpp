// Reads the log as requests rather than records. It does not check the chain: verify does.
#pragma once

#include <string>
#include <vector>

#include "base/json.hpp"
#include "base/os/lines.hpp"

namespace sshgate::audit {

// An empty field lets everything pass.
struct Filter {
  std::string host;
  std::string session;
  std::string status;
  std::string since;  // A time as records hold it.

  [[nodiscard]] bool passes(const json::object& record) const;
};

// The last `limit` that pass, oldest first: each request's opening record with its `status`, and
// each event that stands alone. Reads only as far back as it must.
[[nodiscard]] Result<std::vector<json::object>> latest_requests(const os::FileRange& log,
                                                                const Filter& filter,
                                                                std::size_t limit);

// The records of a request, and those about it.
[[nodiscard]] Result<std::vector<json::object>> records_of(const os::FileRange& log,
                                                           const std::string& id);

}  // namespace sshgate::audit
