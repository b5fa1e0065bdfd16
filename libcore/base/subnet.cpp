#include "libcore/base/subnet.hpp"

#include <arpa/inet.h>

#include <bit>
#include <cstring>

#include "libcore/base/text.hpp"

namespace ompitool {
namespace {

int bits_of(int family) {
  return family == AF_INET ? 32 : 128;
}

Subnet masked(Subnet subnet, int prefix) {
  for (auto& byte : subnet.bytes) {
    byte &= static_cast<std::uint8_t>(0xFF00U >> static_cast<unsigned>(std::clamp(prefix, 0, 8)));
    prefix -= 8;
  }

  return subnet;
}

}  // namespace

std::optional<Subnet> Subnet::parse(const std::string& text) {
  const auto slash = text.find('/');
  Subnet subnet{.family = has(text, ':') ? AF_INET6 : AF_INET};
  const auto prefix =
      slash == std::string::npos ? bits_of(subnet.family) : to_integer(text.substr(slash + 1)).value_or(-1);
  if (prefix < 0 || prefix > bits_of(subnet.family) ||
      inet_pton(subnet.family, text.substr(0, slash).c_str(), subnet.bytes.data()) != 1) {
    return std::nullopt;
  }

  subnet.prefix = static_cast<int>(prefix);
  return subnet;
}

std::optional<Subnet> Subnet::of(const sockaddr* address, const sockaddr* mask) {
  if (address == nullptr || (address->sa_family != AF_INET && address->sa_family != AF_INET6)) {
    return std::nullopt;
  }

  Subnet subnet{.family = address->sa_family, .prefix = bits_of(address->sa_family)};
  if (subnet.family == AF_INET) {
    std::memcpy(subnet.bytes.data(), &reinterpret_cast<const sockaddr_in*>(address)->sin_addr, 4);
  } else {
    std::memcpy(subnet.bytes.data(), &reinterpret_cast<const sockaddr_in6*>(address)->sin6_addr, 16);
  }

  if (const auto bits = of(mask)) {
    subnet.prefix = 0;
    for (const auto byte : bits->bytes) {
      subnet.prefix += std::popcount(byte);
    }
  }

  return subnet;
}

bool Subnet::contains(const Subnet& other) const {
  return family == other.family && masked(*this, prefix).bytes == masked(other, prefix).bytes;
}

std::string Subnet::address() const {
  std::array<char, INET6_ADDRSTRLEN> text{};
  return inet_ntop(family, bytes.data(), text.data(), text.size());
}

std::string Subnet::network() const {
  return masked(*this, prefix).address() + "/" + std::to_string(prefix);
}

}  // namespace ompitool
