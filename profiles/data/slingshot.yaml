# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: slingshot
description: The cxi provider.
provider: cxi
tested: Matched against fixtures only; never run on this hardware.
match:
  fabric: slingshot
mca:
  pml: cm
  mtl: ofi
  mtl_ofi_provider_include: cxi
env:
  FI_PROVIDER: cxi
  I_MPI_OFI_PROVIDER: cxi
