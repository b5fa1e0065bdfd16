# What tune searches in Open MPI's own transports; docs/architecture.md explains the keys.
# Names are those of 4.1, and become the installed series' own. The likeliest gain comes first.
tunables:
  # The eager limit includes the header, so a little more than a power of two lets that size go eagerly.
  - variables: [OMPI_MCA_btl_vader_eager_limit]
    stages: [shm]
    values: [8320, 16512, 32768, 65664]
    raises: [OMPI_MCA_btl_vader_max_send_size]
    memory: &shm_fragments
      copies: OMPI_MCA_btl_vader_free_list_num
      basis: &fragments the fragments that each rank starts with; more are made under load

  - values_from: single copy
    stages: [shm]

  - variables: [OMPI_MCA_btl_vader_fbox_size]
    stages: [shm]
    values: [8192, 32768]
    memory: {copies: local peers, at_most: OMPI_MCA_btl_vader_fbox_max, basis: one fast box for each busy peer on the node}

  - variables: [OMPI_MCA_btl_vader_max_send_size, OMPI_MCA_btl_vader_rndv_eager_limit]
    stages: [shm]
    values: [65536, 131072]

  - variables: [OMPI_MCA_btl_tcp_eager_limit, OMPI_MCA_btl_tcp_rndv_eager_limit]
    stages: [tcp]
    values: [16512, 131200, 262272]
    raises: [OMPI_MCA_btl_tcp_max_send_size]

  - variables: [OMPI_MCA_btl_tcp_links]
    stages: [tcp]
    values: [2, 4]
    memory:
      copies: remote peers
      each: OMPI_MCA_btl_tcp_endpoint_cache
      basis: one endpoint cache for each further socket, beside the kernel's buffers

  - variables: [OMPI_MCA_btl_tcp_max_send_size, OMPI_MCA_btl_tcp_rdma_pipeline_send_length]
    stages: [tcp]
    values: [524288, 1048576]

  - variables: [OMPI_MCA_btl_tcp_sndbuf, OMPI_MCA_btl_tcp_rcvbuf]
    stages: [tcp]
    values: [262144, 4194304]
    memory: {copies: remote peers, basis: "at most, one socket buffer for each rank on the other hosts"}

  # These are in no stage. They give the memory of a variable that is searched beside another, or grows with one.
  - variables: [OMPI_MCA_btl_vader_max_send_size]
    memory: *shm_fragments

  - variables: [OMPI_MCA_btl_vader_segment_size]
    memory: {copies: 1, basis: one segment in /dev/shm for each rank}

  - variables: [OMPI_MCA_btl_tcp_eager_limit, OMPI_MCA_btl_tcp_max_send_size]
    memory: {copies: OMPI_MCA_btl_tcp_free_list_num, basis: *fragments}
