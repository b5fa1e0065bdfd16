"""Interleaved, repeated, paired runs: the only comparison that means anything on a noisy machine."""

import random
import statistics
import time


def paired_ratios(ours, theirs, pairs):
    """Each function returns a figure, or a dict of them. Gives the median of ours / theirs for each."""
    rng, ratios = random.Random(1), {}
    for _ in range(pairs):
        order = rng.sample([ours, theirs], 2)
        results = {function: function() for function in order}
        a, b = (result if isinstance(result, dict) else {None: result} for result in (results[ours], results[theirs]))
        for key in a.keys() & b.keys():
            ratios.setdefault(key, []).append(a[key] / b[key])
    medians = {key: statistics.median(values) for key, values in ratios.items()}
    return medians.get(None, medians)


def seconds(sh, command, status=0, **options):
    start = time.perf_counter()
    sh(command, status, **options)
    return time.perf_counter() - start


def usage(sh, command, status=0):
    """Seconds, and the peak resident megabytes of the largest process."""
    spent = seconds(sh, f"/usr/bin/time -o usage -f %M {command} >/dev/null", status, timeout=900)
    return spent, int(sh.read("usage").split()[-1]) / 1000


def report(what, value, low=None, high=None):
    target = " and ".join(f"{word} {bound:g}" for word, bound in (("at least", low), ("at most", high)) if bound is not None)
    met = (low is None or value >= low) and (high is None or value <= high)
    print(f"{what}: {value:.3g}" + (f"  (target: {target}; {'met' if met else 'MISSED'})" if target else ""), flush=True)


def netpipe(sh, low, high, repeats, launch="", **env):
    """One-way microseconds by size. Its rate has more digits than its time."""
    sh(f"mpirun -n 2 {launch} NPopenmpi -l {low} -u {high} -p 0 -n {repeats} -o np.out", **env)
    return parse_netpipe(sh.read("np.out"))


def parse_netpipe(text):
    rows = [line.split() for line in text.splitlines()]
    return {int(size): int(size) * 8 / float(rate) / 1.048576 for size, rate, _ in rows}
