# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: roce
description: UCX for Open MPI, and the verbs provider for libfabric.
provider: verbs
tested: Selected on Soft-RoCE; never run on RoCE hardware.
match:
  fabric: roce
mca:
  pml: ucx
env:
  FI_PROVIDER: verbs
  I_MPI_OFI_PROVIDER: verbs
