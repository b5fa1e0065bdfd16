#include "transports/control/channel.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>

#include "libcore/base/error.hpp"

namespace ompitool {

Channel::Channel(Fd socket, double timeout) : socket_(std::move(socket)), timeout_(timeout) {
  set_option(socket_, IPPROTO_TCP, TCP_NODELAY, 1);
}

void Channel::send(MessageType type, std::string_view payload) {
  const std::string frame = encode_frame(type, payload);
  const Deadline deadline(timeout_);
  for (std::size_t sent = 0; sent < frame.size();) {
    const auto count = ::send(socket_.get(), frame.data() + sent, frame.size() - sent, MSG_NOSIGNAL);
    if (count > 0) {
      sent += static_cast<std::size_t>(count);
    }

    if (count < 0 && (errno != EAGAIN || !wait_ready(socket_.get(), POLLOUT, deadline))) {
      throw_if_closed();
      throw unavailable("the peer stopped reading the control connection");
    }
  }
}

std::string Channel::read(std::size_t count, const Deadline& deadline) {
  std::string bytes(count, '\0');
  for (std::size_t received = 0; received < count;) {
    if (!wait_ready(socket_.get(), POLLIN, deadline)) {
      throw unavailable(
          "the peer did not answer within {:.3g} s; it is stopped or cut off, or needs a longer --timeout", timeout_);
    }

    const auto more = recv(socket_.get(), bytes.data() + received, count - received, 0);
    if (more == 0 || (more < 0 && errno != EAGAIN)) {
      throw unavailable("the peer closed the connection; it has ended or was killed");
    }
    if (more > 0) {
      received += static_cast<std::size_t>(more);
    }
  }

  return bytes;
}

Message Channel::receive() {
  const Deadline deadline(timeout_);
  const Header header = decode_header(read(header_bytes, deadline));
  Message message{header.type, read(header.length, deadline)};
  if (message.type == MessageType::failure) {
    throw unavailable("the peer reports: {}", printable(message.payload));
  }

  return message;
}

std::string Channel::expect(MessageType type) {
  Message message = receive();
  if (message.type != type) {
    throw unavailable("the peer sent control message {} where {} was due", static_cast<int>(message.type),
                      static_cast<int>(type));
  }

  return std::move(message.payload);
}

Strings Channel::exchange(const Strings& mine) {
  send(MessageType::exchange, encode(mine));
  Strings theirs = decode_strings(expect(MessageType::exchange));
  if (theirs.size() != mine.size()) {
    throw unavailable("the peer sent {} set-up values where {} were due", theirs.size(), mine.size());
  }

  return theirs;
}

void Channel::report_failure(const std::string& reason) noexcept {
  const std::string frame = encode_frame(MessageType::failure, reason.substr(0, 4096));
  ::send(socket_.get(), frame.data(), frame.size(), MSG_NOSIGNAL);

  // Closing with unread input would reset the connection and lose the reason.
  shutdown(socket_.get(), SHUT_WR);
  std::string unread(largest_payload, '\0');
  recv(socket_.get(), unread.data(), unread.size(), 0);
}

void Channel::throw_if_closed() {
  if (!wait_ready(socket_.get(), POLLRDHUP, Deadline(0))) {
    return;
  }

  while (true) {
    receive();
  }
}

}  // namespace ompitool
