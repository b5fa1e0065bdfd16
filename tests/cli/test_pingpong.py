import csv
import io
import os
import re
import signal
import socket
import struct

import pytest

from support.harness import BUILD, MPICH_5, OPEN_MPI_5, SOURCE, finding, ids, wait_for


def listen(sh, options="", address="127.0.0.1"):
    server = sh.start(f"ompitool pingpong --listen --bind {address} --port 0 {options}")
    return server, int(server.stderr.readline().split()[-1])


def frame(kind, payload=b"", version=1):
    return b"OMPT" + struct.pack(">HHI", version, kind, len(payload)) + payload


def test_transports_side_by_side(sh):
    report = sh.json("pingpong -t shm,tcp,ofi,mpi -p shm --sizes 8,128k:256k --iterations 200 --verify --report r.html")
    assert [(r["transport"], r["bytes"], r["iterations"]) for r in report["results"]] == [
        (name, size, 200) for name in ("shm", "tcp", "ofi", "mpi") for size in (8, 131072, 262144)]
    for result in report["results"]:
        latency = result["latency_us"]
        assert 0 < latency["min"] <= latency["median"] <= latency["p99"] <= latency["p99_9"] <= latency["max"]
        assert result["bandwidth_mb_s"] == pytest.approx(result["bytes"] / latency["mean"])
    assert sh.read("r.html").count("<polyline") == 8 and not re.search("src=|href=", sh.read("r.html"))
    rows = list(csv.DictReader(io.StringIO(sh("ompitool pingpong --sizes 8,16 --mode bibandwidth --format csv").stdout)))
    assert [row["bytes"] for row in rows] == ["8", "16"] and float(rows[0]["latency_us_max"]) > 0


@pytest.mark.parametrize("call, options", [
    ("recv", ""), ("stream", "--mode bandwidth"), ("stream", "--mode bibandwidth"), ("put", "--op put --mode bandwidth"), ("get", "--op get --payload touch")])
def test_mpi_operations_are_checked(sh, series, call, options):
    """Only the larger size is long enough to be damaged."""
    sh(f"mpicc -O0 {SOURCE}/tests/support/damage_messages.c {SOURCE}/libcore/mpi/worker/*.c -o worker")
    report = sh.json(f"pingpong -t mpi --worker worker --sizes 1000,100k --iterations 9 --verify {options}", 1, DAMAGE=call)
    damaged = [(f["message"], f["evidence"]) for f in report["findings"] if f["id"] == "transfer.corrupt"]
    assert damaged == [("mpi damaged a message of 100 KiB", "the first wrong byte is at offset 1000")]


def test_mpi_says_what_carried_the_data(sh, series):
    report = sh.json("pingpong -t mpi --sizes 8 --iterations 9 --mca btl self,tcp --mca btl_tcp_if_include lo")
    assert report["transports"][0]["mpi"] == {"pml": "ob1", "btl": "tcp", "mtl": "", "provider": ""}
    assert "did you mean btl_tcp_links?" in sh.refused("pingpong -t mpi --mca btl_tcp_link 2")


def test_mpich(sh):
    arguments = "pingpong -t mpi --sizes 8 --iterations 9 --verify"
    assert sh.json(f"{arguments} --mpi mpirun.mpich", UCX_TLS="self,sm")["transports"][0]["mpi"]["mtl"] == "ucx"
    sh.use(MPICH_5)
    report = sh.json(arguments, MPIR_CVAR_CH4_NETMOD="ofi", FI_PROVIDER="tcp", FI_TCP_IFACE="lo")
    assert report["transports"][0]["mpi"]["provider"].startswith("tcp")


def test_ofi_runs_on_libfabric_2(sh):
    if not OPEN_MPI_5.exists():
        pytest.skip("libfabric 2 from conda-forge is not installed")
    for options in ("-p tcp", "-p tcp --ep-type msg --op put --offset 5", "-p shm --op get"):
        report = sh.json(f"pingpong {options} --sizes 8,100k --iterations 9 --verify", LD_LIBRARY_PATH=f"{OPEN_MPI_5}/lib")
        assert "libfabric 2." in report["transports"][0]["path"]


def test_shm_falls_back_where_cma_is_denied(sh):
    arguments = "pingpong --sizes 1m --iterations 9 --verify"
    assert "CMA from" in sh.json(arguments)["transports"][0]["path"]
    assert "ring only (CMA is denied" in sh.json(arguments, before="deny_cma")["transports"][0]["path"]
    assert "needs CMA" in sh(f"deny_cma ompitool {arguments} --mca shm_mechanism cma", 3).stderr
    assert "ring only" in sh.json(arguments, OMPITOOL_MCA_shm_mechanism="ring")["transports"][0]["path"]


def test_one_cpu_for_both_ends_is_said(sh):
    assert ids(sh.json("pingpong --sizes 8 --iterations 50 --cpus 0,0")) == ["transfer.shared-cpu"]


def test_a_corrupted_byte_is_caught_with_its_offset(sh):
    report = sh.json("pingpong -t tcp --sizes 2k --iterations 5 --verify", 1, LD_PRELOAD=f"{BUILD}/tests/libcorrupt_receive.so", ASAN_OPTIONS="verify_asan_link_order=0")
    assert finding(report, "transfer.corrupt")["evidence"].endswith("offset 1000")


@pytest.mark.parametrize("address", ["127.0.0.1", "::1"])
def test_a_token_keeps_strangers_out_of_the_one_session(sh, address):
    server, port = listen(sh, "--token secret", address)
    assert "wrong token" in sh.refused(f"pingpong {address} --port {port} --token guess", 3)
    report = sh.json(f"pingpong {address} --port {port} -t tcp,shm --sizes 8 --iterations 9", OMPITOOL_TOKEN="secret")
    assert address in report["transports"][0]["path"] and len(report["results"]) == 2
    assert server.wait(20) == 0
    assert "Connection refused" in sh.refused(f"pingpong {address} --port {port}", 3)


@pytest.mark.parametrize("data, message", [
    (b"GET / HTTP/1.1\r\n\r\n", "does not speak"), (frame(1, version=2), "protocol version 2"),
    (b"OMPT\0\1\0\1\xff\xff\xff\xff", "the limit is"), (b"OM", "did not answer within 1 s"),
    (frame(1) + frame(2, bytes(32) + struct.pack(">Q", 1 << 50)), "a buffer size"),
])
def test_the_server_refuses_nonsense(sh, data, message):
    server, port = listen(sh, "--timeout 1s")
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(data)
        assert server.wait(20) == 3 and message in server.stderr.read()


@pytest.mark.parametrize("transport", ["shm", "tcp", "ofi -p shm"])
@pytest.mark.parametrize("fault, message", [(signal.SIGKILL, "closed"), (signal.SIGSTOP, "stopped")])
def test_a_peer_lost_mid_run_gives_an_error_and_leaves_nothing(sh, transport, fault, message):
    server, port = listen(sh)
    client = sh.start(f"ompitool pingpong 127.0.0.1 --port {port} -t {transport} --sizes 64k --iterations 10000000 --timeout 2s")

    def spinning_session():
        children = open(f"/proc/{server.pid}/task/{server.pid}/children").read().split()
        return children and int(open(f"/proc/{children[0]}/stat").read().split()[13]) + int(open(f"/proc/{children[0]}/stat").read().split()[14]) > 60 and int(children[0])

    session = wait_for(spinning_session)
    pids = list(sh.processes())
    os.kill(session, fault)
    assert client.wait(30) == 3 and message in client.stderr.read()
    server.kill()
    wait_for(lambda: not sh.processes())
    assert not [name for name in os.listdir("/dev/shm") if "ompitool" in name or name.split(":")[0] in map(str, pids)]


@pytest.mark.parametrize("options, message", [
    ("--sizes 0", "from 1 byte"), ("--sizes 2g", "1 GiB"), ("--sizes 1.5m", "not a size"), ("-t udp", "choose from"),
    ("-t tcp --op put", "no put or get"), ("--mca shm_mechanizm ring", "did you mean shm_mechanism?"), ("--cpus 0,9999", "CPU"),
    ("--hosts n1,n2 --mode latency", "--mode"), ("--hosts 'n[1-'", "unmatched"), ("--hosts=-oProxyCommand=x", "not a host name"), ("--report /proc/x.html", "cannot write"), ("--size 8", "did you mean --sizes?"),
])
def test_bad_options(sh, options, message):
    result = sh(f"ompitool pingpong {options}", None)
    assert message in result.stderr and result.returncode == 2
