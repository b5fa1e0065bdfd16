#pragma once

#include "libcore/mpi/mpi.hpp"

namespace ompitool {

const Mpi& mvapich();

}  // namespace ompitool
