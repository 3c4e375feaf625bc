#include "front/cli/local.hpp"

namespace sshgate::cli {

#define SSHGATE_FAMILY(name) void bind_##name(LocalHandlers&);
#include "local_families.inc"
#undef SSHGATE_FAMILY

const LocalHandlers& local_handlers() {
  static const LocalHandlers kHandlers = [] {
    LocalHandlers handlers;
#define SSHGATE_FAMILY(name) bind_##name(handlers);
#include "local_families.inc"
#undef SSHGATE_FAMILY
    return handlers;
  }();
  return kHandlers;
}

}  // namespace sshgate::cli
