#pragma once

#include "profiles/tune/records/application.hpp"

// Where a traced application's time in MPI goes. Both are empty for one that was not traced.
namespace ompitool::cli {

std::string application_text(const ApplicationReport& report);
std::string application_html(const ApplicationReport& report);

}  // namespace ompitool::cli
