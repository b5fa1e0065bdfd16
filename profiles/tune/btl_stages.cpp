// The stages that tune a BTL's own parameters: shared memory and TCP.
#include <bit>

#include "libcore/base/units.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

/// One choice for each value, which all of the names take together. Unknown names and the value in effect are left out.
Dimension choices(Tuner& tuner, const std::string& prefix, const Strings& names, const Strings& values) {
  Dimension dimension;
  for (const auto& value : values) {
    Config choice;
    for (const auto& name : names)
      if (const std::string variable = prefix + name; tuner.parameter_of(variable) != nullptr &&
                                                      tuner.starting_value(variable) != value &&
                                                      !tuner.request.fixed.contains(variable))
        choice[variable] = value;
    if (!choice.empty()) dimension.push_back(choice);
  }
  return dimension;
}

Dimension single_copy_choices(Tuner& tuner) {
  const Snapshot& node = tuner.nodes[0];
  const bool has_smsc = series_on(node).shm_prefix() == "btl_sm_";
  const Parameter* mechanism = tuner.parameter_of("OMPI_MCA_btl_vader_single_copy_mechanism");
  Strings values;
  for (const auto& [name, usable] : {std::pair{"none", true},
                                     {"cma", node.single_copy.cma == "works"},
                                     {"xpmem", node.single_copy.xpmem == "ok"},
                                     {"knem", node.single_copy.knem == "ok"}}) {
    const bool built =
        has_smsc ? node.built("smsc", name) : mechanism != nullptr && has(keys_of(mechanism->enumerators), name);
    if (usable && built) values.emplace_back(name);
  }
  if (has_smsc) values.emplace_back("^cma,knem,xpmem");
  if (has_smsc && tuner.starting_value("OMPI_MCA_smsc").empty()) std::erase(values, single_copy_choice(node));
  return choices(tuner, "OMPI_MCA_", {has_smsc ? "smsc" : "btl_vader_single_copy_mechanism"}, values);
}

/// Fragments must be at least as large as the eager limit, and they and the fast boxes must fit the segment with room
/// to spare.
Config satisfy_constraints(Tuner& tuner, const std::string& prefix, Config config) {
  const auto number = [&](const char* name) {
    return static_cast<std::uint64_t>(
        to_integer(config.contains(prefix + name) ? config[prefix + name] : tuner.starting_value(prefix + name))
            .value_or(0));
  };
  const auto at_least = [&](const char* name, std::uint64_t needed) {
    if (number(name) < needed) config[prefix + name] = std::to_string(needed);
  };
  at_least("max_send_size", number("eager_limit"));
  if (number("segment_size") > 0)
    at_least("segment_size",
             std::bit_ceil(2 * (number("free_list_num") * (number("eager_limit") + number("max_send_size")) +
                                number("fbox_max") * number("fbox_size"))));
  return config;
}

void tune_btl(Tuner& tuner, const std::string& stage, const std::string& prefix,
              const std::vector<Dimension>& dimensions, double until) {
  const bool across = stage == "tcp";
  Strings hosts = tuner.hosts();
  hosts.resize(std::min<std::size_t>(hosts.size(), across ? 2 : 1));
  if (!(series_of(tuner.mpi) != nullptr))
    return tuner.skip(stage, "it tunes Open MPI's parameters, and this MPI is another",
                      "search its own variables with --param");
  const auto path = tuner.inspect(stage, tuner.shape(hosts, 2, tuner.best, 60));
  if (!path) return;
  if (across ? !mentions(path->btl, "tcp") : !mentions(path->btl, "vader") && !mentions(path->btl, "sm"))
    return tuner.skip(stage, "messages take another path: " + path->summary(),
                      "nothing; or search that path's variables with --param");

  const Bench bench = tuner.request.command.empty()
                          ? point_to_point_bench(tuner, stage, hosts, across ? Span::network : Span::node,
                                                 tuner.mpi.kind->pinned_choice(*path))
                          : command_bench(tuner, stage);
  tuner.run_stage(stage, bench, dimensions, until, [&](Search::Hooks& hooks) {
    hooks.thorough = true;
    hooks.complete = [&](Config config) { return satisfy_constraints(tuner, prefix, std::move(config)); };
  });
}

}  // namespace

void tune_shared_memory(Tuner& tuner, double until) {
  const std::string prefix = "OMPI_MCA_" + series_on(tuner.nodes[0]).shm_prefix();
  // The eager limit includes the header, so a little more than a power of two lets that size go eagerly.
  tune_btl(tuner, "shm", prefix,
           {choices(tuner, prefix, {"eager_limit"}, {"8320", "16512", "32768", "65664"}), single_copy_choices(tuner),
            choices(tuner, prefix, {"fbox_size"}, {"8192", "32768"}),
            choices(tuner, prefix, {"max_send_size", "rndv_eager_limit"}, {"65536", "131072"})},
           until);
}

void tune_tcp(Tuner& tuner, double until) {
  const std::string prefix = "OMPI_MCA_btl_tcp_";
  tune_btl(tuner, "tcp", prefix,
           {choices(tuner, prefix, {"eager_limit", "rndv_eager_limit"}, {"16512", "131200", "262272"}),
            choices(tuner, prefix, {"links"}, {"2", "4"}),
            choices(tuner, prefix, {"max_send_size", "rdma_pipeline_send_length"}, {"524288", "1048576"}),
            choices(tuner, prefix, {"sndbuf", "rcvbuf"}, {"262144", "4194304"})},
           until);
}

}  // namespace ompitool
