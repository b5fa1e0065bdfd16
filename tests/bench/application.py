"""tune for real applications on two hosts over UCX. Needs Debian's lammps, lammps-examples and quantum-espresso(-data)."""

import random
import re
import statistics

from bench.pairing import report
from support.harness import FORCE_UCX, SOURCE

MPIRUN = "mpirun -H n1,n2 -x OMP_NUM_THREADS=1"
BY_HAND = "-x UCX_TCP_TX_SEG_SIZE=256k -x UCX_TCP_RX_SEG_SIZE=256k -x UCX_RNDV_THRESH=inf"
SILICON = """&control
 pseudo_dir='/usr/share/espresso/pseudo', outdir='./out', disk_io='none'
/
&system
 ibrav=2, celldm(1)=10.2, nat=2, ntyp=1, ecutwfc=60
/
&electrons
/
ATOMIC_SPECIES
Si 28.086 Si.pz-vbc.UPF
ATOMIC_POSITIONS alat
Si 0 0 0
Si .25 .25 .25
K_POINTS automatic
4 4 4 1 1 1
"""
LAMMPS = ("lmp -in /usr/share/lammps/examples/melt/in.melt -log none", r"Loop time of ([0-9.]+)")
ESPRESSO = ("pw.x -in silicon.in", r"PWSCF .* ([0-9.]+)s WALL")


def times_by_own_clock(sh, commands, pattern, rounds):
    """For each command, the time that the application prints in each of so many shuffled rounds."""
    rng = random.Random(1)
    script = [f"({commands[name]}) </dev/null >>{name}.log" for _ in range(rounds) for name in rng.sample(list(commands), len(commands))]
    sh.lab("-n 2", "\n".join(["rm -f *.log", *script]), timeout=3600)
    return {name: [float(number) for number in re.findall(pattern, sh.read(f"{name}.log"))] for name in commands}


def median_ratio(above, below):
    return statistics.median(a / b for a, b in zip(above, below, strict=True))


def tune_for(sh, command):
    sh.lab("-n 2", f"ompitool tune -o app.yaml --budget 300s --format json -- {MPIRUN} {command} >report.json")
    return sh.load("report.json")


def judge_application(sh, command, pattern):
    sh.env.update(FORCE_UCX)
    sh.write("silicon.in", SILICON)
    tuned = tune_for(sh, command)
    print(f"{tuned['settings']}, for which it claims {tuned['application']['gain']}x")
    report("seconds", tuned["conditions"]["seconds"], high=300)
    report("runs of the application", tuned["application"]["runs"], high=25)

    times = times_by_own_clock(sh, {
        "defaults": f"{MPIRUN} {command}", "hand": f"{MPIRUN} {BY_HAND} {command}",
        "profile": f'eval "$(ompitool params export app.yaml --as sh)"; {MPIRUN} {command}'}, pattern, 25)
    ours, theirs = (median_ratio(times["defaults"], times[name]) for name in ("profile", "hand"))
    report(f"points of gain ({ours:.3f}x) over the settings picked by hand ({theirs:.3f}x)", 100 * (ours - theirs), low=-3)


def bench_tune_lammps(sh):
    judge_application(sh, *LAMMPS)


def bench_tune_espresso(sh):
    judge_application(sh, *ESPRESSO)


def bench_tune_no_gain(sh):
    """A job that is nearly all MPI, with messages too short for any of the settings."""
    sh.env.update(FORCE_UCX)
    sh(f"mpicc -O2 {SOURCE}/tests/support/ring.c -o ring")
    report("runs of 20 that keep a setting", sum(bool(tune_for(sh, "./ring 10000 8 0")["settings"]) for _ in range(20)), high=1)


def bench_trace(sh):
    sh.env.update(FORCE_UCX)
    command, pattern = LAMMPS
    sh(f"mpicc -O2 -shared -fPIC -fvisibility=hidden -Wl,--as-needed {SOURCE}/libcore/mpi/tracer/*.c -o tracer.so; mkdir traces")
    tracing = f"-x LD_PRELOAD={sh.folder}/tracer.so -x OMPITOOL_TRACE={sh.folder}/traces"
    times = times_by_own_clock(sh, {"plain": f"{MPIRUN} {command}", "traced": f"{MPIRUN} {tracing} {command}"}, pattern, 60)
    assert len(list(sh.folder.glob("traces/*.json"))) == 120
    report("LAMMPS's time with the tracer, over that without", median_ratio(times["traced"], times["plain"]), high=1.03)
