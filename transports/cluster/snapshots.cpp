#include "transports/cluster/snapshots.hpp"

#include "transports/cluster/requests.hpp"

namespace ompitool {

Findings gather_snapshots(Fleet& fleet, const std::string& mpi, const Strings& programs, double timeout,
                          const std::function<void(const Snapshot&)>& visit) {
  Findings findings;
  fleet.ask_all(SnapshotRequest{mpi, programs, timeout * 0.8}, timeout * 2, [&](const std::string& host, auto reply) {
    if (!reply.failure.empty()) {
      findings.push_back({.id = "host.probe-failed",
                          .severity = Severity::error,
                          .message = "probe failed on this host",
                          .evidence = reply.failure,
                          .fix = "run `ompitool probe` there",
                          .hosts = {host}});
      return;
    }

    Snapshot& snapshot = reply.answer.snapshot;
    snapshot.host = host;
    visit(snapshot);
  });
  return findings;
}

}  // namespace ompitool
