#include "front/client/errands.hpp"

#include "base/utf8.hpp"

namespace sshgate::client {

#define SSHGATE_FAMILY(name) void add_##name##_errands(Errands&);
#include "errand_families.inc"
#undef SSHGATE_FAMILY

Result<ErrandReply> run_errand(std::string_view kind, ErrandContext& context,
                               const json::object& question) {
  static const Errands kErrands = [] {
    Errands errands;
#define SSHGATE_FAMILY(name) add_##name##_errands(errands);
#include "errand_families.inc"
#undef SSHGATE_FAMILY
    return errands;
  }();
  const auto found = kErrands.find(kind);
  if (found == kErrands.end()) {
    return fail(ErrorCode::invalid, "this sshgate is too old for the daemon's " + quote(kind),
                "restart the program that runs it");
  }
  return found->second(context, question);
}

}  // namespace sshgate::client
