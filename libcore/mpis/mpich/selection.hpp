#pragma once

#include <memory>

#include "libcore/mpi/algorithms.hpp"

namespace ompitool {

/// Rules as a selection file. Such a file replaces MPICH's whole decision tree, so it is made from the built-in one,
/// which is a string among `library_bytes`, those of libmpi.so. `own_tree` takes its place unless it is empty.
/// Null if there is no whole tree.
std::unique_ptr<AlgorithmLibrary> selection_file_for(std::string_view library_bytes, std::string_view own_tree,
                                                     const std::string& version);

}  // namespace ompitool
