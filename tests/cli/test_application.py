"""The tracer on real jobs. A budget too small for any search keeps each to its first run."""

import pathlib

import pytest
import yaml

from support.harness import MPICH_5, OPEN_MPI_5, SOURCE, STACKS, finding

RING = SOURCE / "tests/support/ring.c"
FORTRAN = """program sums
  %s
  integer :: error, round
  double precision :: mine(5), total(5)
  mine = 1
  call MPI_Init(error)
  do round = 1, 7
    call MPI_Allreduce(mine, total, 5, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, error)
  end do
  call MPI_Finalize(error)
end
"""


def first_run(sh, command, options="", **env):
    return sh.json(f"tune -o p.yaml --budget 1ms {options} -- {command}", **env)


def counts(report):
    return {call["name"]: (call["count"], call["bytes"]) for call in report["application"]["calls"]}


@pytest.mark.parametrize("launcher, compiler", [
    ("/usr/bin/mpirun", "mpicc"), ("/usr/bin/mpiexec.mpich", "mpicc.mpich"), (f"{OPEN_MPI_5}/bin/mpirun", "mpicc"),
    (f"{MPICH_5}/bin/mpiexec", f"MPICH_CC=gcc mpicc -Wl,-rpath,{MPICH_5}/lib"), (f"{STACKS}/intelmpi/bin/mpirun", "gcc -I/usr/include/$(gcc -dumpmachine)/mpich"),
], ids=["4.1", "mpich", "5.0", "mpich5", "intelmpi"])
def test_every_call_is_counted_once(sh, launcher, compiler):
    prefix = pathlib.Path(launcher).parents[1]
    if not launcher.startswith("/usr"):
        sh.use(prefix)
    sh(f"{compiler} {RING} -o ring" + (f" {prefix}/lib/libmpi.so.12 -Wl,-rpath,{prefix}/lib" if "intelmpi" in launcher else ""))
    report = first_run(sh, f"{launcher} -n 2 ./ring 30 1000 0")
    application = report["application"]
    assert {name: counts(report)[name] for name in ("MPI_Send", "MPI_Irecv", "MPI_Allreduce", "MPI_Startall")} == {
        "MPI_Send": (30, 30000), "MPI_Irecv": (30, 0), "MPI_Allreduce": (1, 24), "MPI_Startall": (2, 24)}
    assert (application["program"], application["runs"], application["peers_on_node"], application["peers_off_node"]) == ("ring", 1, 1, 0)
    assert yaml.safe_load(sh.read("p.yaml"))["application"]["program"] == "ring"
    assert not list(pathlib.Path(sh.env["XDG_CACHE_HOME"]).glob("ompitool/trace-*"))


@pytest.mark.parametrize("suffix, launcher", [("openmpi", "mpirun"), ("mpich", "mpiexec.mpich")])
def test_each_fortran_binding_is_counted_once(sh, suffix, launcher):
    for number, binding in enumerate(("include 'mpif.h'", "use mpi", "use mpi_f08")):
        sh.write("sums.f90", FORTRAN % binding)
        sh(f"mpif90.{suffix} sums.f90 -o sums{number}")
    sh.write("job", f"#!/bin/sh\nset -e\nfor number in 0 1 2; do {launcher} -n 2 ./sums$number; done\n")
    assert counts(first_run(sh, "./job")) == {"MPI_Allreduce": (21, 21 * 40)}


def test_an_mpi_that_is_loaded_late_is_traced(sh):
    sh(f"mpicc -shared -fPIC {RING} -o ring.so")
    sh.write("job.py", "import ctypes\nctypes.CDLL('./ring.so').main(4, (ctypes.c_char_p * 5)(b'', b'3', b'8', b'0'))\n")
    assert counts(first_run(sh, "mpirun -n 2 /usr/bin/python3 job.py"))["MPI_Send"] == (3, 24)


def test_a_library_that_the_user_preloads_goes_on_working(sh):
    sh.write("tool.c", '#include <mpi.h>\n#include <stdio.h>\nint MPI_Finalize(void) { fclose(fopen("tool-ran", "w")); return PMPI_Finalize(); }')
    sh(f"mpicc {RING} -o ring; mpicc -shared -fPIC tool.c -o tool.so")
    assert counts(first_run(sh, f"mpirun -n 2 -x LD_PRELOAD={sh.folder}/tool.so ./ring 3 8 0"))["MPI_Send"] == (3, 24)
    assert (sh.folder / "tool-ran").exists()


def test_little_time_in_mpi_stops_the_run_early(sh):
    sh(f"mpicc {RING} -o ring")
    result = sh("ompitool tune -o p.yaml --budget 300s --report r.html -- mpirun -n 1 ./ring 1 8 1500000")
    assert "[tune.little-to-gain]" in result.stdout and "was run 1 time\n" in result.stdout and "MPI_Allreduce" in sh.read("r.html")
    assert yaml.safe_load(sh.read("p.yaml"))["mca"] == {} and not (sh.folder / "p.yaml.state").exists()


@pytest.mark.parametrize("command, words", [
    ("mpirun -n 1 ./static", "static is linked statically"), ("./script", "static is linked statically"),
    ("mpirun -n 1 ./setuid", "setuid is setuid"), ("mpirun -n 1 true", "not an MPI program"),
    ("mpirun -n 1 env -u LD_PRELOAD ./ring 1 8 0", "ring uses MPI, but no rank loaded the tracer"),
    ("sh -c 'kind=mpich; mpiexec.$kind -n 2 ./foreign 1 8 0'", "another MPI than Open MPI"),
])
def test_a_program_that_cannot_be_traced_says_why_and_is_run_for_every_trial(sh, command, words):
    sh.write("empty.c", 'const char* name = "MPI_Init"; int main(void) { return 0; }')
    sh.write("script", "#!/bin/sh\nmpirun -n 1 ./static\n")
    sh(f"gcc -static empty.c -o static; gcc empty.c -o setuid; chmod u+s setuid; mpicc.mpich {RING} -o foreign; mpicc {RING} -o ring")
    report = first_run(sh, command)
    assert words in finding(report, "tune.not-traced")["evidence"]
    assert (report["stages"][0]["name"], report["application"]["calls"]) == ("shm", [])


def test_a_command_that_fails_stops_the_run_and_shows_its_output(sh):
    sh(f"mpicc {RING} -o ring")
    message = sh.refused("tune -o p.yaml -- mpirun -n 2 ./ring 4 8 0 7", 3)
    assert "status 7" in message and "ring has done 4 rounds" in message and not (sh.folder / "p.yaml").exists()
    assert "--metric matches no number" in sh.refused("tune -o p.yaml --metric 'took ([0-9]+)' -- mpirun -n 2 ./ring 4 8 0", 3)


def test_a_profile_and_its_command_keep_to_each_other(sh):
    sh(f"mpicc {RING} -o ring")
    sh.write("profiles/p.yaml", "schema: 1\napplication: {program: ring, command: ring, ranks: 2}\nenv: {UCX_RNDV_THRESH: 8k}\n")
    assert "it is for ring alone" in sh("ompitool select --explain --profiles profiles").stderr
    assert "sets UCX_RNDV_THRESH itself" in sh.refused("tune --check profiles/p.yaml -- mpirun -n 1 -x UCX_RNDV_THRESH=1k ./ring 1 8 0")
    assert "the command starts Open MPI" in sh.refused("tune -o p.yaml --mpi mpiexec.mpich -- mpirun ./ring 1 8 0")
