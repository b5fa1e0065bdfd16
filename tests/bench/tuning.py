"""tune's results, judged by programs other than its own worker."""

import itertools
import re
import statistics
import time

import yaml

from bench.pairing import netpipe, paired_ratios, parse_netpipe, report
from support.harness import OPEN_MPI_5


def with_profile(command):
    return f'(eval "$(ompitool params export p.yaml --as sh)"; {command})'


def gains_in_lab(sh, options, command, parse, pairs):
    """The defaults' time over the profile's. `command` leaves its output in the file `out`."""
    sh.lab(options, "".join(f"{run}; mv out {side}{pair}\n" for pair in range(pairs)
                            for side, run in [("before", command), ("after", with_profile(command))][::1 if pair % 2 else -1]), timeout=900)
    runs = {side: iter([parse(sh.read(f"{side}{pair}")) for pair in range(pairs)]) for side in ("before", "after")}
    return paired_ratios(lambda: next(runs["before"]), lambda: next(runs["after"]), pairs)


def netpipe_for_this_mpi(sh):
    """Debian's NetPIPE links libmpi.so.40, which 5.0 also provides."""
    return f"-x LD_LIBRARY_PATH={OPEN_MPI_5}/lib" if str(OPEN_MPI_5) in sh.env["PATH"] else ""


def bench_tune_shm(sh):
    start, peak = time.perf_counter(), 0
    tuner = sh.start("ompitool tune -o p.yaml >table 2>progress")
    while tuner.poll() is None:
        peak = max([peak] + [int(kb) for kb in re.findall(r"VmHWM:\s+(\d+)", open(f"/proc/{tuner.pid}/status").read())])
        time.sleep(0.5)
    report("seconds", time.perf_counter() - start, high=60)
    report("MB", peak / 1000, high=100)
    settings = dict(line[7:].split("=", 1) for line in sh("ompitool params export p.yaml --as slurm").stdout.splitlines())
    print(settings)
    launch, gains = "--mca pml ob1 --mca btl self,vader " + netpipe_for_this_mpi(sh), {}
    for low, high, repeats in ((8, 2048, 2000), (4096, 65536, 500), (131072, 4 << 20, 15)):
        gains |= paired_ratios(lambda: netpipe(sh, low, high, repeats, launch), lambda: netpipe(sh, low, high, repeats, launch, **settings), 31)
    print(" ".join(f"{size}:{gain:.2f}" for size, gain in sorted(gains.items())))
    by_hand = {"OMPI_MCA_btl_sm_eager_limit" if netpipe_for_this_mpi(sh) else "OMPI_MCA_btl_vader_eager_limit": "32768"}
    hand_gains = paired_ratios(lambda: netpipe(sh, 4096, 16384, 500, launch), lambda: netpipe(sh, 4096, 16384, 500, launch, **by_hand), 31)
    ours, hand = (statistics.geometric_mean(by_size[size] for size in (4096, 8192, 16384)) for by_size in (gains, hand_gains))
    report("NetPIPE gain at 4, 8 and 16 KiB with an eager limit of 32 KiB", hand)
    report("the same with the profile", ours, low=2 if hand >= 2 else None)
    report("time at the worst size, against the defaults", 1 / min(gains.values()), high=1.1)


def bench_tune_networks(sh):
    sh.lab("-m 100mbit", "/usr/bin/time -o time -f %e ompitool tune -o p.yaml --hosts n1,n2 --budget 120s >table")
    report("seconds", float(sh.read("time")), high=132)
    print(sh("ompitool params export p.yaml --as sh").stdout, end="")
    command = f"mpirun -H n1,n2 $(env | sed -n 's/^\\(UCX_[A-Z_]*\\)=.*/-x \\1/p') {netpipe_for_this_mpi(sh)} NPopenmpi -l 1048576 -u 1048576 -p 0 -n 5 -o out"
    report("NetPIPE gain at 1 MiB", gains_in_lab(sh, "-m 100mbit", command, parse_netpipe, 7)[1 << 20], low=20)


def bench_tune_collectives(sh):
    options = "-n 4 -r 400mbit"
    sh.env["OMPI_MCA_mpi_yield_when_idle"] = "1"
    sh.build_judge()
    sh.lab(options, "/usr/bin/time -o time -f %e ompitool tune -o p.yaml --hosts 'n[1-4]' --only coll --budget 300s")
    report("seconds", float(sh.read("time")), high=330)
    print(*yaml.safe_load(sh.read("p.yaml"))["evidence"], sep="\n")

    def parse(text):
        return {(name, int(size)): float(spent) for name, size, spent in (line.split() for line in text.splitlines()[:-1])}

    gains = gains_in_lab(sh, options, "mpirun -H n1,n2,n3,n4 ./judge 262144 524288 1048576 2097152 >out", parse, 5)
    for name in ("bcast", "allreduce", "reduce"):
        own = [gain for (collective, _), gain in sorted(gains.items()) if collective == name]
        report(f"{name}, the least gain from 256 KiB to 2 MiB ({', '.join(f'{gain:.2f}' for gain in own)})", min(own), low=1.3)
    sh.lab("-n 5", with_profile("for ranks in 2 3 5; do mpirun -H n1,n2,n3,n4,n5 -n $ranks ./judge 8 262144 2097152; done"))
    print("jobs of 2, 3 and 5 ranks give correct results with the rules")


def bench_tune_idle(sh):
    sh.env.update(OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader,tcp")
    runs = [sh.json("tune -o p.yaml --sizes 8,4k,64k --param btl_tcp_links=2,3,4") for _ in range(20)]
    report("runs of 20 that recommend a TCP parameter for shared memory", sum(bool(run["settings"]) for run in runs), high=1)


def bench_tune_sweep(sh):
    """The sweep gives each combination three launches, then its ten best and the search's choice nine more."""
    grid = {"eager_limit": [4096, 8192, 16384, 32768], "max_send_size": [32768, 65536, 131072], "fbox_size": [4096, 8192, 16384], "fbox_threshold": [16, 4, 64]}
    sh.env.update(OMPI_MCA_pml="ob1", OMPI_MCA_btl="self,vader")
    launch = netpipe_for_this_mpi(sh)
    parameters = " ".join(f"--param btl_vader_{name}={','.join(map(str, values))}" for name, values in grid.items())
    run = sh.json(f"tune -o p.yaml --budget 300s --sizes 2k:16k {parameters}")
    choice = tuple(int(run["settings"].get(f"btl_vader_{name}", values[0])) for name, values in grid.items())

    def cost(combination):
        times = netpipe(sh, 2048, 16384, 300, launch, **{f"OMPI_MCA_btl_vader_{name}": str(value) for name, value in zip(grid, combination)})
        return statistics.geometric_mean(times[size] for size in (2048, 4096, 8192, 16384))

    combinations = list(itertools.product(*grid.values()))
    samples = {combination: [] for combination in combinations}
    for _ in range(3):
        for combination in combinations:
            samples[combination].append(cost(combination))
    for _ in range(9):
        for combination in sorted(combinations, key=lambda c: min(samples[c]))[:10]:
            samples[combination].append(cost(combination))
    best = min(combinations, key=lambda c: min(samples[c]))
    print(f"the search chose {choice}, and the sweep {best}")
    report("the search's time / the sweep's best", paired_ratios(lambda: cost(choice), lambda: cost(best), 31), high=1.05)
    report("the search's launches / the sweep's", run["conditions"]["launches"] / sum(map(len, samples.values())), high=0.2)


def bench_tune_budget(sh):
    sh.env["OMPI_MCA_mpi_yield_when_idle"] = "1"
    for budget, options in ((10, ""), (20, ""), (6, "--only coll"), (20, "--only coll"), (40, "--hosts 'n[1-4]'")):
        sh.lab("-n 4 -r 400mbit", f"/usr/bin/time -o time -f %e ompitool tune -o p.yaml --budget {budget}s {options}")
        report(f"seconds with --budget {budget}s {options}", float(sh.read("time")), high=1.1 * budget)
