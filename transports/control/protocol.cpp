#include "transports/control/protocol.hpp"

#include "libcore/base/error.hpp"
#include "libcore/base/units.hpp"

namespace ompitool {
namespace {

constexpr std::string_view magic = "OMPT";

struct Writer {
  std::string bytes{};

  Writer& number(std::uint64_t value, unsigned width = 8) {
    while (width-- > 0) {
      bytes += static_cast<char>(value >> (8 * width));
    }

    return *this;
  }

  Writer& text(std::string_view value) {
    number(value.size(), 4).bytes += value;
    return *this;
  }
};

struct Reader {
  std::string_view rest;

  std::string_view take(std::size_t count) {
    if (count > rest.size()) {
      throw unavailable("the peer sent a message that is cut short");
    }

    return std::exchange(rest, rest.substr(count)).substr(0, count);
  }

  std::uint64_t number(unsigned width = 8) {
    std::uint64_t value = 0;
    for (const char byte : take(width)) {
      value = value << 8U | static_cast<unsigned char>(byte);
    }

    return value;
  }

  std::uint64_t at_most(std::uint64_t limit, const char* what) {
    const auto value = number();
    if (value > limit) {
      throw unavailable("the peer asked for {} of {}, and the limit is {}", what, value, limit);
    }

    return value;
  }

  std::string text() { return std::string(take(number(4))); }
};

}  // namespace

std::string encode_frame(MessageType type, std::string_view payload) {
  return Writer{std::string(magic)}
      .number(protocol_version, 2)
      .number(static_cast<std::uint16_t>(type), 2)
      .text(payload)
      .bytes;
}

Header decode_header(std::string_view bytes) {
  Reader reader{bytes};
  if (reader.take(magic.size()) != magic) {
    throw unavailable("the peer does not speak ompitool's protocol; check the port");
  }

  if (const auto version = reader.number(2); version != protocol_version) {
    throw unavailable("the peer speaks protocol version {}, and this is version {}; run the same ompitool on both",
                      version, protocol_version);
  }

  const auto type = reader.number(2), length = reader.number(4);
  if (length > largest_payload) {
    throw unavailable("the peer announced a control message of {}, and the limit is {}", format_size(length),
                      format_size(largest_payload));
  }

  return {static_cast<MessageType>(type), length};
}

std::string encode(const Strings& strings) {
  Writer writer;
  for (const auto& text : strings) {
    writer.text(text);
  }

  return writer.bytes;
}

Strings decode_strings(std::string_view payload) {
  Strings strings;
  for (Reader reader{payload}; !reader.rest.empty();) {
    strings.push_back(reader.text());
  }

  return strings;
}

std::string encode(const LinkRequest& request) {
  Writer writer;
  writer.text(request.transport).text(request.provider).text(request.device).text(request.endpoint);
  writer.number(request.one_sided ? 1 : 0).number(request.shares_cpus ? 1 : 0).number(request.capacity);
  for (const auto& [name, value] : request.tunables) {
    writer.text(name).number(value);
  }

  return writer.bytes;
}

LinkRequest decode_link_request(std::string_view payload) {
  Reader reader{payload};
  LinkRequest request{reader.text(),
                      reader.text(),
                      reader.text(),
                      reader.text(),
                      reader.number() != 0,
                      reader.number() != 0,
                      reader.at_most(largest_message, "a buffer size")};
  while (!reader.rest.empty()) {
    const std::string name = reader.text();
    request.tunables[name] = reader.number();
  }

  return request;
}

std::string encode(const Run& run) {
  return Writer()
      .number(static_cast<std::uint8_t>(run.operation))
      .number(static_cast<std::uint8_t>(run.mode))
      .number(static_cast<std::uint8_t>(run.payload))
      .number(run.bytes)
      .number(run.offset)
      .number(run.rounds)
      .number(run.window)
      .bytes;
}

Run decode_run(std::string_view payload) {
  Reader reader{payload};
  return {static_cast<Operation>(reader.at_most(2, "an operation")),
          static_cast<Mode>(reader.at_most(2, "a mode")),
          static_cast<Payload>(reader.at_most(2, "a payload kind")),
          reader.at_most(largest_message, "a message size"),
          reader.at_most(largest_message, "an offset"),
          reader.at_most(GiB, "a count"),
          reader.at_most(64, "a window")};
}

}  // namespace ompitool
