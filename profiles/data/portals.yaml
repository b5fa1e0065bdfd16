# A starting profile for Open MPI 4.1 and 5.0, MPICH and Intel MPI. It selects a transport and tunes nothing.
schema: 1
name: portals
description: The Portals 4 MTL, as on BXI.
provider: portals4
tested: Matched against fixtures only; never run on this hardware.
match:
  fabric: portals
mca:
  pml: cm
  mtl: portals4
