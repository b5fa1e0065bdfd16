#pragma once

#include "transports/pingpong.hpp"

// Proof by real, checked transfers on this node.
namespace ompitool {

/// Sends checked messages through libfabric's providers, once for each that differs.
class ProviderVerifier {
 public:
  struct Failure {
    Provider provider;
    Finding finding;
  };

  /// `library` is the libfabric to load; empty means the system's.
  ProviderVerifier(std::string library, double timeout, Progress progress)
      : library_(std::move(library)), timeout_(timeout), progress_(std::move(progress)) {}

  /// Endpoints that are not reliable are skipped.
  ProviderProof verify(const Provider& provider);
  [[nodiscard]] const std::vector<Failure>& failures() const { return failures_; }

 private:
  std::string library_;
  double timeout_;
  Progress progress_;
  std::map<std::string, Proof> outcomes_;
  std::vector<Failure> failures_;
};

/// What a real job did.
struct ObservedPath {
  bool works = false;
  std::string summary;

  OMPITOOL_FIELDS(works, summary)
};

struct VerifiedProvider {
  Provider provider;
  ProviderProof proof;

  void visit_fields(auto& visit) {
    provider.visit_fields(visit);
    proof.visit_fields(visit);
  }
};

/// What `probe --verify` has proved.
struct Verification {
  std::vector<VerifiedProvider> providers;
  /// Each is there if a job was tried. The path between nodes is tried on this node alone, without shared memory.
  std::optional<ObservedPath> within_node, between_nodes;

  void visit_fields(auto& visit) {
    visit("providers", providers);
    visit("within_node", within_node, IfEmpty::omit);
    visit("between_nodes", between_nodes, IfEmpty::omit);
  }
};

/// Runs two-rank jobs, notes their paths in `verification`, and compares them with the prediction.
Findings verify_mpi(const Worker& worker, const Snapshot& node, double timeout, Verification& verification);

}  // namespace ompitool
