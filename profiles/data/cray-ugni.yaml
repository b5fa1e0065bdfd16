# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: cray-ugni
description: The ugni BTL on Gemini and Aries, and the gni provider of older libfabric.
provider: gni
tested: Matched against fixtures only; never run on this hardware.
match:
  fabric: ugni
mca:
  pml: ob1
  btl: self,vader,ugni
env:
  FI_PROVIDER: gni
