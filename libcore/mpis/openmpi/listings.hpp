#pragma once

#include "libcore/params/registry.hpp"

// Parsers for what Open MPI's programs print about their parameters.
namespace ompitool {

/// ompi_info --all --parsable
Registry parse_ompi_info(std::string_view output);
/// prte_info --all and pmix_info --all, which have only a wrapped, human format.
Registry parse_wrapped_info(std::string_view output);

}  // namespace ompitool
