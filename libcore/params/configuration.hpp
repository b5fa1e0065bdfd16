#pragma once

#include "libcore/base/files.hpp"
#include "libcore/params/mca_file.hpp"
#include "libcore/params/registry.hpp"

namespace ompitool {

struct LaunchChoices {
  /// The launcher's --mca pairs.
  StringMap command_line{};
  Strings tune_files{};
  /// Started without mpirun, as by srun.
  bool direct = false;
};

struct Resolution {
  std::string value;
  /// Nothing when the default applies.
  std::optional<Setting> source{};
  /// Every other setting of the parameter: beaten, or rejected. The weakest comes first.
  Settings shadows{};
};

/// All settings of one namespace, in the layers that the library consults.
class Configuration {
 public:
  explicit Configuration(const Registry& registry) : registry_(&registry) {}
  /// What a job started from this environment would see.
  static Configuration live(const Registry& registry, const StringMap& environment, const LaunchChoices& choices = {});
  /// One file's or one profile's settings, as if nothing else were set.
  static Configuration of(const Registry& registry, const Settings& settings);

  /// How a file's settings rank. `variable` is for those that a launcher turns into variables, unless they are set.
  enum class Rank { file, variable, overriding };
  /// For Registry::add_files. Of the paths the leftmost wins, and a later call wins over an earlier one.
  void add_files(Rank rank, const Strings& paths, Origin origin = Origin::file);

  [[nodiscard]] Resolution resolve(const Parameter& parameter) const;
  /// The effective value; empty for an unknown name.
  [[nodiscard]] std::string value_of(const std::string& name) const;
  /// The parameters that any setting names, with their outcomes.
  [[nodiscard]] std::map<std::string, Resolution> resolve_all() const;
  [[nodiscard]] const Settings& settings() const { return settings_; }
  /// The files that exist among those consulted.
  [[nodiscard]] const Strings& files() const { return files_; }
  [[nodiscard]] const Registry& registry() const { return *registry_; }

 private:
  struct Entry {
    std::size_t first_seen;
    std::size_t latest;
  };
  using Layer = std::unordered_map<std::string, Entry>;

  void add(Layer& layer, Setting setting);
  /// For a parameter that nothing sets by its own name.
  [[nodiscard]] Resolution inherited(const Parameter& parameter) const;
  [[nodiscard]] const Setting* look_up(const Layer& layer, const std::string& name, bool by_spelling) const;

  const Registry* registry_;
  Settings settings_;
  std::unordered_map<const Parameter*, std::vector<std::size_t>> by_parameter_;
  Strings files_;
  Layer override_, environment_, files_layer_;
  /// Settings that lost to a variable before they could become one.
  Layer beaten_;
};

}  // namespace ompitool
