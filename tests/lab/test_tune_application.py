"""A whole run for an application. The benchmarks judge real applications, whose gains are too small for a test."""

import yaml

from support.harness import FORCE_UCX, SOURCE

SLOW = SOURCE / "tests/support/slow_rendezvous.c"


def test_the_replay_finds_a_setting_that_the_application_confirms(sh):
    """A wrapper in the application and the worker makes large messages slow unless the threshold is raised."""
    sh.env.update(FORCE_UCX)
    sh(f"mpicc -O2 {SOURCE}/libcore/mpi/worker/*.c {SLOW} -o worker; mpicc {SOURCE}/tests/support/ring.c {SLOW} -o ring")
    sh.write("job", "#!/bin/sh\necho run >>runs\nUCX_TCP_TX_SEG_SIZE=16K UCX_ZCOPY_THRESH=4K mpirun -H n1,n2 -x UCX_TCP_TX_SEG_SIZE -x UCX_ZCOPY_THRESH ./ring 300 40000 0\n")
    sh.lab("-n 2", "ompitool tune -o p.yaml --worker worker --budget 300s --format json -- ./job >r.json")
    report, profile = sh.load("r.json"), yaml.safe_load(sh.read("p.yaml"))
    application = report["application"]
    assert application["runs"] == len(sh.read("runs").split()) <= 25 and application["gain"] > 1
    assert (application["hosts"], application["peers_off_node"]) == (["n1", "n2"], 1)
    assert profile["env"]["UCX_RNDV_THRESH"] in ("inf", "256K") and profile["application"]["command"] == "./job"
    assert {"what": "UCX_TCP_TX_SEG_SIZE", "why": "the command sets it itself"} in report["not_checked"]


def test_a_node_that_the_application_has_lost_is_named(sh):
    result = sh.lab("-n 2", "ompitool tune -o p.yaml -- mpirun -H n1,n2,n7 true", 3)
    assert "lost n7: " in result.stderr and not (sh.folder / "p.yaml").exists()
