#pragma once

#include "libcore/base/json.hpp"
#include "libcore/base/process.hpp"
#include "libcore/findings/finding.hpp"

namespace ompitool {

inline constexpr int agent_protocol = 1;

struct FleetOptions {
  Strings hosts;
  /// srun, mpirun or ssh; empty chooses.
  std::string launcher{};
  /// ompitool on the nodes; empty means the same path as here.
  std::string remote_path{};
  std::string mpi{};
  double timeout = 30;
};

/// One agent on each host, spoken to over its launcher's own input and output. Each host has a
/// launcher process to itself, so a dead one takes no other with it, and no port need be open.
class Fleet {
 public:
  using Requests = std::map<std::string, Json>;
  using Receiver = std::function<void(const std::string& host, Json& reply)>;

  explicit Fleet(const FleetOptions& options);
  Fleet(const Fleet&) = delete;
  Fleet& operator=(const Fleet&) = delete;
  ~Fleet();

  /// Sends all, then hands over each reply as it comes. A host that stays silent is lost.
  /// A request that fails on a living host has the key "failure".
  void ask(const Requests& requests, double timeout, const Receiver& receive);
  void ask_all(const Json& request, double timeout, const Receiver& receive);
  /// The hosts still with us, in the order given.
  [[nodiscard]] Strings hosts() const;
  [[nodiscard]] const std::string& launcher() const { return launcher_; }
  [[nodiscard]] Findings lost_hosts() const;

 private:
  void collect(std::map<std::string, Deadline>& waiting, std::size_t until, const Receiver& receive);

  Strings order_;
  std::string launcher_;
  std::map<std::string, std::unique_ptr<Child>> agents_;
  StringMap lost_;
};

}  // namespace ompitool
