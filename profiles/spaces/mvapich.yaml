# What tune searches in MVAPICH's own shared memory; docs/architecture.md explains the keys.
tunables:
  # From this size on, a message is copied once by the kernel, and not twice through the cells.
  - variables: [MPIR_CVAR_CH4_IPC_CMA_P2P_THRESHOLD]
    stages: [shm]
    values: [4718592, 294912, 36864]

  - variables: [MPIR_CVAR_CH4_MVP_SHM_POSIX_CELL_SIZE]
    stages: [shm]
    values: [32768, 65536]
    memory: {copies: MPIR_CVAR_CH4_MVP_SHM_POSIX_NUM_CELLS, basis: the cells of each rank's queue}
