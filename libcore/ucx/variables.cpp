#include "libcore/ucx/variables.hpp"

#include <cstdio>
#include <set>

#include "libcore/base/helper.hpp"
#include "libcore/base/library.hpp"
#include "libcore/params/registry_cache.hpp"
#include "libcore/params/ucx_values.hpp"

namespace ompitool {
namespace {

struct UcxQuestion {
  std::string libucp;

  OMPITOOL_FIELDS(libucp)
};

struct UcxListing {
  std::string version, text;

  OMPITOOL_FIELDS(version, text)
};

UcxListing print_configuration(const UcxQuestion& question) {
  for (const auto& name : keys_of(current_environment())) {
    if (name.starts_with("UCX_") && name != "UCX_CONFIG_DIR" && name != "UCX_MODULE_DIR") {
      unsetenv(name.c_str());
    }
  }

  const SharedLibrary ucx(question.libucp.empty() ? "libucp.so.0" : question.libucp, "libucx0");

  // This loads the transports' modules, which bring their variables with them.
  void* components = nullptr;
  unsigned count = 0;
  ucx.symbol<int(void**, unsigned*)>("uct_query_components")(&components, &count);

  // The values, their documentation, and the hidden ones too. Versions that have no filter ignore the last argument.
  constexpr int what_to_print = 1 | 4 | 8;
  char* text = nullptr;
  std::size_t length = 0;
  Owned<std::FILE> stream(open_memstream(&text, &length), std::fclose);
  ucx.symbol<void(std::FILE*, const char*, int, void*, const char*)>("ucs_config_parser_print_all_opts")(
      stream.get(), "UCX_", what_to_print, ucx.symbol<void>("ucs_config_global_list"), nullptr);
  stream.reset();
  const Owned<char> owner(text, std::free);
  return {ucx.symbol<const char*()>("ucp_get_version_string")(), std::string(text, length)};
}

const HelperTask listing_task("ucx-variables", print_configuration);

/// The files from which UCX takes values, as far as they exist.
std::vector<fs::path> configuration_files(const fs::path& libucp) {
  std::vector<fs::path> files;
  for (const fs::path& folder : {fs::path("/etc/ucx"), libucp.parent_path() / "../etc/ucx", home_folder(),
                                 fs::path(environment_value("UCX_CONFIG_DIR")), fs::path(".")}) {
    if (path_exists(folder / "ucx.conf")) {
      files.push_back(resolved(folder / "ucx.conf"));
    }
  }

  return files;
}

/// The comment above a variable.
struct Documentation {
  Strings help;
  std::string syntax, alias_of;
  Strings inherits;

  void add(const std::string& line) {
    const auto after = [&](std::string_view label) { return std::string(trim(line.substr(label.size()))); };
    if (line.starts_with("syntax:")) {
      syntax = after("syntax:");
    } else if (line.starts_with("alias of:")) {
      alias_of = after("alias of:");
    } else if (line.starts_with("inherits:")) {
      inherits = split(after("inherits:"), ", ");
    } else if (!line.empty()) {
      help.push_back(line);
    }
  }
};

Parameter parameter_of(const std::string& line, const Documentation& documentation) {
  const std::string name = line.substr(0, line.find_first_of("= "));
  Parameter parameter{.name = name,
                      .framework = lower(between(name, "UCX_", "_")),
                      .help = join(documentation.help, " "),
                      .inherits = documentation.inherits};
  apply_ucx_syntax(parameter, documentation.syntax);
  if (!has(line, '=')) {
    parameter.presence = Presence::removed;
    return parameter;
  }

  const std::string printed = line.substr(line.find('=') + 1);
  parameter.default_value = read_ucx_value(parameter, printed).value.value_or(printed);
  return parameter;
}

/// Names such as UCX_IB_SEG_SIZE set several variables at once, and UCX lists them only as what those inherit.
void add_inherited_names(std::vector<Parameter>& parameters, std::set<std::string>& seen) {
  for (const Parameter& heir : std::vector(parameters)) {
    for (const auto& name : heir.inherits) {
      if (heir.presence == Presence::removed || !seen.insert(name).second) {
        continue;
      }

      Parameter& parent = parameters.emplace_back(heir);
      parent.name = name;
      parent.framework = lower(between(name, "UCX_", "_"));
      parent.presence = Presence::hidden;
      parent.inherits.clear();
    }
  }
}

}  // namespace

Registry parse_ucx_info(std::string_view output) {
  // The modules of other hardware bring more names.
  Registry registry{.exhaustive = false};
  std::set<std::string> seen;
  Named<std::string> aliases;
  Documentation documentation;
  for (const auto& line : lines_of(output)) {
    if (line.empty()) {
      documentation = {};
    }
    if (line.starts_with('#')) {
      documentation.add(std::string(trim(line.substr(1))));
    }
    if (!line.starts_with("UCX_")) {
      continue;
    }

    Parameter parameter = parameter_of(line, documentation);
    if (!documentation.alias_of.empty()) {
      aliases.emplace_back(parameter.name, documentation.alias_of);
    }
    if (seen.insert(parameter.name).second) {
      registry.parameters.push_back(std::move(parameter));
    }
  }

  for (const auto& [alias, name] : aliases) {
    if (Parameter* parameter = find_by(registry.parameters, &Parameter::name, name)) {
      add_unique(parameter->inherits, alias);
    }
  }

  add_inherited_names(registry.parameters, seen);
  return registry;
}

Registry list_ucx_variables(const std::string& libucp, double timeout) {
  std::vector<fs::path> sources = {libucp.empty() ? "libucp" : libucp, "/etc/ld.so.cache",
                                   fs::path(libucp).parent_path() / "ucx"};
  append(sources, configuration_files(libucp));
  return cached_registry("ucx", sources, [&] {
    const UcxListing listing = listing_task.run({libucp}, "UCX", timeout);
    Registry registry = parse_ucx_info(listing.text);
    registry.version = listing.version;
    for (Parameter& parameter : registry.parameters) {
      apply_ucx_version(parameter, listing.version);
    }

    return registry;
  });
}

}  // namespace ompitool
