// A whole run, from the request to the profile.
#include "libcore/launch/host_list.hpp"
#include "profiles/select/node.hpp"
#include "profiles/tune/setup.hpp"
#include "profiles/tune/tune.hpp"
#include "profiles/tune/validation.hpp"

namespace ompitool {
namespace {

/// A profile that chooses a path must fit only the nodes that have it.
void record_reliance(Profile& profile, const Config& settings, const MpiPath& path, const Snapshot& node) {
  if (const std::string subnets = value_or(settings, "OMPI_MCA_btl_tcp_if_include"); !subnets.empty()) {
    profile.match["subnet"] = split(subnets);
  }

  profile.provider = path.provider.empty() ? path.btl + path.mtl : core_provider(path.provider);
  if (!is_word(profile.provider)) {
    profile.provider.clear();
  }

  for (const auto& adapter : node.adapters) {
    if (!path.uses_kernel_tcp() && adapter.active()) {
      add_unique(profile.match["fabric"], name_of(adapter.fabric));
    }
  }
}

std::string description_of(const Tuning& tuning, bool has_gain) {
  const auto any_stage = [&](const auto& holds) {
    return std::any_of(tuning.stages.begin(), tuning.stages.end(), holds);
  };
  std::string description = "Made by ompitool tune.";
  if (!has_gain) {
    description = any_stage([](const StageResult& stage) { return !stage.report.variables.empty(); })
                      ? "No setting that was tried beat the defaults."
                      : "Nothing was measured.";
  }

  if (any_stage([](const StageResult& stage) { return stage.is_cut_short; })) {
    description += " The budget ended the search early.";
  }

  return description;
}

Profile profile_of(const Tuning& tuning, const Setup& setup) {
  const Site& site = setup.site();
  Profile profile{.name = site.request.output.stem(), .tested = setup.tested_on(), .match = match_of(site.nodes[0])};
  profile.add(tuning.best);
  for (const StageResult& stage : tuning.stages) {
    append(profile.collectives, stage.rules);
    if (stage.new_path) {
      record_reliance(profile, tuning.best, *stage.new_path, site.nodes[0]);
    }

    for (auto [name, evidence] : stage.evidence) {
      if (profile.evidence.contains(name)) {
        evidence.earlier_step = profile.evidence[name].measured;
      }

      profile.evidence[name] = evidence;
    }
  }

  profile.description = description_of(tuning, !profile.evidence.empty());
  return profile;
}

/// Says how to go on after a run that could not.
[[noreturn]] void fail_resumably(const Error& error, const Strings& hosts) {
  const bool may_have_lost_node = error.status() == Status::unavailable && hosts.size() > 1;
  const std::string hint = may_have_lost_node ? fmt::format("to find a lost node: ompitool probe --hosts {}\n",
                                                            shell_quote(compress_hosts(hosts)))
                                              : "";
  throw Error(error.status(),
              fmt::format("{}\n{}the measurements so far are kept; continue with --resume", error.what(), hint));
}

}  // namespace

TuneResult run_tune(const TuneRequest& request, const Progress& progress) {
  const double started = now_seconds();
  const MpiInstallation mpi = require_mpi(request.fleet.mpi);
  LiveVariables variables(mpi);
  validate_request(request, mpi, variables);
  const double spent_on_input = now_seconds() - started;

  Setup setup(request, mpi, variables, progress);
  Tuning tuning;
  try {
    tuning = run_stages(setup.site(), setup.runner(), setup.seconds() - spent_on_input, progress);
  } catch (const Error& error) {
    if (error.status() == Status::bad_input) {
      throw;
    }

    fail_resumably(error, request.hosts());
  }

  const Profile profile = profile_of(tuning, setup);
  if (!profile.collectives.empty()) {
    write_rules_files(fs::path(request.output).replace_extension(".rules"), profile.collectives);
  }

  TuneResult result = setup.result_for(tuning, profile);
  result.profile = request.output;
  result.backup = replace_keeping_backup(request.output, format_profile(profile));
  if (!result.resumable) {
    setup.journal().discard();
  }

  return result;
}

}  // namespace ompitool
