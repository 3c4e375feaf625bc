#include "ops/handlers.hpp"
#include "ops/onboarding/verbs.hpp"

namespace sshgate::ops {

void bind_onboarding(Handlers& handlers) {
  handlers["init"] = onboarding::init;
  handlers["passphrase set"] = onboarding::set_passphrase;
  handlers["passphrase rm"] = onboarding::remove_passphrase;
  handlers["import"] = onboarding::import_hosts;
  handlers["host discover"] = onboarding::discover;
  handlers["doctor"] = onboarding::doctor;
}

}  // namespace sshgate::ops
