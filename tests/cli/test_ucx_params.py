"""UCX's variables, from the UCX that the job loads."""

import pytest

from support.harness import finding, ids

VALUES = {
    "UCX_RNDV_THRESH": ["64k", "64KB", "4KiB", "1.5m", "64 k", "INF", "banana", "", "intra:4k,inter:8k", "intra:4k", "1m,inter:auto", "near:1k,1k", "1t", "3x"],
    "UCX_TCP_NODELAY": ["Y", "on", "ON", "true", "2"],
    "UCX_RNDV_SCHEME": ["GET_ZCOPY", "get", "3"],
    "UCX_MAX_RNDV_RAILS": ["4", "inf", "auto", "four"],
    "UCX_TCP_KEEPIDLE": ["10s", "1.5m", "10h", "auto", "soon"],
    "UCX_BCOPY_BW": ["500MBs", "100Gb/s", "500", "5mBs"],
    "UCX_MM_HUGETLB_MODE": ["try", "maybe", "auto"],
    "UCX_HANDLE_ERRORS": ["bt,freeze", "bt,crash"],
    "UCX_IB_PKEY": ["0x8001", "auto", "8001"],
}


@pytest.mark.parametrize("name", VALUES)
def test_lint_refuses_exactly_the_values_that_ucx_refuses(sh, series, name):
    for index, value in enumerate(VALUES[name]):
        sh.write(f"{index}.yaml", f'schema: 1\nenv: {{{name}: "{value}"}}\n')
    report = sh.json("params lint *.yaml", None)
    ours = {VALUES[name][int(f["file"][:-5])] for f in report["findings"] if f["id"] == "value.rejected"}
    theirs = {value for value in VALUES[name] if "Invalid value" in sh("ucx_info -c 2>&1", None, UCX_MODULES="^cuda", **{name: value}).stdout}
    assert ours == theirs != set()


def test_types_and_defaults_are_those_of_the_mpis_own_ucx(sh, series):
    shown = sh.json("params show UCX_RNDV_THRESH", UCX_RNDV_THRESH="65536")
    assert (shown["type"], shown["source"]) == ("size", "environment")
    assert (shown["conditions"]["mpi_version"][:4], shown["default"], shown["value"]) == (
        ("1.13", "auto", "64K") if series == "4.1" else (sh("ucx_info -v").stdout.split()[3][:4], "intra:auto,inter:auto", "intra:64K,inter:64K"))
    assert "get_zcopy" in sh.json("params show UCX_RNDV_SCHEME")["enumerators"]


def test_a_name_that_others_inherit_and_a_ucx_conf(sh):
    assert ids(sh.json("params lint", UCX_MM_SEG_SIZE="16k")) == []
    assert sh.json("params show UCX_POSIX_SEG_SIZE", UCX_MM_SEG_SIZE="16k")["value"] == "16K"
    assert sh.json("params show UCX_POSIX_SEG_SIZE", UCX_MM_SEG_SIZE="16k", UCX_POSIX_SEG_SIZE="9k")["value"] == "9K"
    sh.write("ucx.conf", "UCX_ZCOPY_THRESH=3k\n")
    assert sh.json("params show UCX_ZCOPY_THRESH")["value"] == "3K"


def test_segments_that_ucx_refuses_together(sh):
    assert "must be >=" in sh("ucx_info -d 2>&1", None, UCX_TCP_TX_SEG_SIZE="128k").stdout
    assert finding(sh.json("params lint", 1, UCX_TCP_TX_SEG_SIZE="128k"), "conflict.ucx-segments")["fix"] == "export UCX_TCP_RX_SEG_SIZE=128K"
    assert ids(sh.json("params lint", UCX_TCP_TX_SEG_SIZE="128k", UCX_TCP_RX_SEG_SIZE="128K")) == []
    sh.write("a.conf", "mca_base_env_list = UCX_TCP_RX_SEG_SIZE=4k;UCX_RNDV_THRESH=banana\n")
    assert ids(sh.json("params lint a.conf", 1)) == ["conflict.ucx-segments", "value.rejected"]
