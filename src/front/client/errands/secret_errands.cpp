// Standard input, for verbs that read it only when an option says so.

#include <fcntl.h>
#include <unistd.h>

#include "front/client/errands.hpp"

namespace sshgate::client {

void add_secret_errands(Errands& errands) {
  errands["standard_input"] = [](ErrandContext& context,
                                 const json::object& /*question*/) -> Result<ErrandReply> {
    if (context.origin.via != api::Via::cli) {
      return fail(ErrorCode::invalid, "standard input carries the protocol",
                  "use the command line");
    }
    ErrandReply reply;
    if (!reply.descriptors.emplace_back(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0))) {
      return os::system_failure("read standard input");
    }
    return reply;
  };
}

}  // namespace sshgate::client
