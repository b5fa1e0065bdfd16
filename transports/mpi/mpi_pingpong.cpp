// MPI as a transport: the worker runs the loops, since the library never links MPI.
#include <fmt/ranges.h>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/base/units.hpp"
#include "transports/pingpong.hpp"
#include "transports/placement.hpp"

namespace ompitool {

Measurement measure_mpi(const Worker& worker, JobShape shape, const Sweep& sweep, const Progress& progress) {
  if (sweep.run.offset != 0) throw bad_input("--offset is not for the mpi transport; leave it out");
  shape.timeout = std::max(sweep.timeout, shape.timeout);
  const bool local = shape.hosts.empty();
  Job job(worker, shape, true);
  Measurement measurement{{{"transport", "mpi"}, {"path", ""}, {"peer", local ? host_name() : shape.hosts.back()}}, {}};
  if (local || !sweep.cpus.empty()) {
    auto [first, second] = default_cpus({"mpi"});
    if (!sweep.cpus.empty()) std::tie(first, second) = std::pair{sweep.cpus.front(), sweep.cpus.back()};
    job.ask(fmt::format("bind {} {}", first, second));
    measurement.conditions["cpus"] = {first, second};
    if (local) measurement.conditions["shared"] = shared_between(first, second);
  }
  const auto throttled = throttle_count();
  const Run& run = sweep.run;
  for (const auto bytes : sweep.sizes) {
    const auto ask = [&](Mode mode, std::uint64_t iterations) {
      const double allowance = static_cast<double>(iterations) * (1e-4 + static_cast<double>(bytes) / 1e7);
      return job
          .ask(fmt::format("p2p {} {} {} {} {:.0f} {} {}", operation_names[static_cast<std::size_t>(run.operation)],
                           mode_names[static_cast<std::size_t>(mode)],
                           payload_names[static_cast<std::size_t>(run.payload)], sweep.verify ? 1 : 0,
                           sweep.seconds * 1e6, iterations, bytes),
               allowance)
          .at("sizes")
          .at(0);
    };
    const Json latency = ask(Mode::latency, sweep.iterations);
    SizeResult& result = measurement.results.emplace_back(SizeResult{bytes, latency.at("count"), latency});
    if (latency.at("wrong_byte") >= 0) result.wrong_byte = latency.at("wrong_byte");
    if (run.mode != Mode::latency) result.streaming_us = ask(run.mode, (sweep.iterations + 63) / 64).get<Summary>();
    progress.tick(fmt::format("mpi: {} done", format_size(bytes)));
  }
  const MpiPath path = job.finish();
  measurement.conditions.update(
      {{"path", mpi_title(worker.mpi.kind, worker.mpi.version) + ": " + path.summary()},
       {"mpi", {{"pml", path.pml}, {"btl", path.btl}, {"mtl", path.mtl}, {"provider", path.provider}}},
       {"throttled", throttle_count() > throttled}});
  return measurement;
}

}  // namespace ompitool
