#include "gate/local_places.hpp"

#include <set>

#include "base/os/links.hpp"
#include "gate/call.hpp"
#include "gate/login_files.hpp"

namespace sshgate::gate {
namespace {

constexpr auto kPlacesStandFor = std::chrono::seconds{1};

LocalPlaces local_places(const Call& call) {
  const auto& origin = call.caller.origin;
  const auto resolved = [&](const std::string& path) {
    const std::string absolute = os::absolute_path(path, "/", origin.user_home);
    if (path.empty()) return path;
    // An isolated daemon looks at no path for a caller. A front that lies here exposes only what
    // its own user can reach without sshgate.
    return (call.services.isolated ? call.front.resolve_path(absolute)
                                   : os::resolve_links(absolute))
        .value_or(absolute);
  };
  const auto& home = call.services.home;
  std::set<std::string> forbidden = {home.directory, "~/.ssh", "~/.sshgate"};
  if (!call.services.isolated) {  // Else they are not the caller's to read, nor to know of.
    forbidden.insert({home.inventory(), home.policy()});
    for (const auto& host : call.settings->inventory.hosts()) {
      for (const auto* path : {&host.identity_file, &host.known_hosts}) {
        if (!path->empty())
          forbidden.insert(os::absolute_path(*path, home.directory, origin.user_home));
      }
    }
    for (auto& path : login_files_in_ssh_config(call)) forbidden.insert(std::move(path));
  }
  LocalPlaces places{.workspace = resolved(origin.directory),
                     .user_home = resolved(origin.user_home)};
  for (const auto& path : forbidden) {
    if (!path.empty()) places.forbidden.push_back(resolved(path));
  }
  return places;
}

}  // namespace

std::shared_ptr<const LocalPlaces> PlacesOfCall::find(const Call& call) {
  const std::lock_guard lock{mutex_};
  if (settings_ != call.settings || Clock::now() >= good_until_) {
    places_ = std::make_shared<LocalPlaces>(local_places(call));
    settings_ = call.settings;
    good_until_ = Clock::now() + kPlacesStandFor;
  }
  return places_;
}

}  // namespace sshgate::gate
