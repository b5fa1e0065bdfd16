# What tune searches in UCX; docs/architecture.md explains the keys. The likeliest gain comes first.
tunables:
  # These values are for a command. With the worker, every threshold is predicted from two curves.
  - variables: [UCX_RNDV_THRESH]
    stages: [ucx-shm, ucx-net]
    values: [inf, 256K, 32K, 4K]

  # UCX cannot open TCP if the receive segment is the smaller.
  - variables: [UCX_TCP_TX_SEG_SIZE]
    stages: [ucx-shm, ucx-net]
    transports: [tcp]
    values: [64K, 256K]
    raises: [UCX_TCP_RX_SEG_SIZE]
    with_threshold: true
    memory: {copies: UCX_TCP_TX_BUFS_GROW, basis: &first the buffers that each rank starts with; more are made under load}

  # By default, a message that fits one segment is copied into it, which in 1.13 eats much of a larger one's gain.
  - variables: [UCX_TCP_TX_SEG_SIZE]
    stages: [ucx-shm, ucx-net]
    transports: [tcp]
    values: [64K]
    along_with: {UCX_ZCOPY_THRESH: 8K}
    with_threshold: true

  # A segment holds a header too, so a little more than a power of two lets that size go in one piece.
  - variables: [UCX_RC_MLX5_SEG_SIZE, UCX_DC_MLX5_SEG_SIZE]
    stages: [ucx-shm, ucx-net]
    transports: [rc_mlx5, dc_mlx5]
    values: [16448, 32832]
    with_threshold: true
    memory: {copies: UCX_RC_MLX5_RX_QUEUE_LEN, basis: &queue one receive queue for each rank and device}

  - variables: [UCX_RC_VERBS_SEG_SIZE]
    stages: [ucx-shm, ucx-net]
    transports: [rc_verbs]
    values: [16448, 32832]
    with_threshold: true
    memory: {copies: UCX_RC_VERBS_RX_QUEUE_LEN, basis: *queue}

  # From 64 KiB on, jobs hang.
  - variables: [UCX_POSIX_SEG_SIZE, UCX_SYSV_SEG_SIZE, UCX_XPMEM_SEG_SIZE]
    stages: [ucx-shm]
    transports: &shared_memory [posix, sysv, xpmem]
    values: [32832]
    memory: {copies: UCX_POSIX_RX_BUFS_GROW, basis: *first}

  # How much the kernel copies in one call.
  - variables: [UCX_CMA_SEG_SIZE]
    stages: [ucx-shm]
    transports: [cma]
    values: [4M]

  - variables: [UCX_RNDV_SCHEME]
    stages: [ucx-shm, ucx-net]
    values: [put_zcopy, am]

  - variables: [UCX_ZCOPY_THRESH]
    stages: [ucx-net]
    values: [2K, 64K]

  - variables: [UCX_MAX_RNDV_RAILS]
    stages: [ucx-net]
    needs_rails: true
    values: [1, 2, 4]

  - variables: [UCX_MAX_EAGER_RAILS]
    stages: [ucx-net]
    needs_rails: true
    values: [2]

  # Messages that fit an element of the queue need no segment.
  - variables: [UCX_POSIX_FIFO_ELEM_SIZE, UCX_SYSV_FIFO_ELEM_SIZE, UCX_XPMEM_FIFO_ELEM_SIZE]
    stages: [ucx-shm]
    transports: *shared_memory
    values: [1088]
    memory: {copies: UCX_POSIX_FIFO_SIZE, basis: one queue for each rank}

  # This is in no stage: it only grows with the send segment.
  - variables: [UCX_TCP_RX_SEG_SIZE]
    memory: {copies: UCX_TCP_RX_BUFS_GROW, basis: *first}
