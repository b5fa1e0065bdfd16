#!/bin/sh
# slurm.conf: HealthCheckProgram=/etc/slurm/healthcheck.sh, HealthCheckInterval=600, HealthCheckNodeState=IDLE
# Drains a node that has an error, so that no job mixes it with healthy ones. On an RDMA cluster, set
# REQUIRE=rdma to also drain a node that has lost its fabric.
PATH=${PATH:+$PATH:}/usr/bin:/bin
REQUIRE=${REQUIRE-}

reason=
if ! report=$(ompitool probe 2>&1); then
  reason=$(printf '%s\n' "$report" | grep -m 1 -e '^error:' -e '^ompitool:')
elif [ -n "$REQUIRE" ] && ! ompitool select --require "$REQUIRE" >/dev/null 2>&1; then
  reason="no $REQUIRE fabric is up"
fi
[ -z "$reason" ] && exit 0
scontrol update NodeName="${SLURMD_NODENAME:-$(hostname -s)}" State=DRAIN Reason="ompitool: $reason"
exit 1
