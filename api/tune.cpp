#include "api/arguments.hpp"
#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"
#include "profiles/tune/tuner.hpp"

namespace ompitool {
namespace {

std::vector<std::uint64_t> sorted_numbers(const Arguments& arguments, const char* name, std::uint64_t lowest,
                                          std::uint64_t highest) {
  if (!arguments.given(name)) return {};
  std::vector<std::uint64_t> numbers = parse_sizes(arguments.text(name));
  std::sort(numbers.begin(), numbers.end());
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
  if (numbers.front() < lowest || numbers.back() > highest || numbers.size() > 64)
    throw bad_input("--{} takes up to 64 numbers from {} to {}", name, lowest, highest);
  return numbers;
}

Json run_tune_command(const Arguments& arguments) {
  arguments.forbid_together("check", {"output", "resume", "param", "only"});
  TuneRequest request{.output = arguments.text("output"),
                      .budget = arguments.seconds("budget", 60),
                      .timeout = arguments.seconds("timeout", 0),
                      .fleet = arguments.fleet(),
                      .worker = arguments.text("worker"),
                      .stages = arguments.list("only", {"shm", "transport", "tcp", "coll"}),
                      .ranks = sorted_numbers(arguments, "np", 2, most_ranks),
                      .sizes = sorted_numbers(arguments, "sizes", 1, GiB),
                      .parameters = arguments.all("param"),
                      .command = arguments.all("argument"),
                      .metric = arguments.text("metric"),
                      .higher_is_better = arguments.flag("higher-is-better"),
                      .resume = arguments.flag("resume")};
  for (const auto& [name, value] : arguments.pairs("mca"))
    request.fixed[is_fabric_variable(name) ? name : "OMPI_MCA_" + name] = value;
  if (!request.metric.empty() && request.command.empty()) throw bad_input("--metric needs a command: -- COMMAND...");
  if (request.higher_is_better && request.metric.empty()) throw bad_input("--higher-is-better needs --metric");
  if (arguments.given("check"))
    return check_profile(load_profile(arguments.text("check")), request, arguments.progress());
  if (!arguments.given("output")) throw bad_input("tune needs -o PROFILE.yaml, or --check PROFILE.yaml");
  require_writable(request.output);
  return run_tune(request, arguments.progress());
}

}  // namespace

Report tune(const Options& options) {
  return Arguments::perform(
      options, "tune",
      "argument output budget np hosts remote-path only param mca sizes metric higher-is-better resume check worker",
      run_tune_command);
}

}  // namespace ompitool
