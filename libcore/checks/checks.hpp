#pragma once

#include "libcore/checks/verdict.hpp"

// Pure functions from a snapshot to findings. A new check is one function, listed in checks.cpp.
namespace ompitool {

Findings diagnose(const Snapshot& node);

void check_carrier(const Snapshot& node, Findings& findings);
void check_tcp_interfaces(const Snapshot& node, Findings& findings);
void check_memlock(const Snapshot& node, Findings& findings);
void check_shared_memory(const Snapshot& node, Findings& findings);
void check_single_copy(const Snapshot& node, Findings& findings);
void check_user_space_access(const Snapshot& node, Findings& findings);
void check_ports(const Snapshot& node, Findings& findings);
void check_pcie(const Snapshot& node, Findings& findings);
void check_special_fabrics(const Snapshot& node, Findings& findings);
void check_mpi_installation(const Snapshot& node, Findings& findings);
void check_mpi_path(const Snapshot& node, Findings& findings);
void check_named_resources(const Snapshot& node, Findings& findings);

/// "a, b, c and 253 more"
std::string abridged(const Strings& names, std::size_t most = 6);
/// Errors first; the order within a severity is kept.
void sort_by_severity(Findings& findings);

}  // namespace ompitool
