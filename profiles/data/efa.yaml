# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: efa
description: The efa provider.
provider: efa
tested: Matched against fixtures only; never run on this hardware.
match:
  fabric: efa
mca:
  pml: cm
  mtl: ofi
  mtl_ofi_provider_include: efa
env:
  FI_PROVIDER: efa
  I_MPI_OFI_PROVIDER: efa
