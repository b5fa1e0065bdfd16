# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: omnipath
description: PSM2.
provider: psm2
tested: Matched against fixtures only; never run on this hardware.
match:
  fabric: omnipath
mca:
  pml: cm
  mtl: psm2
env:
  FI_PROVIDER: psm2
  I_MPI_OFI_PROVIDER: psm2
