"""The gains here come from rate limits, so they do not depend on this machine's speed."""

import yaml

from support.harness import OPEN_MPI_5, SOURCE, ids


def test_the_transport_stage_leaves_the_management_network(sh):
    sh.lab("-n 2 -m 100mbit", "ompitool tune -o p.yaml --hosts n1,n2 --only transport --sizes 512k --budget 200s")
    profile = yaml.safe_load(sh.read("p.yaml"))
    assert profile["mca"].get("btl_tcp_if_include") == "198.18.0.0/24" or profile["env"] == {"UCX_NET_DEVICES": "eth0"}


def test_the_transport_stage_extends_a_sites_exclude_list(sh):
    sh.lab("-n 2 -m 100mbit", "OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader,tcp OMPI_MCA_btl_tcp_if_exclude=lo ompitool tune -o p.yaml --hosts n1,n2 --only transport --sizes 512k --budget 200s --format json >r.json")
    profile = yaml.safe_load(sh.read("p.yaml"))
    assert profile["mca"] == {"btl_tcp_if_exclude": "lo,198.19.0.0/24"} or profile["env"] == {"UCX_NET_DEVICES": "eth0"}
    assert not [r for r in sh.load("r.json")["stages"][0]["rejected"] if "btl_tcp" in r["settings"]]


def test_mpich_leaves_the_management_network(sh):
    sh.lab("-n 2 -m 100mbit", "ompitool tune -o p.yaml --mpi /usr/bin/mpiexec.mpich --hosts n1,n2 --only transport --sizes 512k --budget 200s --format json >r.json")
    assert sh.load("r.json")["settings"] == {"UCX_NET_DEVICES": "eth0"} and sh.load("r.json")["findings"] == []


def test_a_rule_bypasses_han_at_its_sizes_and_ranks_alone(sh):
    """An algorithm that does not exist aborts exactly the calls that reach the rule."""
    sh.use(OPEN_MPI_5)
    sh.build_judge()
    rule = "schema: 1\ncollectives:\n  - {collective: bcast, ranks: 4, bytes: 1k-2k, algorithm: 99, bypass_han: %s}\n"
    sh.write("bypass.yaml", rule % "true")
    sh.write("plain.yaml", rule % "false")
    sh.lab("-n 2", """
        export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
        with() (eval "$(ompitool params export $1.yaml --as sh)"; timeout -s KILL 30 mpirun -H $2 ./judge "${@:3}")
        with plain n1:2,n2:2 1024; with bypass n1:2,n2:2 1020 2052; with bypass n1:2,n2:1 1024
        with bypass n1:2,n2:2 1024 >aborted 2>&1 &  # 5.0's mpirun may hang after an abort
        timeout 60 sh -c 'until grep -q MPI_ERR_ARG aborted; do sleep 0.1; done'""")


def test_a_check_finds_a_harmful_rule(sh):
    """A linear allreduce sends three messages each way down the root's one limited link."""
    sh.write("p.yaml", "schema: 1\ncollectives:\n  - {collective: allreduce, ranks: 4, bytes: 256k, algorithm: basic_linear}\n")
    sh.lab("-n 4 -r 200mbit", """
        export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
        ompitool params export p.yaml -o ~/.openmpi/mca-params.conf
        ompitool tune --check p.yaml --hosts 'n[1-4]' --budget 200s --format json >r.json""", 1)
    assert ids(sh.load("r.json")) == ["tune.profile-harms"]


def test_the_btl_stages_build_on_earlier_settings(sh):
    """The site's eager limit is so small that the first stage must raise it. A wrapper logs what each rank gets."""
    sh(f"mpicc -O2 {SOURCE}/libcore/mpi/worker/*.c -o real-worker")
    sh.write("worker", f"""#!/bin/sh
        echo "$(hostname) ${{OMPI_MCA_btl_vader_eager_limit-}} ${{OMPI_MCA_btl_tcp_eager_limit-}}" >>{sh.folder}/seen
        exec {sh.folder}/real-worker "$@" """)
    sh.write(".openmpi/mca-params.conf", "pml = ob1\nbtl_vader_eager_limit = 96\n")
    sh.lab("-n 2", "ompitool tune -o p.yaml --hosts n1,n2 --worker worker --only shm,tcp --sizes 512 --budget 45s --mca btl_tcp_if_include eth0 --format json >r.json")
    shm, tcp = sh.load("r.json")["stages"]
    kept = shm["settings"]["OMPI_MCA_btl_vader_eager_limit"]
    assert tcp["name"] == "tcp" and f"n2 {kept} 16512" in sh.read("seen").splitlines()
    assert yaml.safe_load(sh.read("p.yaml"))["mca"]["btl_tcp_if_include"] == "eth0"


def test_collective_rules_fire_and_other_rank_counts_still_run(sh):
    sh.build_judge()
    sh.lab("-n 4 -r 400mbit", """
        export OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1
        ompitool tune -o p.yaml --hosts 'n[1-4]' --only coll --sizes 256k --budget 200s
        ompitool params lint --strict p.yaml p.rules
        eval "$(ompitool params export p.yaml --as sh)"
        for ranks in 2 3 4 5; do mpirun -H n1:2,n2,n3,n4 --map-by node -n $ranks ./judge 8 262144; done""")
    profile = yaml.safe_load(sh.read("p.yaml"))
    assert "bcast" in {rule["collective"] for rule in profile["collectives"]} and {rule["ranks"] for rule in profile["collectives"]} == {"4"}
    assert all(evidence["fires"] for evidence in profile["evidence"].values())


def test_a_node_lost_mid_run_leaves_a_state_to_resume(sh):
    """A wrapper pulls the cable, once, as the third measurement starts."""
    sh(f"mpicc -O2 {SOURCE}/libcore/mpi/worker/*.c -o real-worker")
    sh.write("worker", f"""#!/bin/sh
        cd {sh.folder}
        if [ "$(grep -c 'param: ' p.yaml.state)" -ge 2 ] && mkdir pulled; then "$(cat lab-ssh)" switch ip link set eth0-n2 down; fi 2>/dev/null
        exec ./real-worker "$@" """)
    result = sh.lab("-n 2", """
        export OMPI_MCA_pml=ob1
        command -v ssh >lab-ssh  # mpirun puts its own folder, with the system's ssh, first on a rank's PATH
        tune='ompitool tune -o p.yaml --hosts n1,n2 --worker worker --param btl_tcp_links=2,3 --sizes 8 --budget 200s --timeout 4s'
        if $tune; then exit 9; fi
        ssh switch ip link set eth0-n2 up; ssh n1 ip neigh flush all; ssh n2 ip neigh flush all
        $tune --resume --format json >report.json""")
    assert "--resume" in result.stderr and sh.load("report.json")["conditions"]["resumed_measurements"] >= 3
    assert sh.load("report.json")["stages"][0]["rejected"] == []
