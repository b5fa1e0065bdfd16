#include "transports/control/socket.hpp"

#include <netdb.h>
#include <netinet/in.h>

#include <cstring>

#include "libcore/base/error.hpp"
#include "libcore/base/subnet.hpp"
#include "libcore/host/collectors.hpp"

namespace ompitool {

std::vector<SocketAddress> SocketAddress::resolve(const std::string& host, int port) {
  addrinfo hints{}, *list = nullptr;
  hints.ai_socktype = SOCK_STREAM;
  const std::string bare = host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
  if (const int status = getaddrinfo(bare.c_str(), std::to_string(port).c_str(), &hints, &list); status != 0) {
    throw unavailable("cannot resolve {}: {}; check the name", printable(host), gai_strerror(status));
  }

  const Owned<addrinfo> owner(list, freeaddrinfo);
  std::vector<SocketAddress> addresses;
  for (const addrinfo* entry = list; entry != nullptr; entry = entry->ai_next) {
    SocketAddress& address = addresses.emplace_back();
    address.length = entry->ai_addrlen;
    std::memcpy(&address.storage, entry->ai_addr, entry->ai_addrlen);
  }

  return addresses;
}

SocketAddress SocketAddress::local_end(const Fd& socket) {
  SocketAddress address;
  getsockname(socket.get(), address.get(), &address.length);
  return address;
}

std::string SocketAddress::host() const {
  return std::string(without_prefix(Subnet::of(get()).value_or(Subnet()).address(), "::ffff:"));
}

// The port lies at the same place in both families.
int SocketAddress::port() const {
  return ntohs(reinterpret_cast<const sockaddr_in*>(&storage)->sin_port);
}

Fd open_socket(const SocketAddress& address, int type) {
  return Fd(socket(address.storage.ss_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

void set_option(const Fd& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

Fd bind_socket(const std::string& address, int port, int type) {
  for (const auto& name : address.empty() ? Strings{"::", "0.0.0.0"} : Strings{address}) {
    const SocketAddress place = SocketAddress::resolve(name, port).at(0);
    Fd socket = open_socket(place, type);
    if (!socket) {
      continue;
    }
    if (type == SOCK_STREAM) {
      set_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
    }
    if (name == "::") {
      set_option(socket, IPPROTO_IPV6, IPV6_V6ONLY, 0);
    }
    if (bind(socket.get(), place.get(), place.length) == 0 && (type != SOCK_STREAM || listen(socket.get(), 128) == 0)) {
      return socket;
    }
  }

  throw unavailable("cannot listen on {} port {}: {}; choose another with --bind or --port",
                    address.empty() ? "all addresses," : address, port, system_reason());
}

Fd accept_connection(const Fd& listener, const Deadline& deadline) {
  while (wait_ready(listener.get(), POLLIN, deadline)) {
    if (Fd socket(accept4(listener.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)); socket) {
      return socket;
    }
    if (deadline.passed()) {
      break;
    }
  }

  return Fd();
}

int connection_error(const Fd& socket) {
  int error = 0;
  socklen_t length = sizeof error;
  getsockopt(socket.get(), SOL_SOCKET, SO_ERROR, &error, &length);
  return error;
}

Fd connect_to(const std::string& host, int port, const Deadline& deadline,
              const std::function<void(const Fd&)>& prepare) {
  int error = 0;
  for (const auto& address : SocketAddress::resolve(host, port)) {
    Fd socket = open_socket(address, SOCK_STREAM);
    if (prepare) {
      prepare(socket);
    }

    error = connect(socket.get(), address.get(), address.length) == 0 ? 0 : errno;
    if (error == EINPROGRESS) {
      error = wait_ready(socket.get(), POLLOUT, deadline) ? connection_error(socket) : ETIMEDOUT;
    }
    if (error == 0) {
      return socket;
    }
  }

  throw unavailable("cannot connect to {} port {}: {}; {}", host, port, system_reason(error),
                    error == ECONNREFUSED ? "start `ompitool pingpong --listen` there first, with the same --port"
                                          : "check the route and any firewall");
}

std::string address_of_interface(const std::string& name, const std::string& like) {
  Root root;
  Strings usable;
  for (auto& interface : collect_interfaces(root)) {
    if (interface.addresses.empty()) {
      continue;
    }

    usable.push_back(interface.name);
    if (interface.name != name) {
      continue;
    }

    std::stable_partition(interface.addresses.begin(), interface.addresses.end(),
                          [&](const std::string& address) { return has(address, ':') == has(like, ':'); });
    return split(interface.addresses[0], "/")[0];
  }

  throw unavailable("{} is not an interface with an address; choose from {}", printable(name), join(usable));
}

}  // namespace ompitool
