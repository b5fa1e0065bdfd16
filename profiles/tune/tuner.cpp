#include "profiles/tune/tuner.hpp"

#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/capture/capture.hpp"
#include "libcore/launch/host_list.hpp"
#include "libcore/params/configuration.hpp"
#include "libcore/params/values.hpp"
#include "profiles/export/export.hpp"
#include "profiles/select/node.hpp"
#include "transports/cluster/reach.hpp"

namespace ompitool {
namespace {

Config undo_exports(const Registry& registry) {
  Config resets;
  for (const auto& [name, resolution] : Configuration::live(registry, current_environment()).resolve_all()) {
    if (!resolution.source || resolution.source->file.empty()) continue;
    const Setting& source = *resolution.source;
    if (const auto [first, last] = exported_block(try_read(source.file).value_or(""));
        source.line < first || source.line > last)
      continue;
    resets[registry.space.variable_for(source.name)] =
        resolution.shadows.empty() ? registry.find(name)->default_value : resolution.shadows.back().value;
  }
  return resets;
}

/// The options that decide what a measurement means, as the user can type them again.
std::string signature_of(const TuneRequest& request, const MpiInstallation& mpi) {
  Strings words = {"--mpi", mpi.mpirun};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) append(words, {option, shell_quote(value)});
  };
  add("--hosts", compress_hosts(request.fleet.hosts));
  add("--only", join(request.stages, ","));
  add("--np", fmt::format("{}", fmt::join(request.ranks, ",")));
  add("--sizes", fmt::format("{}", fmt::join(request.sizes, ",")));
  for (const auto& parameter : request.parameters) add("--param", parameter);
  for (const auto& [variable, value] : request.fixed)
    append(words, {"--mca", std::string(without_prefix(variable, "OMPI_MCA_")), shell_quote(value)});
  add("--metric", request.metric);
  if (request.higher_is_better) words.emplace_back("--higher-is-better");
  if (!request.command.empty()) words.emplace_back("--");
  for (const auto& word : request.command) words.push_back(shell_quote(word));
  return fmt::format("{}{}", request.fleet.hosts.empty() ? "on " + host_name() + ": " : "", join(words, " "));
}

Json look_at_nodes(const TuneRequest& request) {
  if (request.fleet.hosts.empty()) return Json::array({capture({.mpi = request.fleet.mpi})});
  FleetOptions options = request.fleet;
  options.hosts.resize(std::min<std::size_t>(options.hosts.size(), 16));
  Fleet fleet(options);
  std::map<std::string, Json> by_host;
  Findings problems = gather_snapshots(fleet, options.mpi, {}, options.timeout,
                                       [&](const Snapshot& node) { by_host[node.host] = node; });
  append(problems, fleet.lost_hosts());
  if (!problems.empty())
    throw unavailable("{}: {}; {}", compress_hosts(problems[0].hosts), problems[0].evidence, problems[0].fix);
  Json nodes = Json::array();
  for (const auto& host : options.hosts) nodes.push_back(by_host.at(host));
  return nodes;
}

}  // namespace

Tuner::Tuner(TuneRequest request_, Progress progress_)
    : request(std::move(request_)),
      progress(std::move(progress_)),
      mpi(require_mpi(request.fleet.mpi)),
      registries(mpi, 30),
      best(request.fixed) {}

void Tuner::start() {
  const double started = now_seconds();
  if (request.command.empty()) worker();
  if ((series_of(mpi) != nullptr)) resets = undo_exports(registries.get("ompi"));
  request.budget -= now_seconds() - started;
  journal.emplace(request.output.empty() ? "" : request.output.string() + ".state", signature_of(request, mpi),
                  request.resume, progress);
  nodes = journal->remember("nodes", [&] { return look_at_nodes(request); }).get<std::vector<Snapshot>>();
  profile.name = request.output.stem();
  profile.match = match_of(nodes[0]);
  profile.tested = fmt::format("{} on {}, {}", mpi.kind->title_of(nodes[0].mpi ? nodes[0].mpi->version : mpi.version),
                               hosts().empty() ? nodes[0].host : compress_hosts(hosts()), utc_now().substr(0, 10));
  if (!resets.empty()) progress.notice("measuring without the settings of an earlier export: " + join(keys_of(resets)));
}

const Worker& Tuner::worker() {
  if (!worker_) worker_ = Worker::prepare(mpi, request.worker);
  return *worker_;
}

JobShape Tuner::shape(const Strings& on_hosts, int ranks, const Config& config, double timeout) const {
  return {.ranks = ranks,
          .hosts = on_hosts,
          .settings = merged(resets, config),
          .use_srun = request.fleet.launcher == "srun",
          .timeout = timeout};
}

const Parameter* Tuner::parameter_of(const std::string& variable) {
  const Namespace* space = namespace_of_variable(variable);
  const Registry* registry = space != nullptr ? registries.try_get(space->name) : nullptr;
  return registry != nullptr ? registry->find(*space->parameter_for(variable)) : nullptr;
}

std::string Tuner::starting_value(const std::string& variable) {
  const Parameter* parameter = variable.starts_with("OMPI_MCA_") ? parameter_of(variable) : nullptr;
  if (parameter == nullptr) return environment_value(variable.c_str());
  return Configuration::live(registries.get("ompi"), merged(current_environment(), resets)).resolve(*parameter).value;
}

bool Tuner::starts_at(const std::string& variable, const std::string& value) {
  const Parameter* parameter = variable.starts_with("OMPI_MCA_") ? parameter_of(variable) : nullptr;
  return (parameter != nullptr ? read_value(*parameter, value).value : value) == starting_value(variable);
}

void Tuner::require_in_effect(Job& job, const Config& config, bool stands_in) {
  std::map<std::string, std::pair<const Parameter*, std::string>> wanted;
  for (const auto& [variable, value] : difference(config, best))
    if (const Parameter* parameter = variable.starts_with((series_of(mpi) != nullptr) ? "OMPI_MCA_" : "MPIR_CVAR_")
                                         ? parameter_of(variable)
                                         : nullptr)
      wanted[parameter->name] = {parameter, value};

  if (wanted.empty()) return;
  StringMap actual = job.variables(keys_of(wanted));
  for (const auto& [name, setting] : wanted) {
    const auto& [parameter, value] = setting;
    // MPI_T has no launcher parameters, and shows MPICH's named values as numbers.
    const bool is_visible = (series_of(mpi) != nullptr)
                                ? value_or(registries.get("ompi").projects, parameter->framework) != "orte"
                                : to_integer(value).has_value();
    if (!is_visible || (stands_in && !actual.contains(name))) continue;
    if (!actual.contains(name)) throw unavailable("{} does not exist in the running job", name);
    // The TCP BTL replaces subnets by the names of the interfaces on them, so only the files can tell.
    if (glob_matches("*_if_??clude", name) && has(value, '/'))
      actual[name] = Configuration::live(registries.get("ompi"), merged(current_environment(), config)).value_of(name);
    if (read_value(*parameter, actual.at(name)).value != read_value(*parameter, value).value)
      throw unavailable("MPI ignored {}={} and uses {}", name, value,
                        read_value(*parameter, actual.at(name)).value.value_or(actual.at(name)));
  }
}

Search::Hooks Tuner::hooks_for(const Bench& bench, const Config& base) {
  struct State {
    std::set<Config> seen;
    double slowest = 0;
  };
  const auto launch = [this, bench, base, state = std::make_shared<State>()](const Config& config) -> Trial {
    const double patience = request.command.empty() ? 60 : std::max(60.0, request.budget);
    const double derived = config == base || state->slowest == 0 ? patience : std::max(3.0, 4 * state->slowest);
    const double start = now_seconds();
    try {
      Trial trial =
          bench.run(config, state->seen.insert(config).second, request.timeout > 0 ? request.timeout : derived);
      if (config == base) state->slowest = std::max(state->slowest, now_seconds() - start);
      return trial;
    } catch (const Error& error) {
      if (error.status() != Status::unavailable) throw;
      if (config == base) throw unavailable("the run fails with {}: {}", describe(base), error.what());
      // A lost node is not the candidate's fault. This throws if the base fails too, and nothing is recorded.
      bench.run(base, false, request.timeout > 0 ? request.timeout : patience);
      return {.failure = std::string(trim(error.what()))};
    }
  };
  return {
      .measure =
          [this, launch, name = bench.name](const Config& config) {
            return journal->remember(name + ": " + describe(config), [&] { return Json(launch(config)); }).get<Trial>();
          },
      .clock = [this] { return journal->clock(); },
      .progress = Progress([this, name = bench.name](Importance importance, std::string_view text) {
        progress.say(importance, fmt::format("[{:3.0f} s] {}: {}", journal->clock(), name, text));
      })};
}

void Tuner::skip(const std::string& stage, const std::string& reason, const std::string& fix) {
  stages.push_back({stage, "skipped", reason});
  findings.push_back(
      {"tune.skipped", Severity::warning, fmt::format("the {} stage recommends nothing", stage), reason, fix});
}

void Tuner::note_out_of_time(const std::string& evidence, double seconds_needed) {
  is_cut_short = is_cut_short || stages.back().outcome != "improved";
  findings.push_back(
      {"tune.out-of-time", Severity::info,
       fmt::format("the {} stage could not try or confirm everything within the budget", stages.back().name), evidence,
       fmt::format("raise --budget by about {:.0f}s", 10 * std::ceil(seconds_needed / 10))});
}

bool Tuner::has_time_for(const std::string& stage) {
  if (stages.empty() || deadline() - journal->clock() >= std::min(8.0, 0.2 * request.budget)) return true;
  skip(stage, "the budget was spent on the stages before it", "raise --budget, or run it with --only");
  is_cut_short = true;
  return false;
}

std::vector<int> Tuner::rank_counts() const {
  if (!request.ranks.empty()) return {request.ranks.begin(), request.ranks.end()};
  if (hosts().size() > 1) return {static_cast<int>(hosts().size())};
  return {std::max(2, nodes[0].processors.value_or(Processors()).cores)};
}

std::optional<MpiPath> Tuner::inspect(const std::string& stage, const JobShape& job_shape) {
  const Json seen = journal->remember(fmt::format("{}: inspect {}", stage, job_shape.ranks), [&] {
    Job job(worker(), job_shape, true);
    job.time_messages({.sizes = {8}, .iterations = 1});
    const std::string crowded = job.crowded_host();
    return Json{{"crowded", crowded}, {"path", job.finish(true)}};
  });
  if (text_of(seen, "crowded").empty()) return seen.at("path").get<MpiPath>();
  skip(stage, fmt::format("{} has more ranks than cores, so its timings mean nothing", text_of(seen, "crowded")),
       "use fewer ranks (--np) or more hosts");
  return std::nullopt;
}

void Tuner::run_stage(const std::string& stage, const Bench& bench, const std::vector<Dimension>& dimensions,
                      double until, const std::function<void(Search::Hooks&)>& adjust) {
  Search::Hooks hooks = hooks_for(bench, best);
  if (adjust) adjust(hooks);
  Search search(std::move(hooks), deadline(), journal->seed());
  const Climb climb = search.climb(best, dimensions, until);
  for (const auto& step : climb.steps) {
    for (const auto& [variable, value] : step.change) {
      const std::string name(without_prefix(variable, "OMPI_MCA_"));
      Json evidence = {{"value", value}, {"default", starting_value(variable)}};
      // A second step on one parameter was measured against the first, not against the default.
      if (profile.evidence.contains(name)) evidence["earlier_step"] = profile.evidence[name];
      evidence.update(evidence_of(bench, bench.metrics, step.comparison));
      if (!request.metric.empty())
        evidence.update({{"metric", request.metric}, {"higher_is_better", request.higher_is_better}});
      if (step.change.size() > 1) evidence["measured_together"] = describe(step.change);
      evidence["memory_cost"] = memory_cost(*this, variable, value);
      profile.evidence[name] = evidence;
    }
  }
  const bool none_ran = climb.steps.empty() && !climb.out_of_time && !climb.measured_any && !search.rejected().empty();
  stages.push_back({.name = stage,
                    .outcome = !climb.steps.empty() ? "improved"
                               : climb.out_of_time  ? "out of time"
                               : none_ran           ? "no candidate ran"
                                                    : "defaults",
                    .settings = difference(climb.best, best),
                    .launches = search.launches(),
                    .pairs = climb.overall.pairs,
                    .results = comparison_rows(bench.metrics, climb.overall, request.higher_is_better),
                    .rejected = rejections_of(search, best)});
  // A node may well have only one path that works.
  if (none_ran && stage != "transport")
    findings.push_back({"tune.skipped", Severity::warning,
                        fmt::format("the {} stage could measure no candidate", stage),
                        search.rejected().begin()->second, "see why each was skipped, above"});
  const double launch = search.cost_of(std::exchange(best, climb.best));
  if (!climb.out_of_time) return;
  std::size_t candidates = 0;
  for (const auto& dimension : dimensions) candidates += dimension.size();
  note_out_of_time(fmt::format("a launch takes {:.1f} s, and confirming one change takes at least 16", launch),
                   launch * (2 * static_cast<double>(candidates) + confirmation_launches));
}

}  // namespace ompitool
