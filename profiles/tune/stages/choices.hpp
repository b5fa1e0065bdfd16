#pragma once

#include "profiles/tune/stages/stage.hpp"

// What there is to try on each path. The site's stages and the application's search the same things.
namespace ompitool {

inline constexpr const char* ucx_threshold = "UCX_RNDV_THRESH";

/// Every other way between two hosts. `left_out` gets those that a profile could not turn on.
Dimension path_choices(const StageContext& context, const MpiPath& usual, NotChecked& left_out);

/// One dimension for each tunable of the MPI's own shared memory, or its own TCP.
std::vector<Dimension> own_transport_choices(const StageContext& context, const SearchSpace& space, bool between_nodes);

/// The tunables of UCX on one path. The context must outlive it.
class UcxChoices {
 public:
  UcxChoices(const StageContext& context, bool between_nodes, MpiPath path);

  /// Those that matter for the transports that a real job has used, on this path or on another.
  [[nodiscard]] std::vector<Tunable> tunables_on(const MpiPath& path, bool between_nodes) const;
  [[nodiscard]] std::vector<Tunable> tunables() const { return tunables_on(path_, between_nodes_); }
  [[nodiscard]] Dimension choices_of(const Tunable& tunable) const;
  /// No change, and each choice that moves the best threshold of rendezvous.
  [[nodiscard]] std::vector<Config> variants_in(const std::vector<Tunable>& tunables) const;
  /// For this path alone, where UCX allows that.
  [[nodiscard]] Config scoped(Config choice) const;
  [[nodiscard]] const SearchSpace& space() const { return space_; }

 private:
  [[nodiscard]] std::size_t rails() const;

  const StageContext& context_;
  const Site& site_;
  bool between_nodes_;
  MpiPath path_;
  SearchSpace space_;
};

}  // namespace ompitool
