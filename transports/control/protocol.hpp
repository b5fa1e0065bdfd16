#pragma once

#include "libcore/base/fields.hpp"

// The control protocol's bytes. All numbers are big-endian.
//   frame:   "OMPT", u16 version, u16 type, u32 length, payload
//   payload: u64 numbers, and strings as a u32 length and the bytes
namespace ompitool {

inline constexpr std::uint16_t protocol_version = 1;
inline constexpr std::size_t header_bytes = 12;
inline constexpr std::size_t largest_payload = 65536;
inline constexpr std::uint64_t largest_message = std::uint64_t{1} << 30U;

enum class MessageType : std::uint16_t { hello = 1, open, exchange, run, fill, check, close, failure };
enum class Operation : std::uint8_t { send, put, get };
enum class Mode : std::uint8_t { latency, bandwidth, bibandwidth };
/// reuse leaves the buffers alone, touch writes and reads them, echo sends back what arrived.
enum class Payload : std::uint8_t { reuse, touch, echo };

constexpr auto enum_names(Operation /*any*/) {
  return std::array{"send", "put", "get"};
}

constexpr auto enum_names(Mode /*any*/) {
  return std::array{"latency", "bandwidth", "bibandwidth"};
}

constexpr auto enum_names(Payload /*any*/) {
  return std::array{"reuse", "touch", "echo"};
}

/// What the leader asks both ends to open.
struct LinkRequest {
  std::string transport;
  std::string provider{}, device{}, endpoint{};
  /// Whether put and get are needed.
  bool one_sided = false;
  /// Many pairs share the CPUs: do not bind, and sleep when idle.
  bool shares_cpus = false;
  std::uint64_t capacity = 0;
  /// Every OMPITOOL_MCA_ tunable, as a number.
  std::map<std::string, std::uint64_t> tunables{};
  /// The file to load, or empty for the system's. It is never sent: each end has its own.
  std::string libfabric{};

  OMPITOOL_FIELDS(transport, provider, device, endpoint, one_sided, shares_cpus, capacity, tunables, libfabric)
};

struct Run {
  Operation operation = Operation::send;
  Mode mode = Mode::latency;
  Payload payload = Payload::reuse;
  std::uint64_t bytes = 0;
  /// Where in the region a put or get starts.
  std::uint64_t offset = 0;
  std::uint64_t rounds = 1;
  /// Messages in a round of streaming.
  std::uint64_t window = 1;

  OMPITOOL_FIELDS(operation, mode, payload, bytes, offset, rounds, window)
};

struct Header {
  MessageType type;
  std::size_t length;
};

std::string encode_frame(MessageType type, std::string_view payload);
/// These throw Error at anything malformed, foreign or absurd.
Header decode_header(std::string_view bytes);
std::string encode(const Strings& strings);
Strings decode_strings(std::string_view payload);
std::string encode(const LinkRequest& request);
LinkRequest decode_link_request(std::string_view payload);
std::string encode(const Run& run);
Run decode_run(std::string_view payload);

}  // namespace ompitool
