#pragma once

#include <sys/socket.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string>

namespace ompitool {

/// An IPv4 or IPv6 address with a prefix length, as in "10.0.0.7/24".
struct Subnet {
  int family = AF_INET;
  std::array<std::uint8_t, 16> bytes{};
  int prefix = 0;

  static std::optional<Subnet> parse(const std::string& text);
  static std::optional<Subnet> of(const sockaddr* address, const sockaddr* mask = nullptr);
  [[nodiscard]] bool contains(const Subnet& other) const;
  /// "10.0.0.7"
  [[nodiscard]] std::string address() const;
  /// "10.0.0.0/24"
  [[nodiscard]] std::string network() const;
};

}  // namespace ompitool
