#include "libcore/params/installed.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/process.hpp"
#include "libcore/fabric/inquiry.hpp"
#include "libcore/params/knowledge.hpp"
#include "libcore/params/listings.hpp"
#include "libcore/params/registry_cache.hpp"

namespace ompitool {
namespace {

// Listings are taken with these in place of the real folders, so that no file changes a default.
constexpr const char* no_home = "/nonexistent/home";
constexpr const char* no_sysconfdir = "/nonexistent/etc";

std::string listing(const Strings& arguments, double timeout, bool hide_sysconfdir = true) {
  Command command{arguments};
  std::erase_if(command.environment, [](const auto& variable) { return is_fabric_variable(variable.first); });
  command.environment["HOME"] = no_home;
  command.environment["IPATH_NO_BACKTRACE"] = "1";
  if (hide_sysconfdir) command.environment["OPAL_SYSCONFDIR"] = no_sysconfdir;
  const Outcome outcome = run(command, timeout);
  if (!outcome.ok()) throw unavailable("{} {}", arguments[0], outcome.describe());
  return outcome.output;
}

/// `sources` are the files whose change makes the cache stale.
Registry cached(const std::string& space, std::vector<fs::path> sources, const std::function<Registry()>& make) {
  std::string salt;
  for (const char* name : {"LD_LIBRARY_PATH", "OPAL_PREFIX", "OPAL_SYSCONFDIR", "FI_PROVIDER_PATH"})
    salt += environment_value(name) + "|";
  sources.push_back(data_folder() / "params/unlisted.yaml");
  const fs::path path = cache_folder() / fmt::format("{}-{}.registry", space, cache_key(sources, salt));
  if (auto registry = unpack_registry(try_read(path).value_or(""))) return std::move(*registry);
  Registry registry = make();
  if (registry.parameters.empty()) throw unavailable("{} listed no parameters", sources[0].string());
  try {
    write_atomically(path, pack_registry(registry));
  } catch (const Error&) {  // a read-only home only costs time
  }
  return registry;
}

Registry open_mpi_registry(const MpiInstallation& mpi, double timeout) {
  const fs::path info = mpi.program("ompi_info");
  std::vector<fs::path> sources = {info, mpi.prefix() / "lib/openmpi", mpi.prefix() / "lib64/openmpi",
                                   "/etc/ld.so.cache"};
  Registry registry = cached("ompi", sources, [&] {
    Registry made = parse_ompi_info(listing({info, "--all", "--internal", "--parsable"}, timeout));
    if (made.parameters.empty()) return made;
    made.sysconfdir =
        without_prefix(trim(listing({info, "--path", "sysconfdir", "--parsable"}, timeout, false)), "path:sysconfdir:");
    add_open_mpi_knowledge(made);
    return made;
  });
  for (auto& parameter : registry.parameters)
    if (mentions(parameter.default_value, "/nonexistent/"))
      parameter.default_value =
          replace_all(replace_all(std::move(parameter.default_value), no_home, home_folder().string()), no_sysconfdir,
                      registry.sysconfdir);
  return registry;
}

Registry libfabric_registry(double timeout) {
  return cached("libfabric", {"/etc/ld.so.cache"},
                [&] { return Registry{.parameters = list_libfabric_parameters(timeout), .exhaustive = false}; });
}

fs::path tool(const std::optional<MpiInstallation>& mpi, const std::string& name, bool search_path) {
  if (mpi && !mpi->program(name).empty()) return mpi->program(name);
  if (const auto found = search_path ? find_program(name) : std::nullopt) return *found;
  throw unavailable("{} is not installed with this MPI, so its parameters cannot be listed; choose another with --mpi",
                    name);
}

Registry launcher_registry(const std::optional<MpiInstallation>& mpi, const std::string& space, double timeout) {
  // prte_info also lists PMIx's core parameters, which helps where pmix_info is not installed.
  const bool has_pmix_info = space == "pmix" && mpi && !mpi->program("pmix_info").empty();
  const fs::path info = tool(mpi, has_pmix_info ? "pmix_info" : "prte_info", false);
  return cached(space, {info}, [&] {
    Registry made = parse_wrapped_info(listing({info, "--all"}, timeout));
    if (!has_pmix_info)
      std::erase_if(made.parameters,
                    [&](const Parameter& item) { return item.name.starts_with("pmix_") != (space == "pmix"); });
    made.sysconfdir = mpi->prefix() / "etc";
    return made;
  });
}

}  // namespace

Registry Registries::load(const std::string& space) {
  if (space == "ompitool") return own_registry();
  if (space == "libfabric") return libfabric_registry(timeout_);
  if (space == "prte" || space == "pmix") return launcher_registry(mpi_, space, timeout_);
  if (space == "ucx") {
    const fs::path info = tool(mpi_, "ucx_info", true);
    return cached(space, {info}, [&] { return parse_ucx_info(listing({info, "-c", "-f", "-a"}, timeout_)); });
  }
  if (space == "mpich") {
    const auto info = mpi_ && !mpi_->program("mpivars").empty() ? mpi_->program("mpivars") : find_program("mpivars");
    Registry registry{.exhaustive = false};
    if (info) registry = cached(space, {*info}, [&] { return parse_mpivars(listing({*info}, timeout_)); });
    add_mpich_knowledge(registry);
    return registry;
  }
  if (!target_.empty()) return catalogued_registry(target_);
  if (!mpi_ || !mpi_->is_open_mpi())
    throw unavailable(
        "no Open MPI found; load its module, pass --mpi PATH, or name a version with --target openmpi-5.0");
  return open_mpi_registry(*mpi_, timeout_);
}

const Registry& Registries::get(const std::string& space) {
  if (const auto found = loaded_.find(space); found != loaded_.end()) return found->second;
  const Namespace& identity = namespace_named(space);
  Registry registry = load(space);
  registry.space = identity;
  registry.build_index();
  return loaded_[space] = std::move(registry);
}

const Registry* Registries::try_get(const std::string& space) {
  if (has(missing_, space)) return nullptr;
  try {
    return &get(space);
  } catch (const Error& error) {
    rethrow_if_interrupted(error);
    missing_.push_back(space);
    return nullptr;
  }
}

const Registry& Registries::other_series() {
  if (!loaded_.contains("other")) loaded_["other"] = catalogued_registry(get("ompi").series() == "4.1" ? "5.0" : "4.1");
  return loaded_["other"];
}

void Registries::rename(const std::string& env_prefix, const std::string& cmdline_id) {
  get("ompi");
  Registry& registry = loaded_["ompi"];
  if (!env_prefix.empty()) registry.space.env_prefix = env_prefix;
  if (!cmdline_id.empty()) registry.space.cmdline_id = cmdline_id;
}

}  // namespace ompitool
