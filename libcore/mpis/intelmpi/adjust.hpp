#pragma once

#include "libcore/mpi/algorithms.hpp"

namespace ompitool {

/// Rules as Intel MPI's I_MPI_ADJUST_ variables. Its algorithms have numbers, and no names.
///
/// Its manual has ranges of sizes and of ranks. Version 2021.17 reads only where each range of sizes ends, and gives
/// the last one no end; 0 is not its own choice.
class IntelAlgorithms final : public AlgorithmLibrary {
 public:
  /// A collective whose variable is among `own_settings` is the site's own business, and is left alone.
  explicit IntelAlgorithms(StringMap own_settings) : own_settings_(std::move(own_settings)) {}

  [[nodiscard]] Strings algorithms_of(const std::string& collective, std::uint64_t ranks) const override;
  [[nodiscard]] std::string variable_for(const std::string& collective) const override;
  [[nodiscard]] AlgorithmSettings settings_for(const CollectiveRules& rules, const fs::path& file) const override;
  [[nodiscard]] bool has_ranges() const override { return false; }
  [[nodiscard]] std::string chain(const CollectiveRules& rules) const override;

 private:
  StringMap own_settings_;
};

}  // namespace ompitool
