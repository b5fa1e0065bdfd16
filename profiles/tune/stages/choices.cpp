#include "profiles/tune/stages/choices.hpp"

#include "libcore/host/networks.hpp"
#include "libcore/ucx/scope.hpp"
#include "libcore/ucx/transports.hpp"

namespace ompitool {
namespace {

/// A parameter file cannot beat the shell, so a profile that changed what the shell chooses would not take effect.
NotChecked keep_the_shells_choice(const Site& site, Dimension& paths) {
  const std::string pml = "OMPI_MCA_pml";
  const bool is_fixed = site.request.fixed.contains(pml);
  if (!is_fixed && !site.variables.is_set_in_shell(pml)) {
    return {};
  }

  const Selection selection(site.variables.value_in(site.request.fixed, pml));
  const auto dropped =
      std::erase_if(paths, [&](const Config& path) { return path.contains(pml) && !selection.allows(path.at(pml)); });
  if (dropped == 0) {
    return {};
  }

  return {{"other PMLs (the transport stage)", is_fixed ? "--mca fixes the PML" : pml + " is set in this shell"}};
}

}  // namespace

Dimension path_choices(const StageContext& context, const MpiPath& usual, NotChecked& left_out) {
  const Site& site = context.site;
  const auto settings = site.variables.own_settings(context.base);
  Dimension paths = site.mpi.network_paths({site.nodes, usual, settings ? &*settings : nullptr});
  std::erase(paths, Config());
  append(left_out, keep_the_shells_choice(site, paths));
  return paths;
}

std::vector<Dimension> own_transport_choices(const StageContext& context, const SearchSpace& space,
                                             bool between_nodes) {
  const Site& site = context.site;
  std::vector<Dimension> dimensions;
  for (const Tunable& tunable : space.tunables_for(between_nodes ? "tcp" : "shm")) {
    Dimension choices = tunable.values_from == "single copy"
                            ? site.mpi.single_copy_choices(site.nodes[0], site.variables)
                            : space.choices_of(tunable, context.base, site.request.fixed);
    std::erase_if(choices, [&](const Config& choice) { return site.request.fixed.contains(choice.begin()->first); });
    dimensions.push_back(std::move(choices));
  }

  return dimensions;
}

UcxChoices::UcxChoices(const StageContext& context, bool between_nodes, MpiPath path)
    : context_(context),
      site_(context.site),
      between_nodes_(between_nodes),
      path_(std::move(path)),
      space_({"ucx"}, site_.variables) {}

std::size_t UcxChoices::rails() const {
  const std::size_t adapters = ucx_adapters(site_.nodes[0]).size();
  const std::size_t named = split(site_.variables.value_in(context_.base, "UCX_NET_DEVICES")).size();
  const bool takes_all = site_.variables.value_in(context_.base, "UCX_NET_DEVICES") == "all";
  if (!takes_all) {
    return named;
  }

  return path_.provider == "verbs" ? adapters : common_networks(site_.nodes).size();
}

std::vector<Tunable> UcxChoices::tunables_on(const MpiPath& path, bool between_nodes) const {
  std::vector<Tunable> tunables = space_.tunables_for(between_nodes ? "ucx-net" : "ucx-shm");
  std::erase_if(tunables, [&](const Tunable& tunable) {
    const bool is_in_use =
        std::any_of(tunable.transports.begin(), tunable.transports.end(),
                    [&](const std::string& transport) { return has(path.ucx_transports, transport); });
    return (!tunable.transports.empty() && !is_in_use) || (tunable.needs_rails && rails() < 2);
  });
  return tunables;
}

Config UcxChoices::scoped(Config choice) const {
  for (auto& [variable, value] : choice) {
    value = scoped_ucx_value(*site_.variables.parameter_of(variable), site_.variables.value_in(context_.base, variable),
                             value, between_nodes_);
  }

  return choice;
}

Dimension UcxChoices::choices_of(const Tunable& tunable) const {
  Dimension choices = space_.choices_of(tunable, context_.base, site_.request.fixed);
  for (Config& choice : choices) {
    choice = scoped(choice);
  }

  return choices;
}

std::vector<Config> UcxChoices::variants_in(const std::vector<Tunable>& tunables) const {
  std::vector<Config> variants = {Config()};
  for (const Tunable& tunable : tunables) {
    if (tunable.with_threshold) {
      append(variants, choices_of(tunable));
    }
  }

  return variants;
}

}  // namespace ompitool
