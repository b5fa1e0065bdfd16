"""Intel MPI's runtime package, from conda-forge. It is named by --mpi alone, with another Hydra first on the PATH."""

import pytest

from support.harness import STACKS, ids

INTEL = STACKS / "intelmpi"


def test_it_is_recognised_with_its_own_libfabric_and_runs_a_job(sh):
    if not INTEL.exists():
        pytest.skip(f"intelmpi from conda-forge is not installed in {STACKS}")
    report = sh.json(f"probe --mpi {INTEL}")
    snapshot = report["snapshot"]
    assert (snapshot["mpi"]["kind"], snapshot["mpi"]["version"], ids(report)) == ("intelmpi", "2021.17", [])
    assert snapshot["libfabric"]["path"].startswith(str(INTEL))
    assert "its own shared memory" in sh(f"ompitool pingpong -t mpi --mpi {INTEL} --sizes 8 --iterations 10").stdout
    assert "MPI_Barrier algorithm" in sh(f"ompitool params show I_MPI_ADJUST_BARRIER --mpi {INTEL}").stdout
