"""tune under UCX, judged by NetPIPE against settings picked by hand, and by a halo exchange."""

import random
import statistics

from bench.pairing import paired_ratios, parse_netpipe, report
from support.harness import FORCE_UCX, MPICH_5, OPEN_MPI_5, SOURCE

ROUNDS, FASTEST_ROUNDS = 13, 4
HARMLESS, BEYOND_NOISE = 1 / 1.1, 0.6
SEGMENTS_64K = {"UCX_TCP_TX_SEG_SIZE": "64k"}
SEGMENTS_256K = {"UCX_TCP_TX_SEG_SIZE": "256k", "UCX_TCP_RX_SEG_SIZE": "256k"}
HAND_PICKED = [
    {"UCX_RNDV_THRESH": "inf"},
    {"UCX_RNDV_THRESH": "4k"},
    {"UCX_RNDV_THRESH": "256k"},
    SEGMENTS_64K,
    {**SEGMENTS_64K, "UCX_RNDV_THRESH": "256k"},
    {**SEGMENTS_256K, "UCX_RNDV_THRESH": "inf"},
]
HAND_PICKED_WITH_SCOPES = [
    {"UCX_RNDV_THRESH": "intra:inf,inter:auto"},
    {"UCX_RNDV_THRESH": "intra:4k,inter:auto"},
    {"UCX_RNDV_THRESH": "intra:auto,inter:inf"},
    SEGMENTS_64K,
    {**SEGMENTS_64K, "UCX_RNDV_THRESH": "intra:auto,inter:256k"},
    {**SEGMENTS_256K, "UCX_RNDV_THRESH": "intra:auto,inter:512k"},
]
# For each path: the hosts, and NetPIPE's ranges of sizes with their repeats. Each range starts at a power of two,
# or NetPIPE would step over the others.
PATHS = {
    "within a node": ("n1:2", [(8, 98304, 600), (131072, 4 << 20, 12)]),
    "between nodes": ("n1:1,n2:1", [(8, 98304, 60), (131072, 4 << 20, 6)]),
}


class Stack:
    """The MPI of this run. Debian's NetPIPE also runs on conda-forge's, which have the same interfaces."""

    def __init__(self, sh):
        name = sh.env.get("BENCH_MPI", "4.1")
        prefix = {"5.0": OPEN_MPI_5, "mpich5": MPICH_5}.get(name)
        self.launcher = f"{prefix}/bin/mpirun" if prefix else {"4.1": "/usr/bin/mpirun", "mpich": "/usr/bin/mpiexec.mpich"}[name]
        self.is_hydra = name.startswith("mpich")
        self.hand_picked = HAND_PICKED_WITH_SCOPES if prefix else HAND_PICKED
        self.libraries = f"LD_LIBRARY_PATH={prefix}/lib" if prefix else ""
        if name == "mpich5":
            self.libraries += f" LD_PRELOAD={prefix}/lib/libmpi.so.12"

    def netpipe(self, hosts, variables, low, high, repeats, output):
        options, program = (f"-hosts {hosts} -bind-to core", "NPmpich2") if self.is_hydra else (f"-H {hosts} --mca btl self", "NPopenmpi")
        if self.is_hydra and "," in hosts:
            options = f"-hosts {hosts}"
        words = " ".join(f"{name}={value}" for name, value in variables.items())
        job = f"{self.launcher} -n 2 {options} env {self.libraries} {words} {program} -l {low} -u {high} -p 0 -n {repeats} -o {output}"
        # MPICH 4.0 hangs now and then as it ends, after the figures have been written.
        return f"timeout -k 1 {4 if self.is_hydra else 60} {job} >/dev/null 2>&1 </dev/null; pkill -9 -f '^{program} .* {output}$' || true"


def timings(sh, stack, contestants, wanted):
    """For each wanted contestant and path, a list with each round's microseconds by size. A profile is applied as a user would."""
    rng, script, files = random.Random(1), [], {}
    for _ in range(ROUNDS):
        for path, (hosts, ranges) in PATHS.items():
            names = [name for name in contestants if (name, path) in wanted]
            for name in rng.sample(names, len(names)):
                setting = contestants[name]
                is_profile = isinstance(setting, str)
                start = f'eval "$(ompitool params export {setting} --mpi {stack.launcher} --as sh)"; ' if is_profile else ""
                outputs = [f"{sh.folder}/np{len(script) + index}" for index in range(len(ranges))]
                files.setdefault((name, path), []).append(outputs)
                script += [f"({start}{stack.netpipe(hosts, {} if is_profile else setting, *sizes, output)})"
                           for sizes, output in zip(ranges, outputs)]
    sh.lab("-n 2", "\n".join([f"rm -f {sh.folder}/np*", *script]), timeout=3600)
    return {key: [parse_netpipe("".join(map(sh.read, outputs))) for outputs in rounds] for key, rounds in files.items()}


def gains_by_size(before, after):
    """By each side's fastest rounds. The CPUs' placement changes a time by 3x, so only those are alike."""

    def best(rounds, size):
        return statistics.mean(sorted(times[size] for times in rounds)[:FASTEST_ROUNDS])

    return {size: best(before, size) / best(after, size) for size in before[0]}


def measure_gains(sh, stack, contestants, wanted):
    """For each wanted contestant and path, the gain by size over the defaults of the same rounds."""
    times = timings(sh, stack, contestants, {*wanted, *(("defaults", path) for _, path in wanted)})
    return {(name, path): gains_by_size(times["defaults", path], times[name, path]) for name, path in wanted}


def repeatable_gains(sh, stack, contestants, gains):
    """The worst of some 80 noisy sizes nearly always looks like harm, so harm counts only as far as a second pass repeats it."""
    in_doubt = [key for key, by_size in gains.items() if BEYOND_NOISE <= min(by_size.values()) < HARMLESS]
    again = measure_gains(sh, stack, contestants, in_doubt)
    return {key: {size: max(gain, again.get(key, by_size)[size]) for size, gain in by_size.items()} for key, by_size in gains.items()}


def mean_gain(gains):
    return statistics.geometric_mean(gains[8 << doublings] for doublings in range(20))


def bench_tune_ucx(sh):
    stack = Stack(sh)
    sh.env.update(FORCE_UCX)
    runs = {"within a node": ("node.yaml", "", 60), "between nodes": ("hosts.yaml", "--hosts n1,n2 --budget 180s", 180)}
    for profile, options, budget in runs.values():
        tune = f"ompitool tune -o {profile} --mpi {stack.launcher} {options}"
        print(sh.lab("-n 2", f"/usr/bin/time -o time -f %e {tune} 2>&1 >table").stdout, end="")
        report(f"seconds for {profile}", float(sh.read("time")), high=1.1 * budget)

    by_hand = {" ".join(f"{name}={value}" for name, value in setting.items()): setting for setting in stack.hand_picked}
    contestants = {"defaults": {}, **{profile: profile for profile, _, _ in runs.values()}, **by_hand}
    rivals = list(contestants)[1:]
    gains = measure_gains(sh, stack, contestants, [(name, path) for name in rivals for path in PATHS])
    repeated = repeatable_gains(sh, stack, contestants, gains)
    worst = {name: min((gain, size, path) for path in PATHS for size, gain in repeated[name, path].items()) for name in rivals}
    for name in rivals:
        means = ", ".join(f"{mean_gain(gains[name, path]):.2f} {path}" for path in PATHS)
        print(f"{name}: {means}; at worst {worst[name][0]:.2f}, at {worst[name][1]} B {worst[name][2]}")

    harmless = [name for name in by_hand if worst[name][0] >= HARMLESS]
    for path, (profile, _, _) in runs.items():
        best = max([1] + [mean_gain(gains[name, path]) for name in harmless])
        report(f"{profile}: mean gain {path}, over the best harmless one by hand ({best:.2f})", mean_gain(gains[profile, path]) / best, low=0.9)
        report(f"{profile}: time at the worst size on either path, against the defaults", 1 / worst[profile][0], high=1.1)


def bench_tune_ucx_exchange(sh):
    """NetPIPE's sends block, and under Open MPI those have a high threshold of their own. These do not block."""
    sh.env.update(FORCE_UCX)
    sh(f"mpicc -O2 {SOURCE}/tests/bench/exchange.c -o exchange")
    print(sh("ompitool tune -o p.yaml").stdout, end="")

    def times(prolog):
        lines = sh(f"{prolog}; mpirun -n 2 ./exchange").stdout.splitlines()
        return {int(size): float(spent) for size, spent in map(str.split, lines)}

    def measure():
        return paired_ratios(lambda: times("true"), lambda: times('eval "$(ompitool params export p.yaml --as sh)"'), 31)

    gains = measure()
    again = measure() if min(gains.values()) < HARMLESS else gains
    print(" ".join(f"{size}:{gain:.2f}" for size, gain in sorted(gains.items())))
    report("mean gain from 8 B to 4 MiB", mean_gain(gains), low=1.02)
    report("gain at the best size", max(gains.values()), low=1.1)
    report("time at the worst size, against the defaults", 1 / min(max(gains[size], again[size]) for size in gains), high=1.1)
