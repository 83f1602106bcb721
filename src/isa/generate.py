#!/usr/bin/env python3
"""Generates code from the ISA description. The name of each output says what goes into it."""

import argparse
import functools
import sys
from collections.abc import Callable
from pathlib import Path

from generator.headers import counts_header, enums_header
from generator.ids import LIST, Ids
from generator.lines import DescriptionError
from generator.manual import manual_source, unsupported_page
from generator.parse import FOLDER, description_files, load
from generator.python import python_enums
from generator.tables import Tables
from generator.typed import typed_header


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("outputs", nargs="*", type=Path, metavar="OUTPUT")
    parser.add_argument("--depfile", type=Path, help="list the inputs here, for the build system")
    parser.add_argument("--check", action="store_true", help="only look for faults")
    parser.add_argument("--record", action="store_true", help=f"append new names to {LIST.name}")
    parser.add_argument("--recorded", action="store_true", help="fail if a name is not recorded")
    return parser.parse_args()


def write_depfile(path: Path, output: Path) -> None:
    inputs = [FOLDER, *description_files(), LIST, *sorted(FOLDER.parent.glob("generator/*.py"))]
    names = [str(name).replace(" ", "\\ ") for name in (output, *inputs)]
    path.write_text(f"{names[0]}: {' '.join(names[1:])}\n", encoding="utf-8")


def write_if_changed(path: Path, text: str) -> None:
    """An untouched header spares the build from compiling everything again."""
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def run(arguments: argparse.Namespace) -> None:
    description = load()
    ids = Ids(description)
    tables = functools.cache(lambda: Tables(description, ids))
    writers: dict[str, Callable[[], str]] = {
        "enums.h": lambda: enums_header(ids),
        "typed_calls.h": lambda: typed_header(description, tables()),
        "counts.h": lambda: counts_header(description, ids),
        "tables.c": lambda: tables().source(),
        "expressions.inc": lambda: tables().cases(),
        "manual.c": lambda: manual_source(description, ids),
        "enums.py": lambda: python_enums(ids),
        "unsupported.md": lambda: unsupported_page(description),
    }
    for output in arguments.outputs:
        write_if_changed(output, writers[output.name]())
    if arguments.depfile:
        write_depfile(arguments.depfile, arguments.outputs[0])
    if arguments.check:
        for writer in writers.values():
            writer()
    if arguments.record:
        ids.record()
    elif arguments.recorded and ids.unrecorded:
        names = " ".join(name for _, name in ids.unrecorded)
        raise DescriptionError(f"not in {LIST.name}, so run generate.py --record: {names}")


if __name__ == "__main__":
    try:
        run(parse_arguments())
    except DescriptionError as error:
        sys.exit(f"error: {error}")
