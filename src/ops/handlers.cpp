#include "ops/handlers.hpp"

namespace sshgate::ops {

#define SSHGATE_FAMILY(name) void bind_##name(Handlers&);
#include "handler_families.inc"
#undef SSHGATE_FAMILY

const Handlers& handlers() {
  static const Handlers kHandlers = [] {
    Handlers all;
#define SSHGATE_FAMILY(name) bind_##name(all);
#include "handler_families.inc"
#undef SSHGATE_FAMILY
    return all;
  }();
  return kHandlers;
}

}  // namespace sshgate::ops
