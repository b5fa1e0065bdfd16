#pragma once

#include "libcore/mpi/mpi.hpp"

namespace ompitool {

/// It is recognised and launched; its settings and its path are not examined.
const Mpi& intel_mpi();

}  // namespace ompitool
