import pytest

from support.harness import BUILD, OPEN_MPI_5, Shell


@pytest.fixture(scope="session")
def cache():
    """One cache for the run: building the worker and the registries is tested on its own."""
    folder = BUILD / "tests" / "cache"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


@pytest.fixture
def sh(tmp_path, cache):
    shell = Shell(tmp_path, cache)
    yield shell
    shell.stop_all()


@pytest.fixture(params=["4.1", "5.0"])
def series(request, sh):
    """Puts that series of Open MPI on the PATH."""
    if request.param == "5.0":
        sh.use(OPEN_MPI_5)
    return request.param
