// Open MPI's launch line, and what its log says.
#include "libcore/mpis/openmpi/open_mpi.hpp"

namespace ompitool {

void OpenMpi::add_launcher_options(const MpiInstallation& /*mpi*/, const JobShape& shape, Command& command) const {
  Strings& arguments = command.arguments;
  if (is_oversubscribed_here(shape)) arguments.emplace_back("--oversubscribe");
  if (!shape.bind) append(arguments, {"--bind-to", "none"});
  if (shape.hosts.empty()) return;
  append(arguments, {"--host", slots_of(shape)});
  for (const auto& name : keys_of(command.environment))  // mpirun forwards only its own variables
    if (is_fabric_variable(name) && !mentions(name, "_MCA_") && !name.starts_with("IPATH_"))
      append(arguments, {"-x", name});
}

StringMap OpenMpi::log_settings() const {
  return {{"OMPI_MCA_pml_base_verbose", "10"},
          {"OMPI_MCA_mtl_base_verbose", "10"},
          {"OMPI_MCA_btl_base_verbose", "30"},
          {"OMPI_MCA_opal_common_ofi_verbose", "1"}};
}

MpiPath OpenMpi::path_in_log(const std::string& log) const {
  MpiPath path;
  for (const auto& name : words_after(log, "select: component ")) {
    if (!mentions(log, "select: component " + name + " selected")) continue;
    (has(Strings{"ob1", "cm", "ucx", "monitoring", "v"}, name) ? path.pml : path.mtl) = name;
  }
  Strings btls = words_after(log, "mca: bml: Using ");
  std::erase(btls, "self");
  if (path.pml == "ob1") path.btl = join(btls, ",");
  if (path.pml != "cm") path.mtl.clear();
  for (const char* marker : {"mtl:ofi:provider: ", "mtl:ofi:prov: "})  // 4.1 prints the domain after the first
    if (const Strings names = words_after(log, marker); path.mtl == "ofi" && !names.empty()) path.provider = names[0];
  return path;
}

StringMap OpenMpi::without_shared_memory(const Snapshot& node, const MpiPath& between_nodes) const {
  if (between_nodes.pml != "ob1") return {};
  const std::string list = node.parameter("btl");
  Strings names = split(without_prefix(list, "^"));
  std::erase_if(names, [](const std::string& name) { return name == "vader" || name == "sm"; });
  const bool excludes = list.empty() || list.starts_with('^');
  if (excludes) append(names, {"vader", "smcuda"});
  return {{"OMPI_MCA_btl", (excludes ? "^" : "") + join(names, ",")}};
}

}  // namespace ompitool
