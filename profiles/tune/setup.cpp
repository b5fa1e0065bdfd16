#include "profiles/tune/setup.hpp"

#include <fmt/ranges.h>

#include <cmath>

#include "libcore/capture/capture.hpp"
#include "libcore/launch/host_list.hpp"
#include "transports/cluster/snapshots.hpp"

namespace ompitool {
namespace {

/// The options that decide what a measurement means, as the user can type them again.
std::string signature_of(const TuneRequest& request, const MpiInstallation& mpi) {
  Strings words = {"--mpi", mpi.mpirun};
  const auto add = [&](const char* option, const std::string& value) {
    if (!value.empty()) {
      append(words, {option, shell_quote(value)});
    }
  };
  add("--hosts", compress_hosts(request.fleet.hosts));
  add("--only", join(request.stages, ","));
  add("--np", fmt::format("{}", fmt::join(request.ranks, ",")));
  add("--sizes", fmt::format("{}", fmt::join(request.sizes, ",")));
  for (const auto& parameter : request.parameters) {
    add("--param", parameter);
  }

  for (const auto& [variable, value] : request.fixed) {
    append(words, {"--mca", std::string(without_prefix(variable, "OMPI_MCA_")), shell_quote(value)});
  }

  add("--metric", request.metric);
  if (request.higher_is_better) {
    words.emplace_back("--higher-is-better");
  }
  if (!request.command.empty()) {
    words.emplace_back("--");
  }

  for (const auto& word : request.command) {
    words.push_back(shell_quote(word));
  }

  return fmt::format("{}{}", request.fleet.hosts.empty() ? "on " + host_name() + ": " : "", join(words, " "));
}

std::vector<Snapshot> look_at_nodes(const TuneRequest& request) {
  constexpr std::size_t most_nodes = 16;
  if (request.hosts().empty()) {
    return {capture({.mpi = request.fleet.mpi})};
  }

  FleetOptions options = request.fleet;
  options.hosts.resize(std::min(options.hosts.size(), most_nodes));
  Fleet fleet(options);
  std::map<std::string, Snapshot> by_host;
  Findings problems = gather_snapshots(fleet, options.mpi, {}, options.timeout,
                                       [&](const Snapshot& node) { by_host[node.host] = node; });
  append(problems, fleet.lost_hosts());
  if (!problems.empty()) {
    throw unavailable("{}: {}; {}", compress_hosts(problems[0].hosts), problems[0].evidence, problems[0].fix);
  }

  std::vector<Snapshot> nodes;
  nodes.reserve(options.hosts.size());
  for (const auto& host : options.hosts) {
    nodes.push_back(by_host.at(host));
  }

  return nodes;
}

}  // namespace

Setup::Setup(const TuneRequest& request, const MpiInstallation& mpi, LiveVariables& variables, const Progress& progress)
    : worker_(request.command.empty() ? std::optional(Worker::prepare(mpi, request.worker)) : std::nullopt),
      seconds_(request.budget - (now_seconds() - started_)),
      journal_(request.output.empty() ? "" : request.output.string() + ".state", signature_of(request, mpi),
               request.resume, progress),
      runner_(request, mpi, worker_, variables, journal_),
      site_{request, *mpi.kind, journal_.remember("nodes", [&] { return look_at_nodes(request); }), variables} {
  if (!variables.resets().empty()) {
    progress.notice("measuring without the settings of an earlier export: " + join(keys_of(variables.resets())));
  }
}

std::string Setup::tested_on() const {
  const Snapshot& first = site_.nodes[0];
  const Strings& hosts = site_.request.hosts();
  return fmt::format("{} on {}, {}", site_.mpi.title_of(first.mpi ? first.mpi->version : ""),
                     hosts.empty() ? first.host : compress_hosts(hosts), utc_now().substr(0, 10));
}

TuneResult Setup::result_for(const Tuning& tuning, const Profile& profile) const {
  TuneResult result;
  result.conditions = {tested_on(), std::round(journal_.clock() * 10) / 10, 0, journal_.replayed()};
  for (const Settings* list : {&profile.mca, &profile.env}) {
    for (const auto& setting : *list) {
      result.settings.emplace_back(setting.name, setting.value);
    }
  }

  result.needs_environment = !profile.env.empty();
  for (const auto& rule : profile.collectives) {
    result.collectives.push_back(written_form(rule));
  }

  result.evidence = profile.evidence;

  for (const StageResult& stage : tuning.stages) {
    result.stages.push_back(stage.report);
    result.conditions.launches += stage.report.launches;
    result.resumable = result.resumable || stage.is_cut_short;
    append(result.findings, stage.findings);
    for (const auto& item : stage.not_checked) {
      add_unique(result.not_checked, item);
    }
  }

  append(result.not_checked, tuning.not_checked);
  return result;
}

}  // namespace ompitool
