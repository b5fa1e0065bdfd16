"""MVAPICH, from conda-forge."""

from support.harness import STACKS, ids


def test_it_is_told_from_mpich_and_runs_a_job(sh):
    sh.use(STACKS / "mvapich")
    report = sh.json("probe")
    mpi = report["snapshot"]["mpi"]
    assert (mpi["kind"], mpi["device"], ids(report)) == ("mvapich", "ch4:ucx ofi", [])
    assert sh.json("pingpong -t mpi --sizes 8 --iterations 10")["results"][0]["latency_us"]["median"] > 0
    assert sh.json("probe --mpi /usr/bin/mpiexec.mpich")["snapshot"]["mpi"]["kind"] == "mpich"


def test_profiles_for_it_and_for_mpich_both_fit(sh):
    sh.use(STACKS / "mvapich")
    for name in ("mvapich", "mpich"):
        sh.write(".config/ompitool/profiles/p.yaml", f"schema: 1\nname: mine\nmatch: {{mpi: {name}}}\nenv: {{UCX_RNDV_THRESH: 12345}}\n")
        assert sh.json("select")["settings"]["UCX_RNDV_THRESH"] == "12345"
