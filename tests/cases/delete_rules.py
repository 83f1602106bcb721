"""Deletes rule lines of the ISA description one at a time, in a copy of the tree, and counts the
deletions that the cases notice. It needs no ptxas."""

import argparse
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# A rule, with the lines that continue it.
RULE = re.compile(r'(?m)^ +(?:needs|require|removed|undocumented) .*\n(?: +(?:"|or |and ).*\n)*')


def is_noticed(tree: Path) -> bool:
    subprocess.run(
        ["ninja", "-C", tree / "build", "tools/ptxtool/ptxtool"], check=True, capture_output=True
    )
    tests = "Cases.test_instructions", "Cases.test_each_side_of_each_rule", "Cases.test_modules"
    env = {**os.environ, "PYTHONPATH": str(tree / "tests"), "PTX_BUILD": str(tree / "build")}
    command = [sys.executable, tree / "tests/cases/test_cases.py", *tests]
    return subprocess.run(command, env=env, capture_output=True).returncode != 0


def count_noticed(tree: Path, count: int, seed: int) -> int:
    files = sorted(tree.glob("src/isa/description/*.isa"))
    rules = [(path, rule) for path in files for rule in RULE.finditer(path.read_text())]
    noticed = 0
    for path, rule in random.Random(seed).sample(rules, count):
        path.write_text(rule.string[: rule.start()] + rule.string[rule.end() :])
        if is_noticed(tree):
            noticed += 1
        else:
            print(f"not noticed: {path.name}: {rule[0].strip()}")
        path.write_text(rule.string)
    return noticed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=50)
    parser.add_argument("--seed", type=int, default=1)
    asked = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        tree = Path(folder, "tree")
        shutil.copytree(ROOT, tree, ignore=shutil.ignore_patterns("build", "build-*", ".git"))
        options = "-Dbuildtype=plain", "-Ddefault_library=static", "-Dtests=disabled"
        subprocess.run(
            ["meson", "setup", "build", *options], cwd=tree, check=True, capture_output=True
        )
        if is_noticed(tree):
            raise SystemExit("error: the cases fail before any rule is deleted")
        noticed = count_noticed(tree, asked.count, asked.seed)
    print(f"{noticed} of {asked.count} deleted rules are noticed")
    return 0 if noticed >= 0.9 * asked.count else 1


if __name__ == "__main__":
    sys.exit(main())
