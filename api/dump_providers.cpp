#include "api/arguments.hpp"
#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/fabric/libfabric.hpp"
#include "libcore/host/collectors.hpp"
#include "libcore/params/configuration.hpp"
#include "libcore/params/installed.hpp"
#include "transports/verification.hpp"

namespace ompitool {
namespace {

Finding explain_name(const std::string& name, const std::string& origin, const Strings& built,
                     const std::vector<Provider>& present) {
  Strings usable;
  for (const auto& provider : present) add_unique(usable, provider.name);
  const std::string choices = "usable here: " + join(usable);
  const std::string full = has(upstream_providers, "ofi_" + name) ? "ofi_" + name : name;
  if (!has(built, full) && !has(upstream_providers, full))
    return {"provider.unknown", Severity::error,
            fmt::format("{} names '{}', which is no provider{}", origin, printable(name),
                        suggestion(name, upstream_providers)),
            choices,
            nearest(name, upstream_providers) ? "write " + *nearest(name, upstream_providers)
                                              : "choose one that is usable here"};
  if (!has(built, full))
    return {"provider.not-built", Severity::error, fmt::format("this libfabric was built without {}", name),
            "built: " + join(built), "install a libfabric configured with --enable-" + name};
  if (full.starts_with("ofi_"))
    return {"provider.filter-conflict", Severity::error,
            fmt::format("{} is a utility layer, and needs a core provider beneath it", name), choices,
            fmt::format("name both, as in 'tcp;{}'", full)};
  return {"provider.no-hardware", Severity::error, fmt::format("{} is built in, but finds no usable device", name),
          choices, "see what the node has, and what is wrong with it: ompitool probe"};
}

/// libfabric answers -61 whatever the cause. This runs with FI_PROVIDER unset, and takes the causes one at a time.
Finding explain_no_match(const Libfabric& fabric, const ProviderQuery& query,
                         const std::optional<std::string>& filter) {
  const auto present = find_providers(fabric, {});
  const auto offered = [&](const std::string& name) {
    return std::any_of(present.begin(), present.end(), [&](const Provider& provider) {
      return has(split(provider.name, ";"), name) && !name.starts_with("ofi_");
    });
  };
  const Strings parts = split(lower(query.name), ";");
  if (!parts.empty() && !offered(parts[0]) && find_providers(fabric, {query.name}).empty())
    return explain_name(parts[0], "-p", built_providers(fabric), present);
  if (parts.size() > 1 && find_providers(fabric, {query.name}).empty()) {
    Finding finding = explain_name(parts[1], "-p", built_providers(fabric), present);
    if (finding.id != "provider.filter-conflict") return finding;
    finding.message = fmt::format("{} cannot run over {}", parts[1], parts[0]);
    finding.fix = fmt::format("name {} alone, or choose one that is usable here", parts[0]);
    return finding;
  }
  if (filter && !find_providers(fabric, query).empty()) {
    const Strings names = split(lower(*filter), ",;");
    if (!filter->starts_with('^') && !names.empty() && std::none_of(names.begin(), names.end(), offered))
      return explain_name(names[0], "FI_PROVIDER", built_providers(fabric), present);
    return {"provider.filter-conflict", Severity::error,
            filter->empty() ? "FI_PROVIDER is set but empty, which hides every provider"
                            : "FI_PROVIDER hides the providers that would match",
            "FI_PROVIDER=" + printable(*filter), "unset FI_PROVIDER"};
  }
  const Strings blocking = blocking_hints(fabric, query);
  const std::string who = query.name.empty() ? "every provider" : query.name;

  return {"provider.lacks-capability", Severity::error, fmt::format("{} lacks {}", who, join(blocking, " and ")),
          "it matches everything else that was asked for", "ask for less, or choose another provider"};
}

struct ProviderLists {
  std::string include, exclude;
};

/// Removes what Open MPI's lists drop, and says how to admit each.
Findings apply_lists(Json& providers, const ProviderLists& lists) {
  Json admitted = Json::array();
  Strings dropped;
  for (auto& provider : providers) {
    if (open_mpi_admits(provider["name"], lists.include, lists.exclude))
      admitted.push_back(std::move(provider));
    else
      add_unique(dropped, provider["name"]);
  }
  providers = std::move(admitted);
  Findings findings;
  for (const auto& name : dropped)
    findings.push_back(
        fixed_by({"provider.excluded", providers.empty() && findings.empty() ? Severity::error : Severity::info,
                  fmt::format("{} meets Open MPI's needs, but its {} list drops it", name,
                              lists.include.empty() ? "exclude" : "include"),
                  lists.include.empty() ? "mtl_ofi_provider_exclude = " + lists.exclude
                                        : "mtl_ofi_provider_include = " + lists.include,
                  ""},
                 {{"OMPI_MCA_mtl_ofi_provider_include", name}}));
  return findings;
}

Json run_dump_providers(const Arguments& arguments) {
  const double timeout = arguments.seconds("timeout", 15);
  ProviderQuery query{arguments.text("provider"), arguments.list("caps"), arguments.text("ep-type")};
  const std::string wanted_mpi = arguments.given("for") ? arguments.choice("for", {"openmpi", "mpich"}) : "";
  auto mpi = wanted_mpi.empty() && !arguments.given("mpi") ? std::nullopt : find_mpi(arguments.text("mpi"));
  if (mpi && !wanted_mpi.empty() && mpi->kind != wanted_mpi) {
    if (arguments.given("mpi"))
      throw bad_input("--mpi names {}, which is not what --for asks for", mpi_title(mpi->kind, mpi->version));
    mpi.reset();
  }
  query.mpi = wanted_mpi != "openmpi" ? wanted_mpi : mpi ? series_of(mpi->version) : "5.0";
  validate(query);
  const std::string library = mpi ? libfabric_of(*mpi, true, timeout) : "";
  Json report = run_isolated("libfabric (to find the provider at fault: FI_LOG_LEVEL=debug fi_info)", timeout, [&] {
    const Libfabric& fabric = Libfabric::load(library);
    return Json{{"conditions", {{"libfabric", fabric.version()}, {"library", fabric.path()}, {"for", wanted_mpi}}},
                {"providers", describe_providers(fabric, query, arguments.flag("verbose"))}};
  });
  Json& providers = report["providers"];
  Findings findings;
  if (providers.empty()) {
    findings.push_back(run_isolated("libfabric", timeout, [&] {
      const auto filter =
          std::getenv("FI_PROVIDER") != nullptr ? std::optional(environment_value("FI_PROVIDER")) : std::nullopt;
      unsetenv("FI_PROVIDER");
      return Json(explain_no_match(Libfabric::load(library), query, filter));
    }));
  } else if (wanted_mpi == "openmpi") {
    Registries registries(mpi, timeout, mpi ? "" : query.mpi);
    const Configuration configuration = Configuration::live(registries.get("ompi"), current_environment());
    findings = apply_lists(providers, {configuration.value_of("opal_common_ofi_provider_include"),
                                       configuration.value_of("opal_common_ofi_provider_exclude")});
  }
  for (std::size_t index = 0; !wanted_mpi.empty() && index < providers.size(); ++index)
    providers[index]["rank"] = index + 1;
  if (arguments.flag("verify")) append(findings, verify_providers(providers, timeout, arguments.progress(), library));
  report["findings"] = findings;
  return report;
}

}  // namespace

Report dump_providers(const Options& options) {
  return Arguments::perform(options, "dump-providers", "provider caps ep-type for verify verbose", run_dump_providers);
}

}  // namespace ompitool
