# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: infiniband
description: UCX for Open MPI, and the verbs provider for libfabric.
provider: verbs
tested: Matched against fixtures only; never run on this hardware.
match:
  fabric: infiniband
mca:
  pml: ucx
env:
  FI_PROVIDER: verbs
  I_MPI_OFI_PROVIDER: verbs
