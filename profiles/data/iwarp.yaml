# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: iwarp
description: The verbs provider, because UCX does not support iWARP.
provider: verbs
tested: Run with Open MPI 4.1 on Soft-iWARP; never on iWARP hardware.
match:
  fabric: iwarp
mca:
  pml: cm
  mtl: ofi
  mtl_ofi_provider_include: verbs;ofi_rxm
env:
  FI_PROVIDER: verbs
  I_MPI_OFI_PROVIDER: verbs
