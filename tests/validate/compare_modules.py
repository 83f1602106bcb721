"""Compares ptxtool's verdicts with ptxas's, on seeded random modules."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from random_modules import Module, random_module

REQUIRED_PERCENT = 99.0
SKIPPED = 77  # The exit status that meson takes for a skipped test.


class Judgement(NamedTuple):
    accepted: bool | None  # None if the program crashed.
    message: str


class Comparison(NamedTuple):
    module: Module
    theirs: Judgement
    ours: Judgement

    @property
    def is_miss(self) -> bool:
        judged = self.theirs.accepted is not None
        return self.ours.accepted is None or (judged and self.ours.accepted != self.theirs.accepted)


def judge(command: list[str], refusal: int) -> Judgement:
    """`refusal` is the exit status with which the program refuses a module."""
    done = subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
    error = re.search(r".*(error|fatal) *:.*", done.stderr)
    if done.returncode == 0:
        return Judgement(True, "")
    if done.returncode != refusal or not error or re.search("Internal|Segmentation", error[0]):
        return Judgement(None, f"exit status {done.returncode}")
    return Judgement(False, error[0])


def compare(module: Module, arguments: argparse.Namespace) -> Comparison:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "m.ptx")
        path.write_text(module.text, encoding="utf-8")
        rest = ["-c"] * module.relocatable + [str(path)]
        theirs = judge([arguments.ptxas, f"-arch={module.arch}", "-o", os.devnull, *rest], 255)
        ours = judge([arguments.ptxtool, "check", "--arch", module.arch, *rest], 1)
    return Comparison(module, theirs, ours)


def summarize(comparisons: list[Comparison]) -> bool:
    """Prints the agreement each way, and says whether it is enough."""
    enough = all(each.ours.accepted is not None for each in comparisons)
    for verdict, title in ((True, "valid accepted"), (False, "invalid caught")):
        judged = [each for each in comparisons if each.theirs.accepted is verdict]
        agreed = sum(not each.is_miss for each in judged)
        percent = 100 * agreed / max(len(judged), 1)
        print(f"{title}: {agreed} of {len(judged)}, {percent:.2f}%")
        enough &= percent >= REQUIRED_PERCENT
    crashes = sum(each.theirs.accepted is None for each in comparisons)
    print(f"{len(comparisons)} modules; ptxas crashed on {crashes}")
    return enough


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--ptxtool", default=os.environ.get("PTXTOOL", "ptxtool"), help="default: $PTXTOOL")
    add("--ptxas", default=os.environ.get("PTXAS", ""), help="default: $PTXAS")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=5000, help="the number of modules (default: %(default)s)")
    add("--print", type=int, metavar="N", help="print module N, and compare nothing")
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if arguments.print is not None:
        print(random_module(arguments.seed, arguments.print).text, end="")
        return 0
    if not shutil.which(arguments.ptxas):
        print("skipped: set PTXAS to a ptxas of CUDA 13.2 to compare with")
        return SKIPPED
    modules = [random_module(arguments.seed, index) for index in range(arguments.count)]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        comparisons = list(pool.map(lambda module: compare(module, arguments), modules))
    for index, each in enumerate(comparisons):
        if each.is_miss:
            flags = each.module.arch + " -c" * each.module.relocatable
            print(f"module {index} ({flags}): {each.ours.message or each.theirs.message}")
    return 0 if summarize(comparisons) else 1


if __name__ == "__main__":
    sys.exit(main())
