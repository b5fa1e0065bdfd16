// UCC, which takes Open MPI's collectives where a site has turned it on.
#include <fmt/format.h>

#include "libcore/mpis/openmpi/open_mpi.hpp"

namespace ompitool {
namespace {

constexpr const char* tune_variable = "UCC_TL_UCP_TUNE";

class UccAlgorithms final : public AlgorithmLibrary {
 public:
  explicit UccAlgorithms(std::string own_choices) : own_choices_(std::move(own_choices)) {}

  /// Those of UCC 1.8 that need no special memory. An earlier version refuses some, which then drop out of the race.
  [[nodiscard]] Strings algorithms_of(const std::string& collective, std::uint64_t /*ranks*/) const override {
    static const StringMap algorithms = {{"allreduce", "knomial,sra_knomial,dbt,ring"},
                                         {"bcast", "knomial,sag_knomial,dbt"},
                                         {"reduce", "knomial,dbt,srg"},
                                         {"alltoall", "pairwise,bruck"},
                                         {"allgather", "knomial,ring,bruck,sparbit,linear"}};
    return split(value_or(algorithms, collective));
  }

  [[nodiscard]] std::string variable_for(const std::string& /*collective*/) const override { return tune_variable; }

  [[nodiscard]] AlgorithmSettings settings_for(const CollectiveRules& rules, const fs::path& /*file*/) const override {
    Strings choices = split(own_choices_, "#");
    for (const CollectiveRule& rule : rules) {
      // A range of UCC's does not include its end.
      const std::string end = rule.max_bytes == unbounded ? "inf" : std::to_string(rule.max_bytes + 1);
      choices.push_back(
          fmt::format("{}:{}-{}:[{}]:@{}", rule.collective, rule.min_bytes, end, rule.min_ranks, rule.algorithm_name));
    }

    return {{{tune_variable, join(choices, "#")}}};
  }

 private:
  std::string own_choices_;
};

}  // namespace

std::unique_ptr<AlgorithmLibrary> OpenMpi::algorithm_library(const MpiInstallation& /*mpi*/, const StringMap& settings,
                                                             Variables& variables) const {
  const auto number = [&](const char* name) {
    return variables.number_in(settings, std::string("OMPI_MCA_coll_") + name);
  };
  const bool is_on = variables.parameter_of("OMPI_MCA_coll_ucc_enable") != nullptr && number("ucc_enable") != 0 &&
                     number("ucc_priority") > number("tuned_priority") &&
                     Selection(variables.value_in(settings, "OMPI_MCA_coll")).allows("ucc");
  return is_on ? std::make_unique<UccAlgorithms>(variables.value_in(settings, tune_variable)) : nullptr;
}

}  // namespace ompitool
