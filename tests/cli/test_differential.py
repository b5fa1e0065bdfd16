"""Random files and environments: our effective values against the real ompi_info's."""

import os
import random

from support.harness import OPEN_MPI_5

NAMES = [
    "btl_tcp_links", "btl_tcp_sndbuf", "btl_tcp_if_include", "btl_tcp_endpoint_cache", "btl_vader_fbox_max",
    "btl_vader_backing_directory", "btl_self_free_list_num", "btl_self_latency", "pml_ob1_priority",
    "pml_ob1_unexpected_limit", "pml_ob1_use_all_rdma", "pml_ob1_send_pipeline_depth", "coll_tuned_bcast_algorithm",
    "coll_tuned_use_dynamic_rules", "coll_tuned_dynamic_rules_filename", "coll_basic_crossover",
    "mpi_warn_on_fork", "mpi_add_procs_cutoff", "osc_rdma_buffer_size", "btl_vader_free_list_inc",
]
VALUES = [
    "1", "0", "3", "7", "-1", "010", "0x1f", "4k", "4KiB", "1.5m", "64 k", "1t", "2G", "5g", "banana", "", "true", "TRUE",
    "on", "no", "enabled", "pipeline", "Binomial", "info", "200", "a b", "'2'", '"x y"', "2 # two", "~/x", "a:~/b", "a=b",
]
SEEDS = int(os.environ.get("OMPITOOL_TEST_SEEDS", "12"))


def spelling(rng, name, series):
    if series == "5.0" and rng.random() < 0.5:
        name = name.replace("_vader_", "_sm_")
    project = "opal_" if name.startswith("btl") else "ompi_"
    return rng.choices([name, project + name, name.upper(), "OMPI_MCA_" + name], [12, 3, 1, 1])[0]


def random_file(rng, series):
    shapes = ["{} = {}", "{}={}", "\t{}  =\t{}  ", "# {} = {}", "// {} = {}", "/* {} = {} */", "/* a\nb */ {} = {}",
              "export {}={}", "--mca {} {}", "-mca {} {} --mca coll_basic_crossover 9", "--mca {} \"{}\" ", "{} {}"]
    lines = [rng.choices(shapes, [8, 4] + [1] * 10)[0].format(spelling(rng, rng.choice(NAMES), series), rng.choice(VALUES))
             for _ in range(rng.randrange(14))]
    ending = rng.choices(["\n", "\r\n"], [5, 1])[0]
    return rng.choices(["", "\ufeff"], [7, 1])[0] + ending.join(lines) + rng.choice([ending, ""])


def test_effective_values_agree_with_ompi_info(sh, series):
    compared = 0
    for seed in range(SEEDS):
        rng = random.Random(seed)
        for path in (".openmpi/mca-params.conf", "etc/openmpi-mca-params.conf", "extra.conf", "prefix.conf"):
            sh.write(path, random_file(rng, series))
        sh.write("etc/openmpi-mca-params-override.conf", random_file(rng, series) if seed % 2 else "")
        env = {"OMPI_MCA_" + spelling(rng, name, series): rng.choice(VALUES) for name in rng.sample(NAMES, 5)}
        env["OPAL_SYSCONFDIR"] = f"{sh.folder}/etc"
        # A verbosity that is rejected stops ompi_info altogether.
        env["OMPI_MCA_fcoll_base_verbose"] = rng.choice(["info", "7", "010", "200", " warn", ""])
        if seed % 3 == 1:
            env["OMPI_MCA_mca_base_param_files"] = rng.choice(["none"] + [f"{sh.folder}/extra.conf,{sh.folder}/etc/openmpi-mca-params.conf"] * 3)
        if seed % 4 == 2:
            env["OMPI_MCA_mca_base_envar_file_prefix"] = f"{sh.folder}/prefix.conf"
        sh("ompi_info --all --parsable >real.txt", **env)
        real = {}
        for line in sh.read("real.txt").split("\n"):
            fields = line.split(":", 6)
            if len(fields) == 7 and fields[3:6:2] == ["param", "value"]:
                real[fields[4]] = fields[6][1:-1] if ":" in fields[6] else fields[6]
        ours = {p["name"]: p["value"] for p in sh.json("params list --direct", **env)["parameters"]}
        for name in NAMES + ["fcoll_base_verbose"]:
            name = name.replace("_vader_", "_sm_") if series == "5.0" else name
            if name in real:
                compared += 1
                assert ours[name] == real[name], f"seed {seed}, {name}"
    assert compared > 0.8 * SEEDS * len(NAMES)
    assert (series == "5.0") == (str(OPEN_MPI_5) in sh("command -v ompi_info").stdout)
