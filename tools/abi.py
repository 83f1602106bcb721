"""Holds the library to the ABI, enum values and typed calls in abi/, or records them anew.

Additions pass. Needs libabigail's abidw and abidiff.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parent.parent
RECORD = ROOT / "abi/libptx.abi"
ENUMS = ROOT / "abi/enums.txt"
TYPED_CALLS = ROOT / "abi/typed_calls.txt"
LIBRARY = "src/libptx.so"


def output_of(*command: str | Path, text: str = "") -> str:
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, text=True, check=True).stdout


def build_library(build: Path) -> None:
    """With debug information, which is where libabigail finds the types."""
    if not (build / "build.ninja").exists():
        options = ["-Dbuildtype=debug", "-Ddefault_library=shared", "-Dtests=disabled"]
        output_of("meson", "setup", build, ROOT, *options)
    output_of("meson", "compile", "-C", build, "ptx:shared_library")


def describe_abi(build: Path) -> str:
    return output_of(
        "abidw",
        # What is behind an opaque handle is no part of the ABI.
        *("--headers-dir", ROOT / "include", "--headers-dir", build / "include"),
        "--drop-private-types",
        "--drop-undefined-syms",
        "--exported-interfaces-only",
        "--no-corpus-path",
        "--no-comp-dir-path",
        "--no-architecture",
        "--no-elf-needed",
        "--no-parameter-names",
        "--no-show-locs",
        *("--type-id-style", "hash"),
        build / LIBRARY,
    )


def list_enums(build: Path, scratch: Path) -> str:
    """Every public enumerator with its value, as the compiler sees it."""
    compiler = ["cc", f"-I{ROOT}/include", f"-I{build}/include", "-x", "c", "-"]
    include = "#include <ptx/ptx.h>\n"
    bodies = re.findall(
        r"\benum\b[^{};(]*\{(.*?)\}", output_of(*compiler, "-E", text=include), re.S
    )
    names = [name for body in bodies for name in re.findall(r"(?:^|,)\s*(PTX_\w+)", body)]
    prints = "".join(f'printf("{name} %lld\\n", (long long){name});' for name in names)
    output_of(*compiler, "-o", scratch / "enums", text=f"{include}int main(void) {{{prints}}}")
    return output_of(scratch / "enums")


def list_typed_calls(build: Path) -> str:
    """Each with its number of operands. They are macros, which libabigail does not see."""
    header = (build / "include/ptx/typed_calls.h").read_text()
    calls = re.findall(r"^#define (ptx_\w+)\(\.\.\.\) PTX_CALL(\d+)_", header, re.M)
    return "".join(f"{name} {count}\n" for name, count in calls)


def sized_structs(abi: str) -> dict[str, tuple[int, dict[str, int]]]:
    """Each struct that begins with `size`: its bits, and the offset of each member."""
    structs = {}
    for struct in ElementTree.fromstring(abi).iter("class-decl"):
        offsets = {
            member[0].attrib["name"]: int(member.attrib["layout-offset-in-bits"])
            for member in struct.findall("data-member")
        }
        if offsets.get("size") == 0:
            structs[struct.attrib["name"]] = (int(struct.attrib["size-in-bits"]), offsets)
    return structs


def members_in_padding(recorded: str, abi: str) -> list[str]:
    """An older caller's `size` covers its padding, whose bytes would pass for such a member."""
    now = sized_structs(abi)
    return [
        f"{name}.{member}"
        for name, (bits, known) in sized_structs(recorded).items()
        for member, offset in now.get(name, (0, {}))[1].items()
        if member not in known and offset < bits
    ]


def is_compatible(abi: str, lists: dict[Path, str], scratch: Path) -> bool:
    lost = [
        line
        for path, now in lists.items()
        for line in sorted(set(path.read_text().splitlines()) - set(now.splitlines()))
    ]
    for line in lost:
        print(f"removed or changed: {line}")
    misplaced = members_in_padding(RECORD.read_text(), abi)
    for member in misplaced:
        print(f"{member} lies in what was padding: begin it past the recorded size")
    (scratch / "now.abi").write_text(abi)
    options = ["--no-added-syms", "--suppressions", f"{ROOT}/abi/growing.suppr"]
    compared = subprocess.run(["abidiff", *options, RECORD, scratch / "now.abi"], check=False)
    return not lost and not misplaced and compared.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("action", choices=["check", "record"])
    parser.add_argument("--build", type=Path, default=ROOT / "build-abi")
    arguments = parser.parse_args()
    build = arguments.build.resolve()
    build_library(build)
    with tempfile.TemporaryDirectory() as scratch:
        abi = describe_abi(build)
        lists = {ENUMS: list_enums(build, Path(scratch)), TYPED_CALLS: list_typed_calls(build)}
        if arguments.action == "check":
            return 0 if is_compatible(abi, lists, Path(scratch)) else 1
    for path, text in {RECORD: abi, **lists}.items():
        path.write_text(text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
