#include "transports/control/protocol.hpp"

#include "tests/support/testing.hpp"

namespace ompitool {
namespace {

std::string hex(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    text += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  }

  return text;
}

}  // namespace

TEST_CASE("golden bytes: the protocol is big-endian") {
  CHECK(hex(encode_frame(MessageType::hello, encode(Strings{"ab"}))) ==
        "4f4d5054"
        "0001"
        "0001"
        "00000006"
        "00000002"
        "6162");
  CHECK(hex(encode(Run{Operation::get, Mode::bandwidth, Payload::reuse, 0x010203, 4, 0x0506, 64})) ==
        "0000000000000002"
        "0000000000000001"
        "0000000000000000"
        "0000000000010203"
        "0000000000000004"
        "0000000000000506"
        "0000000000000040");
  CHECK(hex(encode(LinkRequest{"t", "p", "", "", true, false, 258, {{"k", 7}}})) ==
        "0000000174"
        "0000000170"
        "00000000"
        "00000000"
        "0000000000000001"
        "0000000000000000"
        "0000000000000102"
        "000000016b"
        "0000000000000007");
}

TEST_CASE("property: a damaged message is refused or within the limits") {
  std::mt19937 random(8);
  for (int trial = 0; trial < 3000; ++trial) {
    std::string run = encode(Run{}), open = encode(LinkRequest{"tcp"}), frame = encode_frame(MessageType::run, "");
    for (std::string* bytes : {&run, &open, &frame}) {
      (*bytes)[random() % bytes->size()] = static_cast<char>(random());
      if (random() % 4 == 0) {
        bytes->resize(random() % bytes->size());
      }
    }

    std::uint64_t bytes = 0, capacity = 0, length = 0;
    refusal([&] { bytes = decode_run(run).bytes; });
    refusal([&] { capacity = decode_link_request(open).capacity; });
    refusal([&] { length = decode_header(frame).length; });
    CHECK((bytes <= largest_message && capacity <= largest_message && length <= largest_payload));
  }
}

}  // namespace ompitool
