#include "libcore/params/ucx_values.hpp"

#include "libcore/ucx/transports.hpp"
#include "tests/support/testing.hpp"

namespace ompitool {
namespace {

Parameter with_syntax(const std::string& syntax) {
  Parameter parameter{"UCX_X"};
  apply_ucx_syntax(parameter, syntax);
  return parameter;
}

const std::string keyed_size =
    "comma-separated list of pairs, where key is one of [intra,inter] and value is: memory units";

}  // namespace

TEST_CASE("a value for one key leaves the other as it is") {
  CHECK(with_value_for_key(with_syntax(keyed_size), "8k", "intra", "1m") == "intra:1m,inter:8k");
  CHECK(with_value_for_key(with_syntax(keyed_size), "intra:4k,inter:auto", "inter", "1m") == "intra:4k,inter:1m");
}

TEST_CASE("property: what UCX makes of a value reads as the same value again") {
  std::mt19937 random(10);
  const Strings syntaxes = {keyed_size,   "memory units", "<y|n>", "<on|off|auto>", "comma-separated list of: [a|b]",
                            "time value", "integer"};
  std::size_t accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const Parameter parameter = with_syntax(syntaxes[random() % syntaxes.size()]);
    const std::string text = jumble(
        random, {"1", "1024", "-", "k", "T", "b", "inf", "intra:", "inter:", ",", "a", "y", "on", "s", ".", " "}, 6);
    const auto value = read_ucx_value(parameter, text).value;
    if (!value) {
      continue;
    }

    ++accepted;
    CAPTURE(text, parameter.type);
    CHECK(read_ucx_value(parameter, *value).value == value);
  }

  CHECK(accepted > 200);
}

TEST_CASE("UCX's log tells the transports to other ranks") {
  const Strings found = ucx_transports_in_log(
      "cfg#0 tag(self/memory cma/memory)\ncfg#1 tag(rc_mlx5/mlx5_0:1 rc_mlx5/mlx5_1:1) rma(tcp/ib0)");
  CHECK(found == Strings{"rc_mlx5"});
  CHECK(ucx_transport_family(found) == "verbs");
}

}  // namespace ompitool
