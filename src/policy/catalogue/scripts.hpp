// Recognises the sed and awk scripts that only turn their input into output.
//
// Whatever two implementations might read differently is objected to.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sshgate::policy::catalogue {

// What the script does besides, as a predicate: "writes a file". Nothing if it only reads.
[[nodiscard]] std::optional<std::string> object_to_sed(std::string_view script);
[[nodiscard]] std::optional<std::string> object_to_awk(std::string_view program);

}  // namespace sshgate::policy::catalogue
