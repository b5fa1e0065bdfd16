#include "libcore/checks/verdict.hpp"

#include <fmt/format.h>

#include "libcore/base/subnet.hpp"
#include "libcore/mpi/installation.hpp"
#include "libcore/params/registry.hpp"

namespace ompitool {
namespace {

Strings active_adapters(const Snapshot& node, const std::vector<Fabric>& fabrics) {
  Strings names;
  for (const auto& adapter : node.adapters)
    if (adapter.active() && has(fabrics, adapter.fabric) && adapter.seen_by_verbs.value_or(true))
      names.push_back(adapter.name);
  return names;
}

Strings names_of(const std::vector<const Interface*>& interfaces) {
  Strings names;
  for (const Interface* interface : interfaces) names.push_back(interface->name);
  return names;
}

/// Whether UCX_TLS leaves any of these transports.
bool ucx_may_use(const Snapshot& node, const Strings& transports) {
  static const StringMap aliases = {{"sm", "posix,sysv,xpmem"}, {"shm", "posix,sysv,xpmem"},
                                    {"mm", "posix,sysv,xpmem"}, {"ib", "rc_verbs,ud_verbs,rc_mlx5,ud_mlx5,dc_mlx5"},
                                    {"rc", "rc_verbs,rc_mlx5"}, {"rc_v", "rc_verbs"},
                                    {"rc_x", "rc_mlx5"},        {"ud", "ud_verbs,ud_mlx5"},
                                    {"ud_v", "ud_verbs"},       {"ud_x", "ud_mlx5"},
                                    {"dc", "dc_mlx5"},          {"dc_x", "dc_mlx5"}};
  const Selection selection(value_or(node.environment, "UCX_TLS", "all"));
  Strings named;
  for (const auto& name : selection.names)
    append(named, name == "all" ? transports : split(value_or(aliases, name, name)));
  return std::any_of(transports.begin(), transports.end(),
                     [&](const std::string& transport) { return has(named, transport) != selection.excludes; });
}

/// The adapters that UCX would open.
std::vector<const Adapter*> ucx_adapters(const Snapshot& node) {
  std::vector<const Adapter*> adapters;
  const std::string wanted = value_or(node.environment, "UCX_NET_DEVICES", "all");
  for (const auto& name :
       active_adapters(node, {Fabric::infiniband, Fabric::roce, Fabric::omnipath, Fabric::truescale})) {
    const Adapter* adapter = find_by(node.adapters, &Adapter::name, name);
    const bool has_transport = ucx_may_use(node, {"rc_verbs", "ud_verbs"}) ||
                               (adapter->driver == "mlx5" && ucx_may_use(node, {"rc_mlx5", "ud_mlx5", "dc_mlx5"}));
    if (has_transport && (wanted == "all" || mentions(wanted, name + ":"))) adapters.push_back(adapter);
  }
  return adapters;
}

Verdict through_ucx(const Snapshot& node, const MpiPath& path) {
  MpiPath network = path;
  for (const Adapter* adapter : ucx_adapters(node)) network.devices.push_back(adapter->name);
  network.works = !network.devices.empty() || ucx_may_use(node, {"tcp"});
  if (network.works)
    network.provider = network.devices.empty() ? "tcp" : "verbs";
  else
    network.reason =
        fmt::format("UCX_TLS = {} leaves no network that this node has", value_or(node.environment, "UCX_TLS"));
  if (!ucx_may_use(node, {"posix", "sysv"})) return {network, network};
  MpiPath local = path;
  local.provider = "shm";
  return {local, network};
}

class OpenMpiPredictor {
 public:
  explicit OpenMpiPredictor(const Snapshot& node) : node_(node), is_5_(series_of(node.mpi->version) == "5.0") {}

  Verdict predict() {
    for (const char* framework : {"pml", "btl", "mtl"})
      if (const auto problem = broken_selection(framework);
          !problem.empty() && (framework != std::string("mtl") || allowed("pml", "cm")))
        return failure(problem);
    const int support = ucx_support(node_);
    const int ucx = !usable("pml", "ucx") ? -1 : support == 2 ? priority("pml_ucx", 51) : support == 1 ? 19 : -1;
    if (ucx < 0 && allowed("pml", "ucx")) passed_over_.emplace_back("UCX's filters match no device");
    MpiPath matching;
    const int cm = usable("pml", "cm") ? choose_mtl(matching) : -1;
    const int ob1 = usable("pml", "ob1") ? priority("pml_ob1", 20) : -1;
    if (std::max({ucx, cm, ob1}) < 0) return failure("no PML can run: " + join(passed_over_, "; "));
    if (ucx >= std::max(cm, ob1))
      return through_ucx(
          node_,
          {.pml = "ucx", .reason = fmt::format("UCX has the highest priority ({}) of the PMLs that can run", ucx)});
    if (cm < ob1) return {through_btls(true), through_btls(false)};
    matching.reason = fmt::format("mtl {} has the highest priority ({}) of what can run{}", matching.mtl, cm, others());
    return {matching, matching};
  }

 private:
  static Verdict failure(const std::string& reason) {
    return {{.reason = reason, .works = false}, {.reason = reason, .works = false}};
  }

  [[nodiscard]] std::string others() const { return passed_over_.empty() ? "" : "; " + join(passed_over_, "; "); }

  [[nodiscard]] int priority(const std::string& component, int fallback) const {
    return static_cast<int>(to_integer(node_.parameter(component + "_priority")).value_or(fallback));
  }

  [[nodiscard]] bool allowed(const std::string& framework, const std::string& component) const {
    Selection selection(node_.parameter(framework));
    if (is_5_ && framework == "btl")
      std::replace(selection.names.begin(), selection.names.end(), std::string("vader"), std::string("sm"));
    return node_.built(framework, component) && selection.allows(component);
  }

  /// allowed(), and remembers which setting stood in the way.
  bool usable(const std::string& framework, const std::string& component) {
    const Setting* setting = node_.setting(framework);
    if (node_.built(framework, component) && !allowed(framework, component) && setting != nullptr)
      add_unique(passed_over_, fmt::format("{} = {} ({})", framework, setting->value, setting->source()));
    return allowed(framework, component);
  }

  [[nodiscard]] std::string broken_selection(const std::string& framework) const {
    const Selection selection(node_.parameter(framework));
    for (const auto& name : selection.names)
      if (has(name, '^') || (!selection.excludes && !node_.built(framework, name)))
        return fmt::format("the {} list names '{}', which this build lacks", framework, printable(name));
    return "";
  }

  int choose_mtl(MpiPath& best) {
    int highest = -1;
    const auto offer = [&](const char* mtl, int fallback, const std::string& provider, const Strings& devices) {
      if (devices.empty() || !usable("mtl", mtl) || priority(std::string("mtl_") + mtl, fallback) <= highest) return;
      highest = priority(std::string("mtl_") + mtl, fallback);
      best = {.pml = "cm", .mtl = mtl, .provider = provider, .devices = devices};
    };
    Strings omnipath = active_adapters(node_, {Fabric::omnipath});
    std::erase_if(omnipath, [](const std::string& name) { return !name.starts_with("hfi1_"); });
    offer("psm2", 40, "", omnipath);
    offer("psm", 30, "", active_adapters(node_, {Fabric::truescale}));
    offer("portals4", 10, "", active_adapters(node_, {Fabric::portals}));
    if (!usable("mtl", "ofi")) return highest;
    for (const auto& provider : node_.libfabric ? node_.libfabric->for_mpi : std::vector<Provider>()) {
      if (!open_mpi_admits(provider.name, node_.parameter("opal_common_ofi_provider_include"),
                           node_.parameter("opal_common_ofi_provider_exclude")))
        continue;
      offer("ofi", 25, provider.name, {provider.domain});
      return highest;
    }
    passed_over_.emplace_back("no libfabric provider passes mtl ofi's hints and lists");
    return highest;
  }

  MpiPath through_btls(bool within_node) {
    const auto fails = [](const std::string& reason) {
      return MpiPath{.pml = "ob1", .reason = reason, .works = false};
    };
    if (!allowed("btl", "self")) return fails("the btl list leaves out self");
    const auto is_set = [&](const char* name) {
      return node_.setting(name) != nullptr && node_.setting(name)->origin != Origin::default_value;
    };
    if (allowed("btl", "tcp") && is_set("btl_tcp_if_include") && is_set("btl_tcp_if_exclude"))
      return fails("btl_tcp_if_include and btl_tcp_if_exclude are both set");
    const std::string shared = is_5_ ? "sm" : "vader";
    if (within_node && usable("btl", shared))
      return {.pml = "ob1",
              .btl = shared,
              .reason = "shared memory outranks every network; single copy: " + single_copy_choice(node_)};
    // openib takes InfiniBand only when told to, and its connection method rejects software devices.
    Strings verbs = active_adapters(node_, {Fabric::roce, Fabric::iwarp});
    std::erase_if(
        verbs, [&](const std::string& name) { return find_by(node_.adapters, &Adapter::name, name)->is_software(); });
    if (node_.parameter("btl_openib_allow_ib") == "true") append(verbs, active_adapters(node_, {Fabric::infiniband}));
    const std::vector<std::pair<std::string, Strings>> networks = {
        {"ugni", active_adapters(node_, {Fabric::ugni})},
        {"openib", verbs},
        {"usnic", active_adapters(node_, {Fabric::usnic})},
        {"portals4", active_adapters(node_, {Fabric::portals})},
        {"tcp", names_of(tcp_interfaces(node_))}};
    for (const auto& [btl, devices] : networks)
      if (!devices.empty() && usable("btl", btl))
        return {
            .pml = "ob1",
            .btl = btl,
            .devices = devices,
            .reason = (node_.adapters.empty() ? "this node has no RDMA adapter" : "nothing faster can run") + others()};
    return fails((allowed("btl", "tcp") ? "the TCP BTL has no interface that it may use"
                                        : "no allowed BTL can carry the messages") +
                 others());
  }

  const Snapshot& node_;
  bool is_5_;
  Strings passed_over_;
};

Verdict predict_mpich(const Snapshot& node) {
  const std::string& device = node.mpi->device;
  if (!device.starts_with("ch4:")) {
    const std::string reason = "MPICH was built with the device " + device;
    return {{.pml = "ch3", .btl = "shm", .reason = reason}, {.pml = "ch3", .mtl = "tcp", .reason = reason}};
  }
  const Strings netmods = split(device.substr(4), " ,");
  const std::string chosen = lower(value_or(node.environment, "MPIR_CVAR_CH4_NETMOD"));
  const std::string netmod = chosen.empty() && !netmods.empty() ? netmods[0] : chosen;
  MpiPath network{
      .pml = "ch4",
      .mtl = netmod,
      .reason = chosen.empty() ? "the first netmod of this build (" + device + ")" : "MPIR_CVAR_CH4_NETMOD chooses it"};
  const MpiPath local_ucx = through_ucx(node, network).within_node;
  if (netmod == "ucx") network = through_ucx(node, network).between_nodes;
  if (netmod == "ofi" && node.libfabric && !node.libfabric->for_mpi.empty()) {
    network.provider = node.libfabric->for_mpi[0].name;
    network.devices = {node.libfabric->for_mpi[0].domain};
  }
  if (!has(netmods, netmod) ||
      (netmod == "ofi" && network.provider.empty() && node.libfabric && node.libfabric->problem.empty())) {
    network.works = false;
    network.reason =
        has(netmods, netmod) ? "no libfabric provider meets MPICH's needs" : "this build has no netmod " + netmod;
    return {network, network};
  }
  if (netmod == "ucx" && !local_ucx.works) return {local_ucx, network};
  const bool no_local = has(Strings{"1", "yes", "true", "on"}, lower(value_or(node.environment, "MPIR_CVAR_NOLOCAL")));
  if (no_local) return {netmod == "ucx" ? local_ucx : network, network};
  return {{.pml = "ch4", .btl = "shm", .reason = "ch4 uses shared memory within a node"}, network};
}

}  // namespace

std::string MpiPath::summary() const {
  if (!works) return "fails";
  const bool mpich = pml.starts_with("ch");
  Strings parts = {(mpich ? "device " : "pml ") + pml};
  if (!btl.empty()) parts.push_back(mpich ? btl : "btl " + btl);
  if (!mtl.empty()) parts.push_back((mpich ? "netmod " : "mtl ") + mtl);
  if (!provider.empty()) parts.push_back((pml == "ucx" || mtl == "ucx" ? "over " : "provider ") + provider);
  return join(parts);
}

bool MpiPath::uses_kernel_tcp() const {
  return works && (btl == "tcp" || mtl == "tcp" || is_software_provider(provider));
}

bool interface_listed(const Interface& interface, const Strings& entries) {
  for (const auto& entry : entries) {
    if (entry == interface.name) return true;
    const auto subnet = Subnet::parse(entry);
    for (const auto& text : interface.addresses)
      if (const auto address = Subnet::parse(text); subnet && address && subnet->contains(*address)) return true;
  }
  return false;
}

std::vector<const Interface*> tcp_interfaces(const Snapshot& node) {
  const Strings include = split(node.parameter("btl_tcp_if_include"));
  const Strings exclude =
      split(node.setting("btl_tcp_if_exclude") != nullptr ? node.parameter("btl_tcp_if_exclude") : "127.0.0.1/8");
  std::vector<const Interface*> eligible;
  for (const auto& interface : node.interfaces)
    if (interface.up == true && !interface.addresses.empty() &&
        (include.empty() ? !interface_listed(interface, exclude) : interface_listed(interface, include)))
      eligible.push_back(&interface);
  return eligible;
}

bool is_host_only(const Snapshot& node, const Interface& interface) {
  if (interface.default_route) return false;
  // A service processor's USB port has one link-local address, the same on every node.
  if (subnet_of(interface).starts_with("169.254.") && interface.addresses.size() == 1) return true;
  if (interface.kind == "dummy")
    return std::none_of(node.adapters.begin(), node.adapters.end(),
                        [&](const Adapter& adapter) { return has(adapter.interfaces, interface.name); });
  if (interface.kind != "bridge") return interface.kind == "loopback";
  return std::all_of(interface.members.begin(), interface.members.end(), [&](const std::string& name) {
    const Interface* member = find_by(node.interfaces, &Interface::name, name);
    return member == nullptr || member->kind == "tap" || member->kind == "dummy" || name.starts_with("veth");
  });
}

std::string subnet_of(const Interface& interface) {
  for (const auto& text : interface.addresses)
    if (const auto address = Subnet::parse(text); address && address->family == AF_INET) return address->network();
  return "";
}

std::string single_copy_choice(const Snapshot& node) {
  if (node.setting("btl_vader_single_copy_mechanism") != nullptr)
    return node.parameter("btl_vader_single_copy_mechanism");
  const Selection selection(node.parameter("smsc"));
  for (const auto& [name, present] :
       {std::pair{"xpmem", node.single_copy.xpmem == "ok"}, {"cma", true}, {"knem", node.single_copy.knem == "ok"}})
    if (node.built("smsc", name) && selection.allows(name) && (present || selection.names == Strings{name}))
      return name;
  return "none";
}

int ucx_support(const Snapshot& node) {
  const std::string transports = node.parameter("opal_common_ucx_tls"),
                    devices = node.parameter("opal_common_ucx_devices");
  const auto wanted = [&](const char* name) {
    return transports == "any" || (!transports.empty() && Selection(transports).allows(name));
  };
  int support = 0;
  for (const char* name : {"self", "posix", "sysv", "tcp", "cma"})
    if (wanted(name)) support = devices == "any" ? 2 : 1;
  for (const Adapter* adapter : ucx_adapters(node)) {
    if (!wanted("rc_verbs") && !wanted("ud_verbs") &&
        !(adapter->driver == "mlx5" && (wanted("rc_mlx5") || wanted("dc_mlx5") || wanted("ud_mlx5"))))
      continue;
    support = std::max(support, 1);
    for (const auto& pattern : split(devices))
      if (pattern == "any" ||
          (!adapter->is_software() && glob_matches(pattern, adapter->pci ? adapter->pci->driver : adapter->driver)))
        support = 2;
  }
  return support;
}

std::optional<Verdict> predict(const Snapshot& node) {
  if (node.has_open_mpi()) return OpenMpiPredictor(node).predict();
  if (node.mpi && !node.mpi->device.empty()) return predict_mpich(node);
  return std::nullopt;
}

}  // namespace ompitool
