"""Synthetic sysfs trees and snapshots. They imitate hardware; none was recorded from a real machine."""

import json
import pathlib


def adapter(root, name, driver, number=1, state="4: ACTIVE", physical="5: LinkUp", link_layer="InfiniBand",
            rate="100 Gb/sec (4X EDR)", width=16, slot_width=16, virtual=False, node_type="1: CA"):
    root = pathlib.Path(root)
    address = f"0000:{1 + number // 256:02x}:{number % 256 // 8:02x}.{number % 8}"
    slot = root / "sys/devices/pci0000:00/0000:00:01.0"
    device = slot / address
    folder = device / "infiniband" / name
    files = {
        slot / "max_link_speed": "16.0 GT/s PCIe", slot / "max_link_width": slot_width,
        device / "max_link_speed": "16.0 GT/s PCIe", device / "max_link_width": 16,
        device / "current_link_speed": "16.0 GT/s PCIe", device / "current_link_width": width,
        device / "numa_node": 1, device / "local_cpulist": "8-15",
        folder / "fw_ver": "20.1.2", folder / "node_type": node_type,
        folder / "ports/1/state": state, folder / "ports/1/phys_state": physical, folder / "ports/1/rate": rate,
        folder / "ports/1/link_layer": link_layer, folder / "ports/1/pkeys/0": "0xffff",
        folder / "ports/1/gids/0": f"fe80:0000:0000:0000:0000:0000:0001:{number:04x}",
        folder / "ports/1/counters/symbol_error": 0,
    }
    for path, value in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"{value}\n")
    (device / "driver").symlink_to(f"../../../../bus/pci/drivers/{driver}")
    (folder / "device").symlink_to(f"../../../{address}")
    if virtual:
        (device / "physfn").symlink_to("../0000:01:00.0")
    (root / "sys/class/infiniband").mkdir(parents=True, exist_ok=True)
    # Absolute, as in a careless copy: it must resolve inside the tree.
    (root / "sys/class/infiniband" / name).symlink_to("/" + str(folder.relative_to(root)))
    return folder


def large_node(root, cpus=512, functions=256):
    root = pathlib.Path(root)
    adapter(root, "mlx5_0", "mlx5_core", 0)
    for number in range(1, functions + 1):
        adapter(root, f"mlx5_{number}", "mlx5_core", number, state="1: DOWN", physical="3: Disabled", virtual=True)
    (root / "proc").mkdir()
    (root / "proc/cpuinfo").write_text("")
    for cpu in range(cpus):
        folder = root / f"sys/devices/system/cpu/cpu{cpu}/topology"
        folder.mkdir(parents=True)
        half = cpus // 2
        for name, mask in (("thread_siblings", 1 << cpu), ("core_siblings", ((1 << half) - 1) << cpu // half * half)):
            digits = f"{mask:0{cpus // 4}x}"
            (folder / name).write_text(",".join(digits[i:i + 8] for i in range(0, len(digits), 8)) + "\n")
        (folder / "core_id").write_text(f"{cpu % half}\n")
        (folder / "physical_package_id").write_text(f"{cpu // half}\n")


def node(host="n1"):
    """A healthy InfiniBand node with Open MPI 4.1 on UCX."""
    fixture = pathlib.Path(__file__).parents[1] / "fixtures/released/snapshot-1.json"
    snapshot = json.loads(fixture.read_text())["snapshots"][0]
    number = int("".join(filter(str.isdigit, host)))
    snapshot["host"] = host
    snapshot["interfaces"][0]["addresses"] = [f"10.0.{number // 250}.{1 + number % 250}/16"]
    return snapshot


def set_parameter(snapshot, name, value):
    parameters = snapshot["mpi"]["parameters"]
    parameters[:] = [entry for entry in parameters if entry["name"] != name]
    parameters.append({"name": name, "value": value, "origin": "file", "file": "/etc/site.conf", "line": 7})


def saved(*snapshots):
    return json.dumps({"schema": 1, "snapshots": snapshots})
