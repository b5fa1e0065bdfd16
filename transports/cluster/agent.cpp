#include "transports/cluster/agent.hpp"

#include <list>

#include "libcore/base/error.hpp"
#include "libcore/base/json.hpp"
#include "libcore/host/collectors.hpp"
#include "libcore/launch/fleet.hpp"
#include "transports/cluster/pairs.hpp"
#include "transports/cluster/reach.hpp"

namespace ompitool {
namespace {

constexpr double longest_idle = 6 * 3600;

class RequestReader {
 public:
  /// Nothing once input has ended.
  std::optional<Json> next() {
    const Deadline idle(longest_idle);
    while (!has(pending_, '\n')) {
      std::array<char, 4096> buffer{};
      const auto count = wait_ready(STDIN_FILENO, POLLIN, idle) ? read(STDIN_FILENO, buffer.data(), buffer.size()) : 0;
      if (count <= 0 || pending_.size() > (1U << 20U)) return std::nullopt;
      pending_.append(buffer.data(), static_cast<std::size_t>(count));
    }
    const auto end = pending_.find('\n');
    Json request = Json::parse(pending_.substr(0, end), nullptr, false);
    pending_.erase(0, end + 1);
    return request;
  }

 private:
  std::string pending_;
};

/// Serves peers that hold the token: each session in a process of its own, and path probes over UDP.
void serve_peers(const Fd& listener, const Fd& echo, const std::string& token, double timeout) {
  std::list<Child> sessions;
  std::array<pollfd, 2> sockets{{{listener.get(), POLLIN, 0}, {echo.get(), POLLIN, 0}}};
  while (wait_ready(sockets, Deadline(longest_idle))) {
    sessions.remove_if([](Child& session) { return session.ended(); });
    if (sockets[1].revents != 0) answer_path_probe(echo, token);
    Fd socket = accept_connection(listener, Deadline(0));
    if (!socket || sessions.size() >= 64) continue;
    sessions.emplace_back(
        [&] {
          Channel control(std::move(socket), timeout);
          greet(control, token);
          follow(control, {token}, [] {});
        },
        std::vector{socket.get()});
  }
}

class Agent {
 public:
  Json answer(const Json& request) {
    const std::string action = text_of(request, "do");
    if (action == "hello") return hello(request);
    if (action == "listen") return listen(request.at("timeout"));
    // In a child, so that the end of input can cut it short.
    Child work([&] { emit_message({{"value", perform(action, request)}}); });
    Child* const working = &work;
    while (!work.ended()) {
      if (auto message = work.poll_message())
        return message->contains("error") ? Json{{"failure", message->at("error")}} : message->at("value");
      if (wait_ready(STDIN_FILENO, POLLIN, Deadline(0))) throw Error(Status::interrupted, "the first node has gone");
      Child::wait_for_any({&working, 1}, Deadline(0.1));
    }
    return work.expect_message(Deadline(1), action).at("value");
  }

 private:
  Json hello(const Json& request) {
    if (member(request, "protocol") != agent_protocol)
      throw unavailable("ompitool {} here speaks another protocol; install one version on every node",
                        OMPITOOL_VERSION);
    token_ = request.at("token");
    if (request.contains("own_variables"))
      for (const auto& [name, value] : current_environment())
        if ((name.starts_with("OMPI_") || name.starts_with("PMI") || name.starts_with("PRTE_") ||
             name.ends_with("_NO_BACKTRACE") || name.starts_with("MPIR_CVAR_")) &&
            !has(request["own_variables"], name))
          unsetenv(name.c_str());
    return {{"host", host_name()}};
  }

  Json listen(double timeout) {
    const Fd listener = bind_socket("", 0), echo = bind_socket("", 0, SOCK_DGRAM);
    server_.emplace([&] { serve_peers(listener, echo, token_, timeout); }, std::vector{listener.get(), echo.get()});
    return {{"port", SocketAddress::local_end(listener).port()}, {"echo_port", SocketAddress::local_end(echo).port()}};
  }

  [[nodiscard]] Json perform(const std::string& action, const Json& request) const {
    if (action == "snapshot")
      return {
          {"snapshot",
           capture({.mpi = request.at("mpi"), .programs = request.at("programs"), .timeout = request.at("timeout")})}};
    if (action == "reach") return {{"results", try_targets(request.at("targets"), token_)}};
    if (action == "pair") return measure_pair_here(request, token_);
    throw unavailable("this ompitool does not know the request '{}'; install one version on every node",
                      printable(action));
  }

  std::string token_;
  std::optional<Child> server_;
};

}  // namespace

void run_agent() {
  RequestReader reader;
  Agent agent;
  while (const auto request = reader.next()) {
    try {
      emit_message(agent.answer(*request));
    } catch (const Error& error) {
      if (error.status() == Status::interrupted) return;
      emit_message({{"failure", error.what()}});
    }
  }
}

}  // namespace ompitool
