// A whole run: the stages in turn under one budget.
#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/launch/host_list.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

struct Stage {
  std::string name;
  /// Its share of what is left when its turn comes.
  double weight;
  void (*run)(Tuner&, double until);
};

/// In the order of the likely gain: a wrong network costs 50x, an eager limit 3x, an algorithm 2x.
const std::vector<Stage> all_stages = {{"param", 1, tune_user_parameters},
                                       {"transport", 3, tune_transport},
                                       {"shm", 3, tune_shared_memory},
                                       {"tcp", 1.5, tune_tcp},
                                       {"coll", 4, tune_collectives}};

std::vector<Stage> stages_for(const TuneRequest& request, const MpiInstallation& mpi) {
  const bool has_network = request.fleet.hosts.size() > 1;
  Strings names = request.stages;
  for (const auto& name : names) {
    if ((name == "transport" || name == "tcp") && !has_network)
      throw bad_input("the {} stage needs two hosts or more; pass --hosts", name);
    if (name == "coll" && !request.command.empty())
      throw bad_input("the coll stage times collectives itself; with a command, use --param coll_tuned_...");
  }
  if (!names.empty() && !request.parameters.empty())
    throw bad_input("--param searches just those parameters; leave out --only");
  if (names.empty()) {
    names = has_network ? Strings{"transport", "shm", "tcp"} : Strings{"shm"};
    if ((has_network || !request.ranks.empty()) && request.command.empty()) names.emplace_back("coll");
    if (has_network && !(series_of(mpi) != nullptr)) names = {"transport"};
    if (!request.parameters.empty()) names = {"param"};
  }
  std::vector<Stage> stages = all_stages;
  std::erase_if(stages, [&](const Stage& stage) { return !has(names, stage.name); });
  return stages;
}

}  // namespace

Json run_tune(const TuneRequest& request, const Progress& progress) {
  Tuner tuner(request, progress);
  const std::vector<Stage> stages = stages_for(request, tuner.mpi);
  user_dimensions(tuner);
  if (!request.command.empty()) command_bench(tuner, "");
  tuner.start();
  try {
    double weights = 0;
    for (const auto& stage : stages) weights += stage.weight;
    for (const auto& stage : stages) {
      const double now = tuner.journal->clock();
      if (tuner.has_time_for(stage.name)) stage.run(tuner, now + (tuner.deadline() - now) * stage.weight / weights);
      weights -= stage.weight;
    }
  } catch (const Error& error) {
    if (error.status() == Status::bad_input) throw;
    const bool may_have_lost_node = error.status() == Status::unavailable && tuner.hosts().size() > 1;
    throw Error(error.status(),
                fmt::format("{}\n{}the measurements so far are kept; continue with --resume", error.what(),
                            may_have_lost_node ? fmt::format("to find a lost node: ompitool probe --hosts {}\n",
                                                             shell_quote(compress_hosts(tuner.hosts())))
                                               : ""));
  }
  tuner.profile.add(tuner.best);
  tuner.profile.description =
      tuner.profile.evidence.empty() ? "No setting was found to beat the defaults." : "Made by ompitool tune.";
  if (tuner.is_cut_short) tuner.profile.description += " The budget ended the search early.";
  if (!tuner.profile.collectives.empty())
    write_rules_files(fs::path(request.output).replace_extension(".rules"), tuner.profile.collectives);
  const std::string backup = replace_keeping_backup(request.output, format_profile(tuner.profile));
  if (!tuner.is_cut_short) tuner.journal->discard();
  Json report = tuner.report();
  report["profile"] = request.output;
  report["backup"] = backup;
  report["resumable"] = tuner.is_cut_short;
  return report;
}

}  // namespace ompitool
