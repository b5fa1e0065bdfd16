#pragma once

#include "libcore/params/registry.hpp"

// Parsers for what each library prints about its own parameters.
namespace ompitool {

/// ompi_info --all --parsable
Registry parse_ompi_info(std::string_view output);
/// prte_info --all and pmix_info --all, which have only a wrapped, human format.
Registry parse_wrapped_info(std::string_view output);
Registry parse_mpivars(std::string_view output);
/// ucx_info -c -f
Registry parse_ucx_info(std::string_view output);

}  // namespace ompitool
