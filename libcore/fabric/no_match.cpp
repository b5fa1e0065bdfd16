// Why libfabric offers no provider for a query.
#include "libcore/base/helper.hpp"
#include "libcore/fabric/inquiry.hpp"
#include "libcore/fabric/libfabric.hpp"

namespace ompitool {
namespace {

Finding explain_name(const std::string& name, const std::string& origin, const Strings& built,
                     const std::vector<Provider>& present) {
  Strings usable;
  for (const auto& provider : present) {
    add_unique(usable, provider.name);
  }

  const std::string choices = "usable here: " + join(usable);
  const std::string full = has(upstream_providers, "ofi_" + name) ? "ofi_" + name : name;
  if (!has(built, full) && !has(upstream_providers, full)) {
    return {"provider.unknown", Severity::error,
            fmt::format("{} names '{}', which is no provider{}", origin, printable(name),
                        suggestion(name, upstream_providers)),
            choices,
            nearest(name, upstream_providers) ? "write " + *nearest(name, upstream_providers)
                                              : "choose one that is usable here"};
  }

  if (!has(built, full)) {
    return {"provider.not-built", Severity::error, fmt::format("this libfabric was built without {}", name),
            "built: " + join(built), "install a libfabric configured with --enable-" + name};
  }

  if (full.starts_with("ofi_")) {
    return {"provider.filter-conflict", Severity::error,
            fmt::format("{} is a utility layer, and needs a core provider beneath it", name), choices,
            fmt::format("name both, as in 'tcp;{}'", full)};
  }

  return {"provider.no-hardware", Severity::error, fmt::format("{} is built in, but finds no usable device", name),
          choices, "see what the node has, and what is wrong with it: ompitool probe"};
}

/// `filter` is what FI_PROVIDER was before it was unset.
Finding explain_no_match(const Libfabric& fabric, const ProviderQuery& query,
                         const std::optional<std::string>& filter) {
  const auto present = find_providers(fabric, {});
  const auto offered = [&](const std::string& name) {
    return std::any_of(present.begin(), present.end(), [&](const Provider& provider) {
      return has(split(provider.name, ";"), name) && !name.starts_with("ofi_");
    });
  };
  const Strings parts = split(lower(query.name), ";");
  if (!parts.empty() && !offered(parts[0]) && find_providers(fabric, {query.name}).empty()) {
    return explain_name(parts[0], "-p", built_providers(fabric), present);
  }

  if (parts.size() > 1 && find_providers(fabric, {query.name}).empty()) {
    Finding finding = explain_name(parts[1], "-p", built_providers(fabric), present);
    if (finding.id != "provider.filter-conflict") {
      return finding;
    }

    finding.message = fmt::format("{} cannot run over {}", parts[1], parts[0]);
    finding.fix = fmt::format("name {} alone, or choose one that is usable here", parts[0]);
    return finding;
  }

  if (filter && !find_providers(fabric, query).empty()) {
    const Strings names = split(lower(*filter), ",;");
    if (!filter->starts_with('^') && !names.empty() && std::none_of(names.begin(), names.end(), offered)) {
      return explain_name(names[0], "FI_PROVIDER", built_providers(fabric), present);
    }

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

Finding explain_without_filter(const FabricInquiry& inquiry) {
  const auto filter =
      std::getenv("FI_PROVIDER") != nullptr ? std::optional(environment_value("FI_PROVIDER")) : std::nullopt;
  unsetenv("FI_PROVIDER");
  return explain_no_match(Libfabric::load(inquiry.library), inquiry.query, filter);
}

const HelperTask explanation_task("explain-providers", explain_without_filter);

}  // namespace

Finding explain_no_provider(const FabricInquiry& inquiry, double timeout) {
  return explanation_task.run(inquiry, "libfabric", timeout);
}

}  // namespace ompitool
