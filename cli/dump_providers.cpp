#include <fmt/format.h>

#include "cli/render/terminal.hpp"
#include "cli/views.hpp"

namespace ompitool::cli {
namespace {

std::string main_capabilities(const Json& provider) {
  Strings names;
  for (const char* name : {"MSG", "TAGGED", "RMA", "ATOMIC", "COLLECTIVE", "HMEM"}) {
    if (has(provider.at("caps"), std::string("FI_") + name)) {
      names.push_back(lower(name));
    }
  }

  return join(names, ",");
}

std::string providers_text(const Json& report) {
  const Json& providers = report.at("providers");
  const bool verified = !providers.empty() && providers[0].contains("verified"),
             ranked = !providers.empty() && providers[0].contains("rank");
  std::vector<Strings> rows = {{ranked ? "rank" : "", "provider", "domain", "type", "version", "protocol", "caps",
                                "inject", verified ? "transfer" : "", "fabrics"}};
  std::string details;
  std::map<Strings, std::size_t> positions;

  // libfabric repeats an entry for each address and mode; those share a row.
  for (const auto& provider : providers) {
    details += text_of(provider, "attributes").empty() ? "" : "---\n" + text_of(provider, "attributes");
    Strings row = {"",
                   shown(provider, "name"),
                   shown(provider, "domain"),
                   lower(without_prefix(shown(provider, "type"), "FI_EP_")),
                   shown(provider, "version"),
                   lower(without_prefix(shown(provider, "protocol"), "FI_PROTO_")),
                   main_capabilities(provider),
                   shown(provider, "inject_size"),
                   shown(provider, "verified") +
                       (provider.value("verified_on", provider.at("domain")) != provider.at("domain") ? " on lo" : ""),
                   ""};
    const auto [position, is_new] = positions.emplace(row, rows.size());
    if (ranked) {
      row[0] = std::to_string(rows.size());
    }
    if (is_new) {
      rows.push_back(row);
    }

    Strings fabrics = split(rows[position->second].back(), " ");
    add_unique(fabrics, shown(provider, "fabric"));
    rows[position->second].back() = join(fabrics, " ");
  }

  const Json& conditions = report.at("conditions");
  return fmt::format("libfabric {} ({})\n", shown(conditions, "libfabric"), shown(conditions, "library")) +
         (providers.empty() ? "no provider matches\n" : table(rows, "rllllllrl")) + details + closing_text(report);
}

}  // namespace

View dump_providers_view() {
  return {providers_text, {"providers"}};
}

}  // namespace ompitool::cli
