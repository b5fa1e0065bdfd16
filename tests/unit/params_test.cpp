#include "libcore/mpis/mpich/mpich.hpp"
#include "libcore/mpis/openmpi/listings.hpp"
#include "libcore/mpis/openmpi/rules.hpp"
#include "libcore/mpis/openmpi/translation.hpp"
#include "libcore/params/registry_cache.hpp"
#include "libcore/params/values.hpp"
#include "libcore/ucx/variables.hpp"
#include "profiles/profile.hpp"
#include "tests/support/testing.hpp"

namespace ompitool {
namespace {

std::string settings_in(std::string_view text) {
  Strings found;
  for (const auto& setting : parse_mca_file(text, "f").settings) {
    found.push_back(fmt::format("{}:{}=<{}>", setting.line, setting.name, setting.value));
  }

  return join(found, " ");
}

Strings ids_of(const Findings& findings) {
  Strings ids;
  for (const auto& finding : findings) {
    ids.push_back(finding.id.text());
  }

  return ids;
}

}  // namespace

TEST_CASE("MCA files are read as Open MPI reads them") {
  CHECK(settings_in(" a = b  c \n// x\n/* y\nz=1 */ d=e # f\n") == "1:a=<b  c> 4:d=<e # f>");
  CHECK(settings_in("a = \"q\"\r\nb =\n") == "1:a=<\"q\"\r> 2:b=<>");
  CHECK(settings_in("export a=1\n# b = 2") == "2:b=<2>");
  CHECK(settings_in("--mca a 1 -mca b \"x y\" \n-x A=1\n") == "1:a=<1> 1:b=<x y>");
}

TEST_CASE("property: the MCA parser's lines exist, and what it reads can be written and read again") {
  std::mt19937 random(4);
  for (int trial = 0; trial < 3000; ++trial) {
    const std::string text =
        jumble(random, {"a", "=", " ", "\n", "\r", "#", "/*", "*/", "--mca ", "-x ", "\"", "'", "\t", "\f"});
    const McaFile file = parse_mca_file(text, "f");
    for (const int line : file.error_lines) {
      CHECK(static_cast<std::size_t>(line) <= lines_of(text).size());
    }

    for (const auto& setting : file.settings) {
      if (trim(setting.value) == setting.value) {
        CHECK(settings_in(setting.name + "=" + setting.value + "\n") ==
              fmt::format("1:{}=<{}>", setting.name, setting.value));
      }
    }
  }
}

TEST_CASE("values, and what their writers meant") {
  const Parameter size{.name = "s", .type = "size_t"}, number{.name = "i", .type = "int"},
      truth{.name = "b", .type = "bool"};
  for (const auto& [text, value] : StringMap{{"4KiB", "4096"},
                                             {"1.5m", "1"},
                                             {"64 k", "64"},
                                             {"010", "8"},
                                             {"0x10", "16"},
                                             {"banana", "0"},
                                             {"-1", "18446744073709551615"}}) {
    CHECK(read_value(size, text).value == value);
  }

  CHECK(!read_value(number, "4g").value);
  CHECK(!read_value(truth, "TRUE").value);
  CHECK(!read_value(number, "8k", Dialect::mpich).value);
  CHECK(intended_value(size, "1.5m", Dialect::mca) == "1572864");
  CHECK(intended_value(truth, "on", Dialect::mca) == "1");
  CHECK(!intended_value(size, "banana", Dialect::mca));
}

TEST_CASE("translation between the series") {
  using Pair = std::pair<std::string, std::string>;
  CHECK(translate("btl", "^vader,tcp", series_of("5.0")) == Pair{"btl", "^sm,tcp"});
  CHECK(translate("btl_sm_eager_limit", "1", series_of("4.1")) == Pair{"btl_vader_eager_limit", "1"});
  CHECK(translate("btl_vader_single_copy_mechanism", "none", series_of("5.0")) == Pair{"smsc", "^cma,knem,xpmem"});
  CHECK(translate("smsc", "^cma", series_of("4.1")) == Pair{"btl_vader_single_copy_mechanism", "none"});
}

TEST_CASE("ompi_info's awkward lines") {
  Registry registry = parse_ompi_info(
      "mca:a:b:param:x:value:\"p:q\"\nmca:a:b:param:x:help:one: two\nthree\nmca:a:b:pvar:y:class:level\n"
      "mca:a:b:param:z:value:1\nmca:a:b:param:z:synonym_of:name:hidden\n");
  registry.build_index();
  CHECK(registry.find("x")->default_value == "p:q");
  CHECK(registry.find("x")->help == "one: two\nthree");
  CHECK(registry.find("y") == nullptr);
  CHECK(registry.find("z")->name == "hidden");
}

TEST_CASE("property: every name that a listing parser returns can be found") {
  std::mt19937 random(5);
  const Strings pieces = {"mca:a:b:param:",
                          "x:",
                          "y:",
                          "value:",
                          "synonym_of:name:",
                          "enumerator:",
                          ":",
                          "\n",
                          "MCA a: \"b\" (current value: \"",
                          ", data source: ",
                          ")",
                          "\tMPIR_CVAR_A",
                          "\t",
                          "=",
                          "UCX_A",
                          "# ",
                          "# syntax: ",
                          "# inherits: UCX_B",
                          "# alias of: UCX_A",
                          "[a|b]",
                          "x"};
  for (int trial = 0; trial < 1000; ++trial) {
    const std::string text = jumble(random, pieces);
    for (const auto parse : {parse_ompi_info, parse_wrapped_info, parse_mpivars, parse_ucx_info}) {
      Registry registry = parse(text);
      registry.build_index();
      for (const auto& parameter : registry.parameters) {
        CHECK(registry.find(parameter.name) != nullptr);
      }

      const std::string packed = pack_registry(registry);
      CHECK(pack_registry(unpack_registry(packed).value()) == packed);
      CHECK(!unpack_registry(packed.substr(0, packed.size() - 1)));
    }
  }
}

TEST_CASE("the traps of a rules file") {
  const auto ids = [](const char* text) { return ids_of(lint_rules_file(text, "f", "4.1.4")); };
  CHECK(ids("1 2 2  1 1 0 0 0 0  4 1 0 3 0 0").empty());
  CHECK(ids("1 2 1 4 1 0 3 0 0") == Strings{"rules.first-block"});
  CHECK(ids("1 3 1 2 1 0 5 0 0") == Strings{"rules.two-process"});
  CHECK(ids("1 2 1 1 1 0 9 0 0") == Strings{"rules.unknown-algorithm"});
  CHECK(ids("1 2 1 1 2 0 3 0 0") == Strings{"rules.malformed"});
  CHECK(ids("1 2 1 1 1 64 3 0 0") == Strings{"rules.malformed"});
  CHECK(ids("1 2 1 1 1 0 3 0 0 64 4 0 0") == Strings{"rules.unread"});
}

TEST_CASE("property: written rules are sound, and survive a profile") {
  std::mt19937 random(6);
  for (int trial = 0; trial < 300; ++trial) {
    Profile profile;
    for (auto count = random() % 5; count > 0; --count) {
      const std::uint64_t ranks = 1 + random() % 6, bytes = random() % 3 * 1024;
      profile.collectives.push_back({random() % 2 == 0 ? "bcast" : "reduce", ranks,
                                     random() % 2 == 0 ? unbounded : ranks, bytes, bytes + random() % 4096,
                                     static_cast<int>(random() % 7), random() % 3, 0});
    }

    const std::string file = format_rules_file(profile.collectives);
    CHECK(lint_rules_file(file, "f", "4.1.4").empty());
    CHECK(format_rules_file(parse_profile(format_profile(profile), "p").collectives) == file);
    CHECK(lint_rules_file(file.substr(0, file.rfind(' ')), "f", "4.1.4").size() ==
          (profile.collectives.empty() ? 0 : 1));
  }
}

TEST_CASE("property: a profile is read, or refused with its line") {
  std::mt19937 random(7);
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string text = "schema: 1\n" + jumble(random,
                                                    {"mca:", "env:", "match:", "collectives:", "\n", "  ", "- ",
                                                     "a: ", "b", "[", "]", "{", "&x ", "*x", "\"", ",", "\t"},
                                                    10);
    const std::string message = refusal([&] { parse_profile(text, "p"); });
    CHECK((message.empty() || glob_matches("p:[0-9]*: *", message)));
  }
}

}  // namespace ompitool
