// MPICH walks the tree from the top, and at each level takes the first key that holds.
#include "libcore/mpis/mpich/selection.hpp"

#include <fmt/format.h>

#include <bit>

#include "libcore/base/json.hpp"

namespace ompitool {
namespace {

constexpr const char* file_variable = "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE";
constexpr const char* impossible = "impossible";

/// What a call must be like for an algorithm. Other calls keep the built-in choice.
enum class Needs { nothing, commutative, built_in_operation, two_buffers, power_of_two };

struct Algorithm {
  const char* collective;
  const char* name;
  Needs needs = Needs::nothing;
  /// Its parameter, if it has one.
  const char* parameter = nullptr;
};

/// A library has some of these; that of "osu" is MVAPICH's. The other collectives have no choice worth the launches.
constexpr auto candidates = std::to_array<Algorithm>({
    {"allreduce", "recursive_doubling"},
    {"allreduce", "reduce_scatter_allgather", Needs::built_in_operation},
    {"allreduce", "ring", Needs::built_in_operation},
    {"allreduce", "recursive_multiplying", Needs::commutative, "k=4"},
    {"bcast", "binomial"},
    {"bcast", "scatter_recursive_doubling_allgather", Needs::power_of_two},
    {"bcast", "scatter_ring_allgather"},
    {"reduce", "binomial"},
    {"reduce", "reduce_scatter_gather", Needs::built_in_operation},
    {"alltoall", "brucks", Needs::two_buffers},
    {"alltoall", "pairwise", Needs::two_buffers},
    {"alltoall", "scattered", Needs::two_buffers},
    {"allgather", "brucks"},
    {"allgather", "recursive_doubling", Needs::power_of_two},
    {"allgather", "ring"},
    {"allgather", "osu_direct"},
    {"reduce_scatter", "pairwise", Needs::commutative},
    {"reduce_scatter", "recursive_halving", Needs::commutative},
    {"reduce_scatter", "recursive_doubling"},
});

/// "algorithm=MPIR_Bcast_intra_binomial"
std::string key_of(const std::string& collective, const std::string& algorithm) {
  return fmt::format("algorithm=MPIR_{}{}_intra_{}", upper(collective.substr(0, 1)), collective.substr(1), algorithm);
}

/// The end of a branch: the rule's algorithm where it can serve, and else `usual`.
Json choice_of(const CollectiveRule& rule, const Json& usual) {
  // Another collective's algorithm passes when the file is read, and fails in the call.
  if (rule.algorithm_name == impossible) {
    return {{key_of(rule.collective == "bcast" ? "reduce" : "bcast", "binomial"), Json::object()}};
  }

  const Algorithm& algorithm = *std::find_if(candidates.begin(), candidates.end(), [&](const Algorithm& known) {
    return known.collective == rule.collective && known.name == rule.algorithm_name;
  });
  Json chosen = {{key_of(rule.collective, rule.algorithm_name), Json::object()}};
  if (algorithm.parameter != nullptr) {
    chosen.front()[algorithm.parameter] = Json::object();
  }

  switch (algorithm.needs) {
    case Needs::commutative:
      return {{"is_commutative=yes", chosen}, {"is_commutative=no", usual}};
    case Needs::built_in_operation:
      return {{"is_op_built_in=yes", {{"count<pow2", usual}, {"count=any", chosen}}}, {"is_op_built_in=no", usual}};
    case Needs::two_buffers:
      return {{"is_sendbuf_inplace=no", chosen}, {"is_sendbuf_inplace=yes", usual}};
    default:
      return chosen;
  }
}

Json by_bytes(CollectiveRules rules, const Json& usual) {
  // Each collective answers to only some measures of size.
  const bool is_one_block = has(Strings{"allreduce", "bcast", "reduce"}, rules[0].collective);
  const std::string measure = is_one_block ? "avg_msg_size" : "total_msg_size";
  std::sort(rules.begin(), rules.end(), [](const auto& a, const auto& b) { return a.min_bytes < b.min_bytes; });

  Json branch = Json::object();
  std::uint64_t covered = 0;
  for (const CollectiveRule& rule : rules) {
    if (rule.min_bytes > covered) {
      branch[fmt::format("{}<={}", measure, rule.min_bytes - 1)] = usual;
    }

    if (rule.max_bytes >= std::numeric_limits<int>::max()) {
      branch[measure + "=any"] = choice_of(rule, usual);
      return branch;
    }

    branch[fmt::format("{}<={}", measure, rule.max_bytes)] = choice_of(rule, usual);
    covered = rule.max_bytes + 1;
  }

  branch[measure + "=any"] = usual;
  return branch;
}

/// MPICH's ranks per node are the communicator's ranks over the whole job's nodes. So a sub-communicator of a job on
/// more nodes seems to have fewer, and one within a node is told apart by a key of its own.
Json by_ranks_per_node(const CollectiveRules& rules, const Json& usual, bool has_inner_node) {
  const Json own = by_bytes(rules, usual);
  const std::uint64_t ranks_per_node = rules[0].ranks_per_node;
  if (ranks_per_node >= rules[0].min_ranks) {
    return {{"comm_size=node_comm_size", own}, {"comm_size=any", usual}};
  }

  Json branch = {{"comm_size=node_comm_size", usual}};
  if (has_inner_node) {
    branch["comm_hierarchy=node"] = usual;
  }
  if (ranks_per_node > 1) {
    branch[fmt::format("comm_avg_ppn<={}", ranks_per_node - 1)] = usual;
  }

  branch[fmt::format("comm_avg_ppn<={}", ranks_per_node)] = own;
  branch["comm_size=any"] = usual;
  return branch;
}

Json by_ranks(const std::map<std::uint64_t, CollectiveRules>& rules_by_ranks, const Json& usual, bool has_inner_node) {
  Json branch = Json::object();
  for (const auto& [ranks, rules] : rules_by_ranks) {
    branch.emplace(fmt::format("comm_size<={}", ranks - 1), Json(usual));
    branch[fmt::format("comm_size<={}", ranks)] = by_ranks_per_node(rules, usual, has_inner_node);
  }

  branch["comm_size=any"] = usual;
  return branch;
}

class SelectionFile final : public AlgorithmLibrary {
 public:
  SelectionFile(Json built_in, std::string_view library_bytes, const std::string& version)
      : built_in_(std::move(built_in)), has_inner_node_(natural_less(version, "5")) {
    const Strings keys = words_after(std::string(library_bytes), "algorithm=", std::string_view("\0\"", 2));
    for (const Algorithm& algorithm : candidates) {
      if (has(keys, without_prefix(key_of(algorithm.collective, algorithm.name), "algorithm="))) {
        present_.push_back(algorithm);
      }
    }
  }

  [[nodiscard]] Strings algorithms_of(const std::string& collective, std::uint64_t ranks) const override {
    Strings names;
    for (const Algorithm& algorithm : present_) {
      if (algorithm.collective == collective &&
          (algorithm.needs != Needs::power_of_two || std::has_single_bit(ranks))) {
        names.emplace_back(algorithm.name);
      }
    }

    return names;
  }

  [[nodiscard]] std::string variable_for(const std::string& /*collective*/) const override { return file_variable; }
  [[nodiscard]] std::string impossible_algorithm() const override { return impossible; }
  [[nodiscard]] bool knows_ranks_per_node() const override { return true; }

  [[nodiscard]] AlgorithmSettings settings_for(const CollectiveRules& rules, const fs::path& file) const override {
    std::map<std::string, std::map<std::uint64_t, CollectiveRules>> sorted;
    for (const CollectiveRule& rule : rules) {
      sorted[rule.collective][rule.min_ranks].push_back(rule);
    }

    Json tree = built_in_;
    for (const auto& [collective, rules_by_ranks] : sorted) {
      Json& branch = tree["collective=" + collective]["comm_type=intra"];
      branch = by_ranks(rules_by_ranks, branch, has_inner_node_);
    }

    return {{{file_variable, file}}, tree.dump() + "\n"};
  }

 private:
  Json built_in_;
  /// Before 5.0, only comm_hierarchy=node tells the communicator that MPICH makes for each node. From then on, that key
  /// also holds for one with a rank on each node.
  bool has_inner_node_;
  std::vector<Algorithm> present_;
};

/// The devices have trees of their own, with other algorithms.
std::string_view built_in_tree(std::string_view library_bytes) {
  constexpr std::string_view opening = "{\"collective=";
  for (auto start = library_bytes.find(opening); start != std::string_view::npos;
       start = library_bytes.find(opening, start + 1)) {
    const std::string_view text = library_bytes.substr(start, library_bytes.find('\0', start) - start);
    if (mentions(text, key_of("bcast", "binomial"))) {
      return text;
    }
  }

  return "";
}

}  // namespace

std::unique_ptr<AlgorithmLibrary> selection_file_for(std::string_view library_bytes, std::string_view own_tree,
                                                     const std::string& version) {
  Json tree = Json::parse(own_tree.empty() ? built_in_tree(library_bytes) : own_tree, nullptr, false);
  const bool is_whole = std::all_of(candidates.begin(), candidates.end(), [&](const Algorithm& algorithm) {
    const std::string key = fmt::format("collective={}", algorithm.collective);
    return member(member(tree, key.c_str()), "comm_type=intra").is_object();
  });
  return is_whole ? std::make_unique<SelectionFile>(std::move(tree), library_bytes, version) : nullptr;
}

}  // namespace ompitool
