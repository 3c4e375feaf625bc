// The places on this machine that decide the verdict on a call's local paths.
#pragma once

#include <memory>
#include <mutex>

#include "base/time.hpp"
#include "gate/local_paths.hpp"

namespace sshgate::gate {

struct Call;

// A tree or a fleet is judged path by path, and finding the places takes a look at every host's
// key. So they stand for a moment. Safe to call from any thread.
class PlacesOfCall {
 public:
  [[nodiscard]] std::shared_ptr<const LocalPlaces> find(const Call& call);

 private:
  std::mutex mutex_;
  std::shared_ptr<const LocalPlaces> places_;
  std::shared_ptr<const void> settings_;  // That they were found with.
  Deadline good_until_;
};

}  // namespace sshgate::gate
