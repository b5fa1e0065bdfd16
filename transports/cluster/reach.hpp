#pragma once

#include "libcore/checks/blame.hpp"
#include "libcore/findings/not_checked.hpp"
#include "libcore/launch/fleet.hpp"
#include "transports/cluster/requests.hpp"

namespace ompitool {

/// Checks that nodes can connect to each other both ways, and that the path carries their MTU.
class ReachCheck {
 public:
  void add(const Snapshot& node);
  /// Up to 16 hosts try all others; in larger clusters each tries 8. What is left out is added to `gaps`.
  Findings run(Fleet& fleet, NotChecked& gaps) const;

 private:
  struct Address {
    std::string text;
    int mtu;
  };
  [[nodiscard]] std::vector<ReachTarget> targets_on(const std::string& from, const std::string& to,
                                                    const ListenRequest::Answer& ports) const;

  std::map<std::string, std::vector<Address>> addresses_;
  std::map<std::string, int> owners_;
};

/// Each node's snapshot, under the name by which it was asked for; a finding for each that fails.
Findings gather_snapshots(Fleet& fleet, const std::string& mpi, const Strings& programs, double timeout,
                          const std::function<void(const Snapshot&)>& visit);

}  // namespace ompitool
