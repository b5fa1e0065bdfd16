#include "libcore/mpi/job.hpp"

#include <fmt/ranges.h>
#include <sched.h>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/host/hwloc_topology.hpp"

namespace ompitool {
namespace {

/// The word after each occurrence of a marker in a log.
Strings words_after(const std::string& log, const std::string& marker, std::string_view ends = " \n") {
  Strings words;
  for (auto at = log.find(marker); at != std::string::npos; at = log.find(marker, at + 1)) {
    const auto start = at + marker.size();
    add_unique(words, log.substr(start, log.find_first_of(ends, start) - start));
  }
  return words;
}

std::string ucx_transport(const std::string& log) {
  Strings transports;
  for (const auto& lanes : words_after(log, " tag(", ")"))
    for (const auto& lane : split(lanes, " ")) transports.push_back(lane.substr(0, lane.find('/')));
  if (has(transports, "posix") || has(transports, "sysv")) return "shm";
  if (std::any_of(transports.begin(), transports.end(),
                  [](const std::string& name) { return name.ends_with("_verbs") || name.ends_with("_mlx5"); }))
    return "verbs";
  return has(transports, "tcp") ? "tcp" : "";
}

MpiPath open_mpi_path(const std::string& log) {
  MpiPath path;
  for (const auto& name : words_after(log, "select: component ")) {
    if (!mentions(log, "select: component " + name + " selected")) continue;
    (has(Strings{"ob1", "cm", "ucx", "monitoring", "v"}, name) ? path.pml : path.mtl) = name;
  }
  Strings btls = words_after(log, "mca: bml: Using ");
  std::erase(btls, "self");
  if (path.pml == "ob1") path.btl = join(btls, ",");
  if (path.pml != "cm") path.mtl.clear();
  if (path.pml == "ucx") path.provider = ucx_transport(log);
  for (const char* marker : {"mtl:ofi:provider: ", "mtl:ofi:prov: "})  // 4.1 prints the domain after the first
    if (const Strings names = words_after(log, marker); path.mtl == "ofi" && !names.empty()) path.provider = names[0];
  return path;
}

MpiPath mpich_path(const std::string& log) {
  const Strings providers = words_after(log, "libfabric provider: ");
  if (!providers.empty()) return {.pml = "ch4", .mtl = "ofi", .provider = providers[0]};
  if (mentions(log, "UCX")) return {.pml = "ch4", .mtl = "ucx", .provider = ucx_transport(log)};
  return {.pml = "ch3"};
}

Command worker_command(const Worker& worker, JobShape shape, bool trace) {
  if (trace && worker.mpi.is_open_mpi())
    shape.settings.insert({{"OMPI_MCA_pml_base_verbose", "10"},
                           {"OMPI_MCA_mtl_base_verbose", "10"},
                           {"OMPI_MCA_btl_base_verbose", "30"},
                           {"OMPI_MCA_opal_common_ofi_verbose", "1"}});
  if (trace && !worker.mpi.is_open_mpi()) shape.settings.emplace("MPIR_CVAR_DEBUG_SUMMARY", "1");
  if (trace) shape.settings.emplace("UCX_LOG_LEVEL", "info");
  // The ranks' own alarm is the last resort, for when we and the launcher are both gone.
  return launch_command(worker.mpi, shape, {worker.program, fmt::format("{:.0f}", 600 + 4 * shape.timeout)});
}

/// The cause, without the log lines that we asked for ourselves.
Error failure_of(Outcome outcome) {
  Strings lines = lines_of(outcome.errors);
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with('[') && (mentions(line, "mca:") || mentions(line, "select:") || mentions(line, "btl:") ||
                                     mentions(line, "mtl:") || mentions(line, "mtl_ofi_component.c"));
  });
  outcome.errors = join(lines, "\n");
  outcome.errors.erase(0, mentions(outcome.errors, "-----") ? outcome.errors.find("-----") : 0);
  return unavailable("the MPI job {}", outcome.describe());
}

int usable_cores() {
  static const auto cores = static_cast<int>(HwlocTopology(false).objects(HWLOC_OBJ_CORE).size());
  return cores;
}

}  // namespace

Command launch_command(const MpiInstallation& mpi, const JobShape& shape, const Strings& program) {
  Command command{{mpi.mpirun, "-n", std::to_string(shape.ranks)}};
  Strings& arguments = command.arguments;
  for (const auto& [name, value] : shape.settings) command.environment[name] = value;
  command.environment.insert(
      {{"OMPI_ALLOW_RUN_AS_ROOT", "1"}, {"OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"}, {"IPATH_NO_BACKTRACE", "1"}});
  const auto ranks = static_cast<std::size_t>(shape.ranks), hosts = std::min(shape.hosts.size(), ranks);
  Strings slots;
  for (std::size_t index = 0; index < hosts; ++index)
    slots.push_back(fmt::format("{}:{}", shape.hosts[index], (ranks + hosts - 1 - index) / hosts));
  if (shape.use_srun) {
    arguments = {"srun", "--overlap", "--input=0", "--ntasks=" + std::to_string(ranks),
                 "--nodes=" + std::to_string(std::max<std::size_t>(hosts, 1))};
    if (hosts > 0)
      arguments.push_back("--nodelist=" +
                          join({shape.hosts.begin(), shape.hosts.begin() + static_cast<long>(hosts)}, ","));
  } else if (mpi.is_open_mpi()) {
    if (hosts > 0) append(arguments, {"--host", join(slots, ",")});
    if (hosts == 0 && shape.ranks > usable_cores()) arguments.emplace_back("--oversubscribe");
    if (!shape.bind) append(arguments, {"--bind-to", "none"});
    for (const auto& variable : command.environment)  // mpirun forwards only its own variables
      if (const std::string& name = variable.first;
          hosts > 0 && is_fabric_variable(name) && !mentions(name, "_MCA_") && !name.starts_with("IPATH_"))
        append(arguments, {"-x", name});
  } else if (hosts > 0) {
    append(arguments, {"-hosts", join(slots, ",")});
  } else if (shape.bind && shape.ranks <= usable_cores()) {
    append(arguments, {"-bind-to", "core"});
  }
  append(arguments, program);
  return command;
}

Job::Job(const Worker& worker, JobShape shape, bool trace)
    : kind_(worker.mpi.kind), timeout_(shape.timeout), child_(worker_command(worker, shape, trace)) {
  const double start = now_seconds();
  const Json layout = Json::parse(ask("layout"));
  startup_seconds_ = now_seconds() - start;
  if (member(layout, "protocol") != 1)
    throw unavailable("{} is a worker of another version; build it again", worker.program.string());
  const Json& ranks = layout.at("ranks");
  if (ranks.size() != static_cast<std::size_t>(shape.ranks))
    throw unavailable(
        "the job has {} rank(s), not {}: the launcher and the worker belong to different MPIs; check --mpi and "
        "--worker, and with srun SLURM_MPI_TYPE",
        ranks.size(), shape.ranks);
  std::map<std::string, int> placed;
  for (const auto& rank : ranks)
    if (++placed[text_of(rank, "host")] > rank.at("cpus").get<int>()) crowded_host_ = text_of(rank, "host");
  if (shape.hosts.empty() && !shape.use_srun && shape.ranks > usable_cores()) crowded_host_ = host_name();
}

std::string Job::ask(const std::string& command, double extra_seconds) {
  child_.send_line(command);
  try {
    return child_.expect_message(Deadline(timeout_ + extra_seconds), "the MPI job");
  } catch (const Error& error) {
    rethrow_if_interrupted(error);
    const Outcome outcome = child_.finish(Deadline(0));
    if (!mentions(outcome.errors, "] mca: base:")) throw;
    throw failure_of(outcome);
  }
}

void Job::bind(int first_cpu, int last_cpu) { ask(fmt::format("bind {} {}", first_cpu, last_cpu)); }

std::vector<MessageTiming> Job::time_messages(const MessageTest& test, double extra_seconds) {
  const Json answer =
      Json::parse(ask(fmt::format("p2p {} {} {} {:d} {:.0f} {} {}", test.operation, test.mode, test.payload,
                                  test.verify, test.seconds * 1e6, test.iterations, fmt::join(test.sizes, " ")),
                      extra_seconds));
  std::vector<MessageTiming> timings;
  for (const auto& size : answer.at("sizes")) {
    timings.push_back({size.at("bytes"), size.at("count"), size.get<Summary>(), std::nullopt});
    if (size.at("wrong_byte") >= 0) timings.back().wrong_byte = size.at("wrong_byte").get<std::uint64_t>();
  }
  return timings;
}

CollectiveTiming Job::time_collective(const CollectiveTest& test) {
  const Json answer = Json::parse(ask(fmt::format("collective {} {} {} {} {:.0f} {}", test.collective, test.algorithm,
                                                  test.fanout, test.segment, test.seconds * 1e6, test.bytes)));
  const Json& time = answer.at("microseconds").at(0);
  return time.is_number() ? CollectiveTiming{CallResult::right, time} : CollectiveTiming{time.get<CallResult>()};
}

double Job::time_cache_line() { return Json::parse(ask("cacheline")).value("microseconds", 0.0); }

StringMap Job::variables(const Strings& names) {
  return Json::parse(ask("variables " + join(names, " "))).at("variables").get<StringMap>();
}

MpiPath Job::finish(bool forgives_hang) {
  child_.send_line("quit");
  const Outcome outcome =
      child_.finish(Deadline(forgives_hang ? std::min(timeout_, 5 + 4 * startup_seconds_) : timeout_));
  if (!outcome.ok() && !(forgives_hang && outcome.timed_out)) throw failure_of(outcome);
  const std::string log = outcome.output + outcome.errors;
  return kind_ == "openmpi" ? open_mpi_path(log) : mpich_path(log);
}

}  // namespace ompitool
