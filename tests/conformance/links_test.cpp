// One suite for every Link. OMPITOOL_TEST_LINKS lists TRANSPORT/PROVIDER/ENDPOINT/DEVICE, separated by blanks.
#include <sys/wait.h>

#include "libcore/base/units.hpp"
#include "tests/support/testing.hpp"
#include "transports/pingpong.hpp"

namespace ompitool {
namespace {

constexpr std::uint64_t region_bytes = 300'000;

std::vector<LinkRequest> links_under_test() {
  std::string list = environment_value("OMPITOOL_TEST_LINKS");
  if (list.empty()) {
    list = "shm shm/ring tcp ofi/tcp;ofi_rxm/rdm ofi/tcp/msg ofi/shm/rdm";
  }

  std::vector<LinkRequest> links;
  for (const auto& entry : split(list, " ")) {
    Strings parts = lines_of(replace_all(entry, "/", "\n"));
    parts.resize(4);
    const bool ring_only = parts[1] == "ring";
    links.push_back({parts[0], parts[1], parts[3], parts[2], parts[0] != "tcp" && !ring_only, true, region_bytes,
                     resolve_tunables({{"shm_mechanism", ring_only ? "ring" : "auto"}})});
  }

  return links;
}

/// What went wrong, by the name of the case.
StringMap exercise(Leader& leader, const LinkRequest& link) {
  StringMap faults;
  const auto expect_intact = [&](const Run& run) {
    if (const auto wrong = leader.verify(run)) {
      faults[fmt::format("operation {}, {} bytes at {}", static_cast<int>(run.operation), run.bytes, run.offset)] =
          fmt::format("byte {} is wrong", *wrong);
    }
  };
  for (const std::uint64_t bytes : {1U, 8U, 56U, 57U, 64U, 65U, 4096U, 8193U, 131071U, 131072U, 300000U}) {
    expect_intact({.bytes = bytes});
  }

  // Streams wrap every ring and queue; a message lost or doubled would derail the check after it.
  for (const Mode mode : {Mode::latency, Mode::bandwidth, Mode::bibandwidth}) {
    for (const auto& [bytes, window] : {std::pair{8U, 64U}, {140000U, 3U}}) {
      std::vector<std::uint64_t> samples(mode == Mode::latency && bytes == 8 ? 300 : 5);
      leader.run(
          {.mode = mode, .payload = Payload::touch, .bytes = bytes, .rounds = samples.size() + 1, .window = window},
          samples);
      if (has(samples, 0U)) {
        faults["samples"] = "a round was not timed";
      }

      expect_intact({.bytes = bytes});
    }
  }

  for (const Operation operation :
       link.one_sided ? std::vector{Operation::put, Operation::get} : std::vector<Operation>()) {
    for (const auto& [offset, bytes] :
         {std::pair<std::uint64_t, std::uint64_t>{1, region_bytes}, {region_bytes, 1}, {UINT64_MAX - 3, 8}}) {
      const Run outside{.operation = operation, .bytes = bytes, .offset = offset};
      if (!mentions(refusal([&] { leader.run(outside); }), "inside the region")) {
        faults[fmt::format("offset {}", offset)] = "was not refused";
      }
    }

    leader.run({.operation = operation, .mode = Mode::bandwidth, .bytes = 100, .rounds = 5, .window = 64});
    for (const auto& [offset, bytes] : {std::pair<std::uint64_t, std::uint64_t>{0, 1},
                                        {3, 13},
                                        {4095, 70001},
                                        {region_bytes - 1, 1},
                                        {0, region_bytes}}) {
      expect_intact({.operation = operation, .bytes = bytes, .offset = offset});
    }
  }

  return faults;
}

/// What the function returns or throws. Fabric libraries must not be loaded into the test program itself.
std::string in_own_process(const std::function<std::string()>& function) {
  const fs::path file = fs::temp_directory_path() / random_token();
  const pid_t pid = fork();
  if (pid == 0) {
    alarm(240);
    const std::string error = refusal([&] { write_atomically(file, function()); });
    if (!error.empty()) {
      write_atomically(file, error);
    }

    _exit(0);
  }

  waitpid(pid, nullptr, 0);
  std::string text = try_read(file).value_or("it crashed or hung");
  fs::remove(file);
  return text;
}

}  // namespace

TEST_CASE("every link carries every byte", "[conformance]") {
  for (const auto& link : links_under_test()) {
    INFO(link.transport << " " << link.provider << " " << link.endpoint << " " << link.device);
    const Fd listener = bind_socket("127.0.0.1", 0);
    const int port = SocketAddress::local_end(listener).port();
    const auto follower = start_waiting_follower(listener, {"secret"}, 60);
    const std::string faults = in_own_process([&] {
      Leader leader(connect_to("127.0.0.1", port, Deadline(60)), {"secret"}, 60);
      leader.open(link);
      return serialise(exercise(leader, link));
    });
    CHECK(faults == "{}");
    const Outcome outcome = follower->finish(Deadline(20));
    INFO(outcome.describe());
    CHECK(outcome.ok());
  }
}

}  // namespace ompitool
