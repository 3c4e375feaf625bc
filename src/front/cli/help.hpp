// Help, made from the registry.
#pragma once

#include <string>
#include <string_view>

#include "api/answer.hpp"
#include "api/operation.hpp"

namespace sshgate::cli {

// Every verb by group, or only those of one family, such as "host".
[[nodiscard]] api::Answer overview_help(std::string_view family);

[[nodiscard]] api::Answer operation_help(const api::Operation& operation);

// "sshgate run [HOST] [options] -- COMMAND".
[[nodiscard]] std::string usage_of(const api::Operation& operation);

// "-d, --directory TEXT".
[[nodiscard]] std::string synopsis_of(const api::Parameter& parameter);

[[nodiscard]] std::string_view title_of(api::HelpGroup group);

}  // namespace sshgate::cli
