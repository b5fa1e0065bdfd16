#include "libcore/base/record.hpp"

#include "libcore/host/snapshot.hpp"
#include "tests/support/testing.hpp"

namespace ompitool {

TEST_CASE("a record is read back as it was written") {
  Snapshot node;
  node.host = "n\"1";
  node.limits.memlock = -1;
  node.limits.shm_free = UINT64_MAX;
  node.adapters.push_back({.name = "mlx5_0", .ports = {{.errors = {{"symbol_error", 7}}}}});
  const std::string text = serialise(node);
  const auto again = deserialise<Snapshot>(text);
  CHECK(serialise(again) == text);
  CHECK(again.host == node.host);
  CHECK(again.limits.shm_free == UINT64_MAX);
  CHECK(again.adapters.at(0).ports.at(0).errors.at("symbol_error") == 7);
  CHECK(!again.processors);
}

TEST_CASE("a missing key keeps its default, and a value of another kind is refused") {
  CHECK(deserialise<Port>(R"({"later": 1})").number == 1);
  CHECK(refusal([] { deserialise<Port>(R"({"gids": 5})"); }) == "expected a list, not 5");
  CHECK(mentions(refusal([] { deserialise<Finding>(R"({"severity": "dire"})"); }), "one of error, warning, info"));
}

TEST_CASE("property: a damaged record is refused, or read as one that can be written again") {
  std::mt19937 random(9);
  const std::string whole = serialise(Adapter{.name = "a", .ports = {{.gids = {{}}}}, .pci = PciDevice{"0"}});
  for (int trial = 0; trial < 500; ++trial) {
    std::string text = whole;
    text.replace(random() % text.size(), random() % 4,
                 jumble(random, {"null", "[", "]", "{}", "\"", "-1", "1e99", ","}, 3));
    std::string once;
    if (refusal([&] { once = serialise(deserialise<Adapter>(text)); }).empty()) {
      CHECK(serialise(deserialise<Adapter>(once)) == once);
    }
  }
}

}  // namespace ompitool
