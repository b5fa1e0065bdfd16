#pragma once

#include <sys/socket.h>

#include "libcore/base/deadline.hpp"
#include "libcore/base/handle.hpp"
#include "libcore/base/text.hpp"

// Non-blocking IPv4 and IPv6 sockets whose every wait has a deadline.
namespace ompitool {

struct SocketAddress {
  sockaddr_storage storage{};
  socklen_t length = sizeof storage;

  static std::vector<SocketAddress> resolve(const std::string& host, int port);
  static SocketAddress local_end(const Fd& socket);
  [[nodiscard]] const sockaddr* get() const { return reinterpret_cast<const sockaddr*>(&storage); }
  sockaddr* get() { return reinterpret_cast<sockaddr*>(&storage); }
  /// An IPv4 address inside an IPv6 one is given as IPv4.
  [[nodiscard]] std::string host() const;
  [[nodiscard]] int port() const;
};

/// Of the address's family, and not yet bound. Invalid if the system has no such family.
Fd open_socket(const SocketAddress& address, int type);
/// An empty address means all of them; port 0 means any. TCP sockets also listen.
Fd bind_socket(const std::string& address, int port, int type = SOCK_STREAM);
/// Invalid if the deadline passes first.
Fd accept_connection(const Fd& listener, const Deadline& deadline);
/// `prepare` sets options before the connection is made.
Fd connect_to(const std::string& host, int port, const Deadline& deadline,
              const std::function<void(const Fd&)>& prepare = {});
/// The outcome of a connect() that has become writable, as an errno.
int connection_error(const Fd& socket);
/// A failure is ignored.
void set_option(const Fd& socket, int level, int option, int value);
/// An address of the interface, of the same family as `like` if it has one.
std::string address_of_interface(const std::string& name, const std::string& like);

}  // namespace ompitool
