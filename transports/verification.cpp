#include "transports/verification.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"
#include "libcore/fabric/libfabric.hpp"

namespace ompitool {
namespace {

Sweep short_checked_sweep(double timeout) {
  return {.sizes = {8, 128 * KiB}, .iterations = 2, .seconds = 1e-6, .verify = true, .timeout = timeout};
}

void require_intact(const Measurement& measurement) {
  for (const auto& result : measurement.results)
    if (result.wrong_byte)
      throw unavailable("byte {} of a {} message arrived wrong", *result.wrong_byte, format_size(result.bytes));
}

/// Why the transfer failed; nothing if it worked.
std::string try_provider(const Provider& provider, const std::string& library, double timeout) {
  // Software providers are proved over loopback, so nothing touches a real network.
  const LinkRequest link{.transport = "ofi",
                         .provider = provider.name,
                         .device = is_software_provider(provider.name) ? "" : provider.domain,
                         .endpoint = provider.type == "FI_EP_RDM" ? "rdm" : "msg",
                         .polite = true,
                         .tunables = resolve_tunables(),
                         .libfabric = library};
  try {
    measure_links({link}, short_checked_sweep(timeout), {}, Progress(), require_intact);
    return "";
  } catch (const Error& error) {
    rethrow_if_interrupted(error);
    return error.what();
  }
}

Finding provider_failure(const Provider& provider, const std::string& reason) {
  Finding finding{
      "provider.broken", Severity::error,
      fmt::format("{} ({}) is listed on {}, but cannot carry data", provider.name, provider.type, provider.domain),
      reason, fmt::format("keep MPI off it: export FI_PROVIDER=^{}", split(provider.name, ";").back())};
  if (provider.name == "efa")
    finding.fix = "give the instances a security group that allows all traffic to and from itself";
  if (provider.name != "verbs;ofi_rxm" || !mentions(reason, "fi_enable")) return finding;
  finding.fix = "the device's completion queues are too short for the default universe";
  return fixed_by(finding, {{"FI_UNIVERSE_SIZE", "16"}});
}

/// Settings that keep two ranks of one node off shared memory, so that they take the path between nodes.
std::optional<StringMap> without_shared_memory(const Snapshot& node, const Verdict& verdict) {
  const MpiPath& between = verdict.between_nodes;
  if (!between.works || between.summary() == verdict.within_node.summary()) return std::nullopt;
  StringMap settings;
  if (between.pml == "ucx" || between.mtl == "ucx") {
    if (node.environment.contains("UCX_TLS")) return std::nullopt;
    settings["UCX_TLS"] = "^sm";
  }
  if (!node.has_open_mpi()) settings["MPIR_CVAR_NOLOCAL"] = "1";
  if (between.pml != "ob1") return settings;
  const std::string list = node.parameter("btl");
  Strings names = split(without_prefix(list, "^"));
  std::erase_if(names, [](const std::string& name) { return name == "vader" || name == "sm"; });
  const bool excludes = list.empty() || list.starts_with('^');
  if (excludes) append(names, {"vader", "smcuda"});
  return StringMap{{"OMPI_MCA_btl", (excludes ? "^" : "") + join(names, ",")}};
}

}  // namespace

Findings verify_providers(Json& providers, double timeout, const Progress& progress, const std::string& library) {
  Findings findings;
  StringMap reasons;
  for (auto& entry : providers) {
    const auto provider = entry.get<Provider>();
    entry["verified"] = "skipped";
    if (provider.type != "FI_EP_RDM" && provider.type != "FI_EP_MSG") continue;
    const std::string key =
        provider.name + provider.type + (is_software_provider(provider.name) ? "" : provider.domain);
    const auto [outcome, is_new] = reasons.try_emplace(key);
    if (is_new) {
      progress.step(fmt::format("verifying {} {}", provider.name, provider.type));
      outcome->second = try_provider(provider, library, timeout);
      if (!outcome->second.empty()) findings.push_back(provider_failure(provider, outcome->second));
    }
    entry["verified"] = outcome->second.empty() ? "ok" : "failed";
    entry["verified_on"] =
        is_software_provider(provider.name) && provider.domain != provider.name ? "lo" : provider.domain;
  }
  return findings;
}

Findings verify_mpi(const Worker& worker, const Snapshot& node, double timeout, Json& observed) {
  Findings findings;
  const auto verdict = predict(node);
  const auto trial = [&](const char* scope, const StringMap& settings, const MpiPath* predicted) {
    const std::string where = replace_all(scope, "_", " ");
    try {
      const Measurement measurement =
          measure_mpi(worker, {.settings = settings, .timeout = timeout}, short_checked_sweep(timeout), Progress());
      require_intact(measurement);
      const auto path = measurement.conditions.at("mpi").get<MpiPath>();
      // MPICH logs nothing about its shared memory, and not every UCX logs its transports.
      const bool is_logged =
          predicted != nullptr && predicted->btl != "shm" && (predicted->provider.empty() || !path.provider.empty());
      observed[scope] = {{"works", true}, {"summary", is_logged ? path.summary() : "works, and does not log its path"}};
      if (is_logged && predicted->summary() != path.summary())
        findings.push_back({"verify.mismatch", Severity::warning,
                            fmt::format("a real job took another path ({}) than predicted", where),
                            fmt::format("predicted: {}; observed: {}", predicted->summary(), path.summary()),
                            "trust the job; a snapshot (probe --save) makes a good bug report"});
    } catch (const Error& error) {
      rethrow_if_interrupted(error);
      observed[scope] = {{"works", false}, {"summary", "fails"}};
      findings.push_back({"verify.job-failed", Severity::error, fmt::format("a real two-rank job failed ({})", where),
                          error.what(), "correct the other findings first; then see: ompitool pingpong -t mpi"});
    }
  };
  trial("within_node", {}, verdict ? &verdict->within_node : nullptr);
  if (const auto settings = verdict ? without_shared_memory(node, *verdict) : std::nullopt)
    trial("between_nodes", *settings, &verdict->between_nodes);
  return findings;
}

}  // namespace ompitool
