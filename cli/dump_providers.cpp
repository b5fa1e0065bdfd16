#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/render/terminal.hpp"

namespace ompitool::cli {
namespace {

std::string main_capabilities(const Json& provider) {
  Strings names;
  for (const char* name : {"MSG", "TAGGED", "RMA", "ATOMIC", "COLLECTIVE", "HMEM"})
    if (has(provider.at("caps"), std::string("FI_") + name)) names.push_back(lower(name));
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
    if (ranked) row[0] = std::to_string(rows.size());
    if (is_new) rows.push_back(row);
    Strings fabrics = split(rows[position->second].back(), " ");
    add_unique(fabrics, shown(provider, "fabric"));
    rows[position->second].back() = join(fabrics, " ");
  }
  const Json& conditions = report.at("conditions");
  return fmt::format("libfabric {} ({})\n", shown(conditions, "libfabric"), shown(conditions, "library")) +
         (providers.empty() ? "no provider matches\n" : table(rows, "rllllllrl")) + details +
         findings_text(report.at("findings"));
}

}  // namespace

CommandSpec dump_providers_command() {
  return {"dump-providers",
          "List libfabric's providers, and say why one is missing",
          "FI_PROVIDER filters the list as it does for any program.",
          "",
          {{"provider,p", "PROVIDER", "Only this provider"},
           {"caps", "LIST", "Only those with these capabilities, such as tagged,rma"},
           {"ep-type", "rdm|msg|dgram", "Only this endpoint type"},
           {"for", "openmpi|mpich", "Apply that MPI's hints and lists, and rank what remains"},
           {"verify", "", "Prove each provider with a checked transfer"},
           {"verbose,v", "", "Show every attribute"}},
          {"ompitool dump-providers", "ompitool dump-providers --for openmpi --verify",
           "ompitool dump-providers -p verbs -v"},
          dump_providers,
          providers_text,
          {"providers"}};
}

}  // namespace ompitool::cli
