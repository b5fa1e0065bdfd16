#pragma once

#include "libcore/mpis/registries.hpp"
#include "profiles/tune/search/workload.hpp"

namespace ompitool {

/// What a job from this shell gets, less whatever an earlier export wrote into the parameter files:
/// "the defaults" must not be our own last profile.
class LiveVariables final : public Variables {
 public:
  explicit LiveVariables(const MpiInstallation& mpi);

  const Parameter* parameter_of(const std::string& variable) override;
  std::string starting_value(const std::string& variable) override;
  bool is_set_in_shell(const std::string& variable) override;
  std::optional<Configuration> own_settings(const StringMap& changes) override;

  /// The settings that undo what is installed. Every launch gets them.
  [[nodiscard]] const Config& resets() const { return resets_; }
  void reset(const std::string& variable, const std::string& value);
  Registries& registries() { return registries_; }

 private:
  void undo_exports(const Configuration& configuration);
  [[nodiscard]] StringMap starting_environment() const;
  const Registry* registry_of(const std::string& variable);

  Registries registries_;
  /// What the site's own parameter files export to the ranks.
  StringMap set_by_files_;
  Config resets_;
  StringMap starting_values_;
};

}  // namespace ompitool
