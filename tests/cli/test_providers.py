import re

import pytest

from support.harness import finding, ids


def test_the_list_is_that_of_fi_info(sh):
    real = re.findall(r"provider: (.*)\n +fabric: (.*)\n +domain: (.*)\n +version: (.*)\n +type: (.*)\n +protocol: (.*)", sh("fi_info").stdout)
    keys = ("name", "fabric", "domain", "version", "type", "protocol")
    assert real and [tuple(p[key] for key in keys) for p in sh.json("dump-providers")["providers"]] == real


def test_filters_and_attributes(sh):
    providers = sh.json("dump-providers --caps tagged,FI_RMA --ep-type rdm -v", FI_PROVIDER="shm")["providers"]
    assert {p["name"] for p in providers} == {"shm"} and "fi_domain_attr" in providers[0]["attributes"]
    assert "did you mean TAGGED?" in sh.refused("dump-providers --caps taged")


@pytest.mark.parametrize("options, env, wanted, text", [
    ("-p vrebs", {}, "provider.unknown", "did you mean verbs?"),
    ("-p verbs", {}, "provider.no-hardware", "no usable device"),
    ("-p cxi", {}, "provider.not-built", "built without cxi"),
    ("-p tcp", {"FI_PROVIDER": "shm"}, "provider.filter-conflict", "FI_PROVIDER hides"),
    ("", {"FI_PROVIDER": ""}, "provider.filter-conflict", "empty"),
    ("", {"FI_PROVIDER": "ofi_rxm"}, "provider.filter-conflict", "utility layer"),
    ("", {"FI_PROVIDER": "tpc"}, "provider.unknown", "did you mean tcp?"),
    ("-p shm --for openmpi", {}, "provider.lacks-capability", "FI_REMOTE_COMM"),
    ("--for openmpi", {"FI_PROVIDER": "tcp"}, "provider.excluded", "exclude list drops it"),
])
def test_each_reason_for_no_match_is_told_apart(sh, options, env, wanted, text):
    report = sh.json(f"dump-providers {options}", 1, **env)
    assert report["providers"] == [] and text in finding(report, wanted)["message"]


def test_verify_proves_each_provider(sh):
    report = sh.json("dump-providers -p tcp --verify")
    assert ids(report) == [] and {(p["type"], p["verified"]) for p in report["providers"]} == {("FI_EP_RDM", "ok"), ("FI_EP_MSG", "ok")}
