"""Runs one instruction at a time on an sm_90 GPU and on the CPU device, and compares the bits."""

from __future__ import annotations

import argparse
import os
import re
import shutil
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import values
from copies import copy_probes
from device import Device, Driver, DriverError
from frame import Frame
from generator.parse import load
from instructions import instructions
from probe import Column, Outcome, Probe

NO_GPU = 3  # As ptxtool exits.
# Names of probes whose bits are known to differ. docs/running.md says how.
KNOWN = (
    r"\.(approx|full)\b",
    r"^wmma/.*(m32n8k16|m8n32k16)|^wmma/wmma\.(load\.b|mma).*m16n16k.*f(16|32)",
    r"^video/v[a-z]+\.",
    r"^logic/(fns|bf[ei]\..64)",
    r"^convert/cvt\.(rna|r[mp]\.ftz(\.sat)?\.f16\.f32)",
)


def are_alike(column: Column, a: int, b: int) -> bool:
    """Any NaN stands for any other."""
    f = values.FORMATS.get(values.element_of(column.type))
    if a == b or not f:
        return a == b
    parts = [[x >> at & 2**f.bits - 1 for x in (a, b)] for at in range(0, 8 * column.size, f.bits)]
    return all(x == y or (f.is_nan(x) and f.is_nan(y)) for x, y in parts)


def differences(probe: Probe, ours: Outcome, theirs: Outcome) -> Iterator[str]:
    if ours.error or theirs.error:
        yield f"on the CPU {ours.error or 'it runs'}, and on the GPU {theirs.error or 'it runs'}"
        return
    divides = probe.name.startswith(("integer/div", "integer/rem"))
    for column in probe.results if ours != theirs else ():
        for i in range(column.count):
            a, b = column.value(ours.output, i), column.value(theirs.output, i)
            if are_alike(column, a, b) or (divides and not probe.sources[1].value(probe.input, i)):
                continue
            given = [hex(each.value(probe.input, i)) for each in probe.sources if i < each.count]
            yield f"[{i}] from {' '.join(given)} is {a:#x} on the CPU, and {b:#x} on the GPU"


def count_differing(probes: list[Probe], args: argparse.Namespace) -> int:
    front = [args.ptxtool, "exec", "--arch=sm_90", "--no-check", "--jobs=1", "--"]
    count = 0
    with closing(Device(front)) as cpu, closing(Device()) as gpu:
        for probe in probes:
            if found := list(differences(probe, cpu.run(probe), gpu.run(probe))):
                print(f"{probe.name}: {len(found)} differ", *found[: args.show], sep="\n    ")
                count += 1
    return count


def chosen_probes(pattern: str, every: int) -> list[Probe]:
    frames = [frame for frame in map(Frame, instructions(load())) if re.search(pattern, frame.name)]
    copies = [probe for probe in copy_probes() if re.search(pattern, probe.name)]
    return [frame.probe() for frame in frames[::every]] + copies[::every]


def main() -> int:
    parser = argparse.ArgumentParser(prog="tests/hardware", description=__doc__)
    parser.add_argument(
        "pattern",
        nargs="?",
        default=f"^(?!.*({'|'.join(KNOWN)}))",
        help="of names, such as '^convert/.*f16'; by default, all but those known to differ",
    )
    parser.add_argument("--every", type=int, default=1, help="take one probe in so many")
    parser.add_argument("--show", type=int, default=3, help="differences for each probe")
    parser.add_argument("--ptxtool", default=os.environ.get("PTXTOOL", "ptxtool"))
    args = parser.parse_args()
    if not shutil.which(args.ptxtool):
        parser.error(f"{args.ptxtool} is not a program; set PTXTOOL or --ptxtool")
    try:
        device = Driver().name()
    except (OSError, DriverError) as error:
        parser.exit(NO_GPU, f"there is no GPU to compare with: {error}\n")
    probes, jobs = chosen_probes(args.pattern, args.every), os.cpu_count()
    with ThreadPoolExecutor(jobs) as pool:
        differing = sum(pool.map(lambda i: count_differing(probes[i::jobs], args), range(jobs)))
    print(f"{len(probes) - differing} of {len(probes)} probes agree with the {device}")
    return int(differing > 0 or not probes)
