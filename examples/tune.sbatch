#!/bin/bash
# Tunes on two nodes of an allocation, and writes site.yaml. Load the MPI's module first.
#   sbatch tune.sbatch                        for the site
#   sbatch tune.sbatch -- mpirun ./app        for one application; add sbatch's --ntasks-per-node
#SBATCH --job-name=tune
#SBATCH --output=tune.out
#SBATCH --nodes=2
#SBATCH --exclusive
#SBATCH --time=20
set -euo pipefail

# Slurm's count of tasks does not matter: each stage places its own ranks on the allocation's CPUs.
options=(-o site.yaml --hosts allocation)
[[ " $* " == *" --budget"* ]] || options+=(--budget 15m)
ompitool tune "${options[@]}" "$@"
