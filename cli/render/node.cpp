#include "cli/render/node.hpp"

#include <fmt/format.h>

#include "cli/render/terminal.hpp"
#include "libcore/base/units.hpp"

namespace ompitool::cli {
namespace {

constexpr std::size_t most_rows = 8;

std::string size_text(const Json& bytes) {
  return !bytes.is_number() ? "not known" : bytes < 0 ? "unlimited" : format_size(bytes.get<std::uint64_t>());
}

std::string present(Strings parts) {
  std::erase(parts, "");
  return join(parts);
}

std::string shortened(const std::string& list, std::size_t most) {
  return list.size() <= most ? list : list.substr(0, list.rfind(',', most)) + ",...";
}

std::string labelled(const std::string& label, const std::string& value) {
  return value.empty() ? "" : label + " " + value;
}

Strings processor_lines(const Json& processors) {
  if (processors.is_null()) {
    return {"not known"};
  }

  Strings caches, nodes;
  for (const auto& cache : processors.at("caches")) {
    caches.push_back(
        fmt::format("{} {} x{}", shown(cache, "name"), size_text(cache.at("bytes")), shown(cache, "count")));
  }

  std::uint64_t memory = 0;
  for (const auto& node : processors.at("numa")) {
    memory += node.at("bytes").get<std::uint64_t>();
    if (nodes.size() < 4) {
      nodes.push_back(fmt::format("{}: CPUs {}", shown(node, "index"), shortened(shown(node, "cpus"), 32)));
    }
  }

  return {present({shown(processors, "model"),
                   fmt::format("{} package(s), {} cores, {} threads", shown(processors, "packages"),
                               shown(processors, "cores"), shown(processors, "threads"))}),
          join(caches),
          fmt::format("{} in {} NUMA node(s) ({}{})", format_size(memory), processors.at("numa").size(),
                      join(nodes, "; "), nodes.size() < processors.at("numa").size() ? "; ..." : "")};
}

std::string place_text(const Json& pci) {
  if (pci.is_null()) {
    return "";
  }

  const Json& link = member(pci, "link");
  return present({shown(pci, "address"),
                  link.is_null()
                      ? ""
                      : fmt::format("PCIe {:g} GT/s x{}", link.at("gigatransfers").get<double>(), shown(link, "width")),
                  labelled("NUMA", shown(pci, "numa")), labelled("CPUs", shortened(shown(pci, "cpus"), 40)),
                  labelled("GPUs", shown(pci, "gpus"))});
}

Strings interface_lines(const Json& interfaces) {
  std::vector<Strings> rows;
  Strings others;
  const bool any_address = std::any_of(interfaces.begin(), interfaces.end(),
                                       [](const Json& interface) { return !interface.at("addresses").empty(); });
  for (const auto& interface : interfaces) {
    if (interface.at("kind") == "loopback") {
      continue;
    }

    if ((any_address && interface.at("addresses").empty()) || rows.size() == most_rows) {
      others.push_back(shown(interface, "name"));
      continue;
    }

    rows.push_back({shown(interface, "name"), shown(interface, "kind"),
                    interface.at("up").is_null()       ? ""
                    : interface.at("up") != true       ? "down"
                    : interface.at("carrier") == false ? "no carrier"
                                                       : "up",
                    labelled("MTU", shown(interface, "mtu")),
                    interface.at("speed_mbit").is_null() ? "" : shown(interface, "speed_mbit") + " Mbit/s",
                    labelled("NUMA", shown(interface.at("pci"), "numa")), shown(interface, "addresses")});
  }

  Strings lines = lines_of(table(rows, "l", "", false));
  if (!others.empty()) {
    lines.push_back(others.size() > most_rows ? fmt::format("and {} more", others.size()) : "also: " + join(others));
  }

  return lines.empty() ? Strings{interfaces.empty() ? "not known" : "no interface besides loopback"} : lines;
}

Strings adapter_lines(const Json& adapters) {
  Strings lines;
  std::map<std::string, int> folded;
  std::size_t listed = 0;
  for (const auto& adapter : adapters) {
    const bool is_virtual = member(adapter.at("pci"), "virtual_function") == true;
    if ((is_virtual && adapters.size() > most_rows) || listed == most_rows) {
      ++folded[present({shown(adapter, "driver") + (is_virtual ? " virtual function(s)" : " adapter(s)"),
                        adapter.at("ports").empty() ? "" : shown(adapter.at("ports")[0], "state")})];
      continue;
    }

    ++listed;
    lines.push_back(shown(adapter, "name") + ": " +
                    present({shown(adapter, "fabric"), labelled("driver", shown(adapter, "driver")),
                             labelled("firmware", shown(adapter, "firmware")), shown(adapter, "interfaces")}));
    if (!adapter.at("pci").is_null()) {
      lines.push_back("  " + place_text(adapter.at("pci")));
    }

    for (const auto& port : adapter.at("ports")) {
      lines.push_back(
          fmt::format("  port {}: {}", shown(port, "number"),
                      present({text_of(port, "state").empty() ? "state not known" : shown(port, "state"),
                               shown(port, "physical_state"), shown(port, "rate"),
                               port.at("lid") == "0x0" ? "" : labelled("LID", shown(port, "lid")),
                               port.at("gids").empty() ? "" : fmt::format("{} GID(s)", port.at("gids").size()),
                               labelled("pkeys", shortened(shown(port, "pkeys"), 30))})));
    }
  }

  for (const auto& [what, count] : folded) {
    lines.push_back(fmt::format("and {} more: {}", count, what));
  }

  return lines.empty() ? Strings{"no adapter"} : lines;
}

Strings libfabric_lines(const Json& library) {
  if (library.is_null()) {
    return {"not checked"};
  }
  if (!text_of(library, "problem").empty()) {
    return {shown(library, "problem")};
  }

  Strings names;
  for (const auto& provider : library.at("providers")) {
    add_unique(names, shown(provider, "name"));
  }

  return {shown(library, "version") + ": " + (names.empty() ? "no provider" : join(names, " "))};
}

Strings component_lines(const Json& mpi) {
  Strings lines;
  for (const auto& framework : member(mpi, "components").items()) {
    if (has(Strings{"pml", "btl", "mtl", "smsc"}, framework.key())) {
      lines.push_back(framework.key() + ": " +
                      replace_all(shown(mpi.at("components"), framework.key().c_str()), ", ", " "));
    }
  }

  return lines.empty() ? Strings{labelled("device", shown(mpi, "device"))} : lines;
}

}  // namespace

std::string inventory_text(const Json& snapshot) {
  const Json &limits = snapshot.at("limits"), &single_copy = snapshot.at("single_copy");
  const std::vector<std::pair<const char*, Strings>> sections = {
      {"CPU", processor_lines(snapshot.at("processors"))},
      {"Network", interface_lines(snapshot.at("interfaces"))},
      {"RDMA", adapter_lines(snapshot.at("adapters"))},
      {"libfabric", libfabric_lines(snapshot.at("libfabric"))},
      {"Single copy",
       {present({labelled("cma:", shown(single_copy, "cma")), labelled("knem:", shown(single_copy, "knem")),
                 labelled("xpmem:", shown(single_copy, "xpmem"))})}},
      {"Storage", {snapshot.at("ime") == true ? "IME client" : ""}},
      {"Limits",
       {present({limits.at("memlock").is_null() ? "" : "memlock " + size_text(limits.at("memlock")),
                 labelled("open files", shown(limits, "open_files")),
                 limits.at("shm_free").is_null() ? "" : "/dev/shm " + size_text(limits.at("shm_free")) + " free"})}},
      {"MPI has", component_lines(snapshot.at("mpi"))}};
  std::string text;
  for (const auto& [title, lines] : sections) {
    std::string label = title;
    for (const auto& line : lines) {
      if (!line.empty()) {
        text += styled(fmt::format("{:<12}", std::exchange(label, "")), "1") + line + "\n";
      }
    }
  }

  return text;
}

}  // namespace ompitool::cli
