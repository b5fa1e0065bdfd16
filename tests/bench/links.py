"""pingpong against its peers, as ratios of mean latency."""

import re

from bench.pairing import netpipe, paired_ratios, report, seconds

PAIRS = 21


def ours(sh, options, size, count):
    return lambda: sh.json(f"pingpong {options} --sizes {size} --iterations {count} --cpus 0,1")["results"][0]["latency_us"]["mean"]


def served(server, client):
    return f"{server} >/dev/null & for try in $(seq 100); do sleep 0.05; {client} 2>/dev/null && break; done; wait"


def ucx(sh, options, size, count, **env):
    test = f"ucx_perftest {options} -s {size} -n {count} -w {count // 10} -f"
    return lambda: float(sh(served(f"{test} -c 1", f"{test} -c 0 127.0.0.1"), **env).stdout.split("\n")[-2].split()[3])


def fabric(sh, options, count):
    test = f"fi_pingpong {options} -e rdm -m tagged -S 8 -I {count}"
    return lambda: float(re.split(r"\s+", sh(served(f"taskset -c 1 {test}", f"taskset -c 0 {test} 127.0.0.1")).stdout.strip())[-2])


def bench_shm(sh):
    small = ours(sh, "-t shm", 8, 300000)
    report("shm 8 B / bare cache line", paired_ratios(small, lambda: float(sh("cache_line_floor").stdout), 3 * PAIRS), high=1.25)
    report("shm 8 B / ucx am_lat on posix", paired_ratios(small, ucx(sh, "-t am_lat -x posix -d memory", 8, 300000), PAIRS), high=0.8)
    report("shm 1 MiB / ucx tag_lat", paired_ratios(ours(sh, "-t shm", "1m", 1000), ucx(sh, "-t tag_lat", 1 << 20, 1000, UCX_TLS="sm,self"), PAIRS), high=0.65)


def bench_tcp(sh):
    peer = ucx(sh, "-t tag_lat", 8, 20000, UCX_TLS="tcp", UCX_NET_DEVICES="lo")
    report("tcp 8 B / ucx tag_lat", paired_ratios(ours(sh, "-t tcp", 8, 20000), peer, PAIRS), high=0.9)


def bench_ofi(sh):
    for provider, domain, count in (("'tcp;ofi_rxm'", "-d lo", 20000), ("shm", "", 200000)):
        report(f"ofi {provider} 8 B / fi_pingpong", paired_ratios(ours(sh, f"-p {provider}", 8, count), fabric(sh, f"-p {provider} {domain}", count), PAIRS), high=1.0)


def bench_mpi(sh):
    """NetPIPE sends back the buffer that it received, which is --payload echo."""
    sh.env["OMPI_MCA_pml"] = "ob1"
    for size, count in ((8, 20000), (1024, 10000), (16384, 3000), (1 << 20, 200)):
        ratio = paired_ratios(ours(sh, "-t mpi --payload echo", size, count), lambda: netpipe(sh, size, size, count)[size], PAIRS)
        report(f"mpi {size} B / NetPIPE", ratio, 0.9, 1.1)


def bench_sweep(sh):
    for options in ("-t shm", "-t tcp", "-t ofi", "-t mpi"):
        report(f"seconds for a default sweep, {options}", seconds(sh, f"ompitool pingpong {options}"), high=5)
