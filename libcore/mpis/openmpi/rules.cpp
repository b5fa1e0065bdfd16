#include "libcore/mpis/openmpi/rules.hpp"

#include <fmt/format.h>

#include <functional>
#include <set>

#include "libcore/base/environment.hpp"

namespace ompitool {
namespace {

constexpr std::string_view signature = "# Written by ompitool from a profile.";

/// Where the answer can change: the given start, and both edges of each range.
std::set<std::uint64_t> edges(const CollectiveRules& rules, std::uint64_t start, std::uint64_t CollectiveRule::*low,
                              std::uint64_t CollectiveRule::*high) {
  std::set<std::uint64_t> points = {start};
  for (const auto& rule : rules) {
    points.insert(rule.*low);
    if (rule.*high != unbounded) {
      points.insert(rule.*high + 1);
    }
  }

  return points;
}

CollectiveRule rule_at(const CollectiveRules& rules, std::uint64_t bytes) {
  CollectiveRule chosen;
  for (const auto& rule : rules) {
    if (rule.min_bytes <= bytes && bytes <= rule.max_bytes) {
      chosen = rule;
    }
  }

  return chosen;
}

/// The lines for one collective on one size of communicator, given the rules that cover it.
using BlockFormat = Strings (*)(const CollectiveRules&, std::uint64_t ranks);

Strings tuned_block(const CollectiveRules& rules, std::uint64_t) {
  Strings lines;
  for (const auto bytes : edges(rules, 0, &CollectiveRule::min_bytes, &CollectiveRule::max_bytes)) {
    const CollectiveRule rule = rule_at(rules, bytes);
    lines.push_back(fmt::format("{} {} {} {}", bytes, rule.algorithm, rule.fanout, rule.segment));
  }

  return lines;
}

Strings han_block(const CollectiveRules& rules, std::uint64_t ranks) {
  if (rules.empty()) {
    return {};
  }

  const std::uint64_t parts = han_counts_one_rank(rules[0].collective) ? ranks : 1;
  std::map<std::uint64_t, bool> bypasses;
  for (const auto bytes : edges(rules, 0, &CollectiveRule::min_bytes, &CollectiveRule::max_bytes)) {
    bypasses[bytes / parts + (bytes % parts == 0 ? 0 : 1)] = rule_at(rules, bytes).bypass_han;
  }

  Strings lines;
  for (const auto& [bytes, bypass] : bypasses) {
    lines.push_back(fmt::format("{} {}", bytes, bypass ? "tuned" : "han"));
  }

  return lines;
}

/// Both files nest collectives, communicator sizes and message sizes; han's has a level above the communicators.
std::string format_nested(const CollectiveRules& rules, const char* remark, const char* level, const char* columns,
                          BlockFormat format_block) {
  std::string text;
  int count = 0;
  for (const auto& collective : collectives()) {
    CollectiveRules own = rules;
    std::erase_if(own, [&](const CollectiveRule& rule) { return rule.collective != collective.name; });
    if (own.empty()) {
      continue;
    }

    ++count;

    // The first block also governs smaller communicators, so it starts at 1.
    const auto blocks = edges(own, 1, &CollectiveRule::min_ranks, &CollectiveRule::max_ranks);
    text += fmt::format("{} # {}\n{}{} # blocks\n", collective.id, collective.name, level, blocks.size());
    for (const auto ranks : blocks) {
      CollectiveRules covering = own;
      std::erase_if(covering,
                    [&](const CollectiveRule& rule) { return ranks < rule.min_ranks || ranks > rule.max_ranks; });
      const Strings lines = format_block(covering, ranks);
      text += fmt::format("{} # from this many ranks\n{} # rules: {}\n", ranks, lines.size(), columns);
      for (const auto& line : lines) {
        text += line + "\n";
      }
    }
  }

  return fmt::format("{} {}\n{} # collectives\n{}", signature, remark, count, text);
}

bool any_bypasses_han(const CollectiveRules& rules) {
  return std::any_of(rules.begin(), rules.end(), std::mem_fn(&CollectiveRule::bypass_han));
}

fs::path han_file_beside(const fs::path& path) {
  return path.string() + ".han";
}

}  // namespace

const std::vector<Collective>& collectives() {
  static const std::vector<Collective> all = {
      {0, "allgather", split("linear,bruck,recursive_doubling,ring,neighbor,two_proc,sparbit")},
      {1, "allgatherv", split("default,bruck,ring,neighbor,two_proc,sparbit")},
      {2, "allreduce", split("basic_linear,nonoverlapping,recursive_doubling,ring,segmented_ring,rabenseifner")},
      {3, "alltoall", split("linear,pairwise,modified_bruck,linear_sync,two_proc")},
      {4, "alltoallv", split("basic_linear,pairwise")},
      {6, "barrier", split("linear,double_ring,recursive_doubling,bruck,two_proc,tree")},
      {7, "bcast",
       split("basic_linear,chain,pipeline,split_binary_tree,binary_tree,binomial,knomial,scatter_allgather,scatter_"
             "allgather_ring")},
      {8, "exscan", split("linear,recursive_doubling")},
      {9, "gather", split("basic_linear,binomial,linear_sync")},
      {11, "reduce", split("linear,chain,pipeline,binary,binomial,in-order_binary,rabenseifner")},
      {12, "reduce_scatter", split("non-overlapping,recursive_halving,ring,butterfly")},
      {13, "reduce_scatter_block", split("basic_linear,recursive_doubling,recursive_halving,butterfly")},
      {14, "scan", split("linear,recursive_doubling")},
      {15, "scatter", split("basic_linear,binomial,linear_nb")},
  };
  return all;
}

bool han_takes(const std::string& collective) {
  return han_counts_one_rank(collective) || has(Strings{"allreduce", "barrier", "bcast", "reduce"}, collective);
}

bool han_counts_one_rank(const std::string& collective) {
  return has(Strings{"allgather", "gather", "scatter"}, collective);
}

std::string format_rules_file(const CollectiveRules& rules) {
  return format_nested(rules, "Algorithm 0 is Open MPI's own choice.", "", "from bytes, algorithm, fan-out, segment",
                       tuned_block);
}

std::map<fs::path, std::string> rules_files(const fs::path& path, CollectiveRules rules) {
  std::map<fs::path, std::string> files = {{path, format_rules_file(rules)}};
  if (!any_bypasses_han(rules)) {
    return files;
  }

  std::erase_if(rules, [](const CollectiveRule& rule) { return !han_takes(rule.collective); });
  files[han_file_beside(path)] =
      format_nested(rules, "It names the calls that han hands to the tuned component.",
                    "1 # levels\n2 # the whole communicator\n", "from bytes, component", han_block);
  return files;
}

StringMap rules_settings(const fs::path& path, const CollectiveRules& rules) {
  StringMap settings = {{"OMPI_MCA_coll_tuned_use_dynamic_rules", "1"},
                        {"OMPI_MCA_coll_tuned_dynamic_rules_filename", path}};
  if (any_bypasses_han(rules)) {
    settings.insert({{"OMPI_MCA_coll_han_use_dynamic_file_rules", "1"},
                     {"OMPI_MCA_coll_han_dynamic_rules_filename", han_file_beside(path)}});
  }

  return settings;
}

std::string rules_fingerprint(const CollectiveRules& rules) {
  std::string texts;
  for (const auto& file : rules_files("", rules)) {
    texts += file.second;
  }

  return texts;
}

fs::path cached_rules_path(const std::string& prefix, const CollectiveRules& rules) {
  return cache_folder() / (prefix + cache_key({}, rules_fingerprint(rules)) + ".rules");
}

std::string write_rules_files(const fs::path& path, const CollectiveRules& rules) {
  Strings backups;
  for (const auto& [file, text] : rules_files(path, rules)) {
    const std::string old = try_read(file).value_or("");
    if (!old.starts_with(signature)) {
      backups.push_back(replace_keeping_backup(file, text));
    } else if (old != text) {
      write_atomically(file, text);
    }
  }

  std::erase(backups, "");
  return join(backups);
}

}  // namespace ompitool
