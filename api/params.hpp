#pragma once

#include "api/arguments.hpp"
#include "libcore/base/json.hpp"
#include "libcore/mpis/registries.hpp"
#include "libcore/params/configuration.hpp"

// What the params operations share.
namespace ompitool {

inline const std::string registry_options = " target env-prefix cmdline-id";

/// For --mpi or --target, under --env-prefix and --cmdline-id.
Registries registries_for(const Arguments& arguments);
/// Reading one as an MCA file would misjudge every line. `instead` is the command to run once it is sourced.
void refuse_shell_script(const fs::path& path, std::string_view text, const char* instead);
Namespace namespace_for(const Arguments& arguments);
LaunchChoices launch_choices(const Arguments& arguments);
Json registry_conditions(const Registry& registry);

}  // namespace ompitool
