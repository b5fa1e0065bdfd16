// Lists MPICH's control variables.
#include "libcore/mpis/mpich/mpich.hpp"
#include "libcore/params/catalogue.hpp"
#include "libcore/params/registry_cache.hpp"

namespace ompitool {

Registry parse_mpivars(std::string_view output) {
  static const Strings verbosities = {"USER_BASIC",   "USER_DETAIL", "USER_ALL",     "TUNER_BASIC",
                                      "TUNER_DETAIL", "TUNER_ALL",   "MPIDEV_BASIC", "MPIDEV_DETAIL"};
  Registry registry;
  for (const auto& line : lines_of(output)) {
    if (line.ends_with("MPI Performance Variables")) {
      break;
    }

    const Strings fields = split(line, "\t");
    if (!line.starts_with("\tMPIR_CVAR_") || fields.size() < 5) {
      if (!registry.parameters.empty() && !line.empty()) {
        registry.parameters.back().help += "\n" + line;
      }

      continue;
    }

    const auto equals = fields[0].find('=');
    const bool has_value = equals != std::string::npos;
    const auto verbosity = std::find(verbosities.begin(), verbosities.end(), without_prefix(fields[4], "VERBOSITY_"));
    registry.parameters.push_back({.name = std::string(trim(fields[0].substr(0, equals))),
                                   .framework = lower(between(fields[0], "MPIR_CVAR_", "_ =")),
                                   .type = fields[3] == "MPI_INT" && has_value ? "int" : "string",
                                   .default_value = has_value ? fields[0].substr(equals + 1) : "",
                                   .help = fields.size() > 5 ? fields[5] : "",
                                   .level = static_cast<int>(verbosity - verbosities.begin()) + 1,
                                   .scope = lower(without_prefix(fields[1], "SCOPE_"))});
  }

  return registry;
}

Strings Mpich::namespaces() const {
  return {"mpich"};
}

Registry Mpich::list_parameters(const std::string& space, const MpiInstallation* mpi, double timeout) const {
  const auto lister =
      mpi != nullptr && !mpi->program("mpivars").empty() ? mpi->program("mpivars") : find_program("mpivars");
  Registry registry{.exhaustive = false};
  if (lister) {
    registry = cached_registry(space, {*lister}, [&] { return parse_mpivars(listing_of({*lister}, timeout)); });
  }

  for (Parameter removed : read_catalogue("params/mpich-removed.yaml", space).parameters) {
    removed.presence = Presence::removed;
    std::erase_if(registry.parameters, [&](const Parameter& listed) { return listed.name == removed.name; });
    registry.parameters.push_back(std::move(removed));
  }

  return registry;
}

bool Mpich::shows_to_ranks(const Registry& /*own*/, const Parameter& /*parameter*/, const std::string& value) const {
  return to_integer(value).has_value();  // a value with a name shows as a number that we do not know
}

}  // namespace ompitool
