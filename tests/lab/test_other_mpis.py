"""The algorithms of MPICH, MVAPICH, Intel MPI and UCC. Their ranks spin, so two cores show what ran but not how fast."""

import pytest

from support.harness import OPEN_MPI_5, SOURCE, STACKS, unit_tests

UCC = "OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_coll_ucc_enable=1 OMPI_MCA_coll_ucc_priority=100"
SELECTION = ("recursive_doubling,reduce_scatter_allgather", "[lab],[lab-selection]", "")


@pytest.mark.parametrize("stack, algorithms, tests, variables", [
    ("/usr/bin/mpiexec.mpich", *SELECTION), ("mpich", *SELECTION), ("mvapich", *SELECTION),
    ("intelmpi", "1,2", "[lab]", ""), ("openmpi", "knomial,sra_knomial", "[lab]", UCC),
], ids=["mpich", "mpich5", "mvapich", "intelmpi", "ucc"])
def test_a_chosen_algorithm_really_runs(sh, stack, algorithms, tests, variables):
    if not stack.startswith("/"):
        sh.use(STACKS / stack)
    sh.lab("-n 5", f"{variables} LAB_MPI={STACKS / stack} LAB_DOUBLING_AND_SPLITTING={algorithms} {unit_tests()} '{tests}'")


def test_lint_and_han_agree_on_its_rules_file(sh):
    sh.use(OPEN_MPI_5)
    sh(f"mpicc {SOURCE}/tests/support/ring.c -o ring")
    files = {
        "1\nbcast\n1\nglobal_communicator\n1\n1\n2\n0 han\n4096 tuned\n": True, "1 7 1 2 1 1 1 0 3\n": False,
        "1\r\n7\r\n1\r\n0\r\n1\r\n1\r\n1\r\n0 basic [ 1024 ]\r\n": True, "1 bcast 1 2 1 4 1 0 tuned\n": False,
        "1 bcast 1 2 1 1 1 0 Tuned\n": False, "1 bcast 1 2 1 1 1 64 tuned\n": False, "2 bcast 1 2 1 1 1 0 tuned\n": False,
    }
    for text, is_sound in files.items():
        sh.write("f.han", text)
        said = sh(f"{SOURCE}/tests/support/isolated mpirun -n 1 ./ring 0 8 0", OMPI_MCA_coll_han_verbose="10", OMPI_MCA_coll_han_use_dynamic_file_rules="1", OMPI_MCA_coll_han_dynamic_rules_filename="f.han")
        assert ("could not fully read" not in said.stdout + said.stderr) == is_sound, text
        sh("ompitool params lint f.han", 0 if is_sound else 1)
