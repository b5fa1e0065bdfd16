#pragma once

#include "profiles/tune/records/application.hpp"
#include "profiles/tune/search/workload.hpp"

namespace ompitool {

/// The collective that a function is, as rules name it; empty if no rule chooses its algorithm.
std::string collective_of(const std::string& function);
/// The calls that stand for a trace: those of its classes that move the most, each with how often it is made.
std::vector<ReplayedCall> mix_of(const Trace& trace);
/// One metric: the time that the application's calls would take if no rank ever came late.
Workload mix_workload(const std::string& name, const Placement& placement, const std::vector<ReplayedCall>& mix);

}  // namespace ompitool
