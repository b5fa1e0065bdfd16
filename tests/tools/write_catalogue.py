#!/usr/bin/python3
"""Prints the catalogue behind `params lint --target`, from an installed Open MPI.

Usage: write_catalogue.py OMPITOOL MPI_PREFIX > libcore/params/data/openmpi-X.Y.yaml
"""

import json
import subprocess
import sys


def flow(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(flow, value)) + "]"
    text = str(value)
    return text if text.replace("_", "").isalnum() and text.lower() != "null" else json.dumps(text)


def main(tool: str, mpi: str) -> None:
    command = [tool, "params", "list", "--mpi", mpi, "--namespace", "ompi", "--format", "json"]
    listing = json.loads(subprocess.run(command, check=True, capture_output=True, timeout=120).stdout)
    print(f"# The names, types and defaults of Open MPI {listing['conditions']['mpi_version']}, from its ompi_info.")
    print("# Made by tests/tools/write_catalogue.py. Defaults that hold a path are left out.\nparameters:")
    anchors: dict[str, str] = {}
    for parameter in listing["parameters"]:
        if parameter["presence"] not in ("listed", "hidden") or parameter["name"].endswith("_version"):
            continue
        keys = ("name", "framework", "component", "type", "level", "synonyms", "deprecated")
        entry = {key: parameter[key] for key in keys if parameter[key]}
        if parameter["default"] and not any(mark in parameter["default"] for mark in ("/usr", "/opt", "/etc", " /")):
            if not parameter["default"].startswith("/"):
                entry["default"] = parameter["default"]
        if parameter["presence"] == "hidden":
            entry["kind"] = "hidden"
        line = flow(entry)
        if parameter["enumerators"] and parameter["type"] != "bool":
            values = flow(parameter["enumerators"])
            seen = values in anchors
            anchor = anchors.setdefault(values, f"e{len(anchors)}")
            line = line[:-1] + (f", values: *{anchor}}}" if seen else f", values: &{anchor} {values}}}")
        print("  - " + line)


if __name__ == "__main__":
    main(*sys.argv[1:])
