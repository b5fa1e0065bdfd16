# What tune searches in Intel MPI's own shared memory; docs/architecture.md explains the keys.
tunables:
  # From this size on, a message is copied once by the kernel, and not twice through the cells.
  - variables: [I_MPI_SHM_CMA_THRESHOLD]
    stages: [shm]
    values: [4718592, 294912, 36864]

  - variables: [I_MPI_SHM_EAGER_THRESHOLD]
    stages: [shm]
    values: [2048, 16384, 65536]

  - variables: [I_MPI_SHM_CELL_FWD_SIZE]
    stages: [shm]
    values: [8192, 65536]
