import pytest

from support.harness import ids

# Each gives one warning.
WARNING = {
    "pingpong --sizes 8 --iterations 9 --cpus 0,0": "transfer.shared-cpu",
    "tune -o t.yaml --only coll --np $(($(nproc --all) + 1))": "tune.skipped",
    "params diff bad.conf defaults": "syntax.error",
    "params export p.yaml": "name.unknown",
    "select --profiles empty": "select.no-match",
}


@pytest.fixture(autouse=True)
def inputs(sh):
    sh.write("bad.conf", "export pml=ob1\n")
    sh.write("p.yaml", "schema: 1\nmca: {btl_tcp_link: 2}\n")
    sh("mkdir empty")


@pytest.mark.parametrize("command", WARNING)
def test_strict_and_ignore_work_wherever_there_are_findings(sh, command):
    assert ids(sh.json(f"{command} --strict", 1)) == [WARNING[command]]
    assert ids(sh.json(f"{command} --strict --ignore {WARNING[command]}")) == []


def test_an_error_can_be_ignored_in_dump_providers(sh):
    assert ids(sh.json("dump-providers -p banana", 1)) == ["provider.unknown"]
    assert ids(sh.json("dump-providers -p banana --strict --ignore 'provider.*'")) == []


def test_an_ignored_id_that_does_not_exist_is_named_and_changes_nothing(sh):
    result = sh("ompitool params lint bad.conf --ignore syntax.exprot,port.no-link --ignore 'pice.*'", 1)
    assert result.stderr.splitlines() == [
        "--ignore 'syntax.exprot' matches no finding id; the nearest is syntax.export",
        "--ignore 'pice.*' matches no finding id; the nearest is pcie.degraded"]


def test_help_shows_the_default_and_the_choices_that_the_library_applies(sh):
    usage = " ".join(sh("ompitool pingpong --help").stdout.split())
    assert "--op send|put|get The operation (default: send)" in usage
    assert "choose from send, put, get" in sh.refused("pingpong --op swap")
