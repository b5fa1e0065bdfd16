// A whole run: the stages in turn under one budget, and the check of an existing profile.
#include <cmath>

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"
#include "libcore/params/values.hpp"
#include "profiles/export/export.hpp"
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

std::vector<Stage> stages_for(const TuneRequest& request) {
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
    if (!request.parameters.empty()) names = {"param"};
  }
  std::vector<Stage> stages = all_stages;
  std::erase_if(stages, [&](const Stage& stage) { return !has(names, stage.name); });
  return stages;
}

Json report_of(const Tuner& tuner) {
  Json settings = Json::object(), rules = Json::array();
  for (const Settings* list : {&tuner.profile.mca, &tuner.profile.env})
    for (const auto& setting : *list) settings[setting.name] = setting.value;
  for (const auto& rule : tuner.profile.collectives) rules.push_back(rule_to_json(rule));
  return {{"conditions",
           {{"mpi", tuner.profile.tested},
            {"seconds", std::round(tuner.journal->clock() * 10) / 10},
            {"launches", tuner.launches},
            {"resumed_measurements", tuner.journal->replayed()}}},
          {"settings", settings},
          {"needs_environment", !tuner.profile.env.empty()},
          {"collectives", rules},
          {"evidence", tuner.profile.evidence.is_null() ? Json::object() : tuner.profile.evidence},
          {"stages", tuner.stages},
          {"findings", tuner.findings}};
}

void check_with(Tuner& tuner, const Bench& bench, const Config& base, const Config& config, double until) {
  Search search(tuner.hooks_for(bench, base), until, tuner.journal->seed());
  tuner.progress("measuring the profile against the defaults: " + bench.name);
  const Comparison comparison = search.confirm(base, config, {}, 0.02, Search::Patience::to_the_end)[0];
  static const std::map<Ruling, std::string> outcomes = {{Ruling::better, "improved"},
                                                         {Ruling::no_gain, "no gain"},
                                                         {Ruling::harmful, "harmful"},
                                                         {Ruling::failed, "failed"},
                                                         {Ruling::undecided, "out of time"}};
  const Json rows = comparison_rows(bench.metrics, comparison, tuner.request.higher_is_better);
  tuner.stages.push_back({{"name", bench.name},
                          {"outcome", outcomes.at(comparison.outcome)},
                          {"settings", Json::object()},
                          {"launches", search.launches()},
                          {"pairs", comparison.pairs},
                          {"results", rows},
                          {"rejected", Json::array()}});
  tuner.launches += search.launches();
  const std::string fix = "tune again: ompitool tune -o NEW.yaml";
  if (comparison.outcome == Ruling::failed)
    tuner.findings.push_back(
        {"tune.profile-fails", Severity::error, "the profile no longer works", search.rejected().begin()->second, fix});
  if (comparison.outcome == Ruling::harmful) {
    const Json& worst =
        *std::min_element(rows.begin(), rows.end(), [](const Json& a, const Json& b) { return a["gain"] < b["gain"]; });
    tuner.findings.push_back({"tune.profile-harms", Severity::error, "the profile does harm",
                              fmt::format("{} at {} is {:.2f}x slower", text_of(worst, "metric"),
                                          format_size(worst["bytes"]), 1 / worst["gain"].get<double>()),
                              fix});
  }
  if (comparison.outcome != Ruling::failed && comparison.pairs < 8)
    throw unavailable("the budget allowed only {} pairs of launches, and a verdict needs 8; raise --budget",
                      comparison.pairs);
}

}  // namespace

Json run_tune(const TuneRequest& request, const Progress& progress) {
  const std::vector<Stage> stages = stages_for(request);
  Tuner tuner(request, progress);
  user_dimensions(tuner);
  if (!request.command.empty()) command_bench(tuner, "");
  tuner.start();
  try {
    double weights = 0;
    for (const auto& stage : stages) weights += stage.weight;
    for (const auto& stage : stages) {
      const double now = tuner.journal->clock(), left = tuner.deadline() - now;
      if (&stage != &stages.front() && left < std::min(8.0, 0.2 * request.budget))
        tuner.skip(stage.name, "the budget was spent on the stages before it", "raise --budget, or run it with --only");
      else
        stage.run(tuner, now + left * stage.weight / weights);
      weights -= stage.weight;
    }
  } catch (const Error& error) {
    if (error.status() == Status::bad_input) throw;
    throw Error(error.status(),
                fmt::format("{}\nthe measurements so far are kept; continue with --resume", error.what()));
  }
  tuner.profile.add(tuner.best);
  tuner.profile.description =
      tuner.profile.evidence.empty() ? "No setting was found to beat the defaults." : "Made by ompitool tune.";
  if (!tuner.profile.collectives.empty())
    write_rules_file(fs::path(request.output).replace_extension(".rules"), tuner.profile.collectives);
  const std::string backup = replace_keeping_backup(request.output, format_profile(tuner.profile));
  tuner.journal->discard();
  Json report = report_of(tuner);
  report["profile"] = request.output;
  report["backup"] = backup;
  return report;
}

Json check_profile(const Profile& written, const TuneRequest& request, const Progress& progress) {
  Tuner tuner(request, progress);
  tuner.start();
  Profile plain = written;
  plain.collectives.clear();
  plain = prepare_for(plain, {"sh", tuner.mpi.is_open_mpi() ? series_of(tuner.mpi.version) : ""}, tuner.findings);
  Config config = request.fixed;
  for (const auto& setting : plain.env) config[setting.name] = setting.value;
  for (const auto& setting : plain.mca) {
    const std::string variable = "OMPI_MCA_" + setting.name;
    config[variable] = setting.value;
    // A profile that is already installed must not be its own baseline.
    if (const Parameter* parameter = tuner.parameter_of(variable);
        parameter != nullptr && read_value(*parameter, setting.value).value == tuner.starting_value(variable))
      tuner.resets[variable] = parameter->default_value;
  }
  tuner.profile.add(config);
  tuner.profile.collectives = written.collectives;
  const auto [with_all, rules_file] = with_rules(config, written.collectives);
  const Strings& hosts = tuner.hosts();
  std::vector<Bench> benches;
  if (!request.command.empty()) {
    benches.push_back(command_bench(tuner, "command"));
  } else if (!config.empty()) {
    benches.push_back(point_to_point_bench(tuner, "one node", hosts.empty() ? Strings() : Strings{hosts[0]}, false));
    if (hosts.size() > 1) benches.push_back(point_to_point_bench(tuner, "two hosts", {hosts[0], hosts[1]}, true));
  }
  std::map<std::uint64_t, std::vector<Metric>> by_ranks;
  for (const auto& rule : written.collectives)
    by_ranks[std::max<std::uint64_t>(rule.min_ranks, 2)].push_back(
        {rule.collective, std::max(rule.min_bytes, std::min<std::uint64_t>(rule.max_bytes / 2 + 1, 256 * KiB))});
  for (const auto& [ranks, metrics] : by_ranks)
    if (request.command.empty() &&
        tuner.inspect("coll", tuner.shape(hosts, static_cast<int>(ranks), request.fixed, 60)))
      benches.push_back(collective_bench(tuner, static_cast<int>(ranks), metrics));
  for (std::size_t index = 0; index < benches.size(); ++index) {
    const double now = tuner.journal->clock();
    check_with(tuner, benches[index], request.fixed, written.collectives.empty() ? config : with_all,
               now + (tuner.deadline() - now) / static_cast<double>(benches.size() - index));
  }
  Json report = report_of(tuner);
  report["checked"] = written.path;
  return report;
}

}  // namespace ompitool
