#!/usr/bin/env python3
"""Generates <ptx/typed_calls.h> from the ISA description."""

import argparse
import sys
from pathlib import Path

from generate import write_depfile, write_if_changed
from generator.ids import Ids
from generator.lines import DescriptionError
from generator.parse import load
from generator.tables import Tables
from generator.typed import typed_header


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path)
    parser.add_argument("depfile", type=Path, help="list the inputs here, for the build system")
    arguments = parser.parse_args()
    description = load()
    text = typed_header(description, Tables(description, Ids(description)))
    write_if_changed(arguments.output, text)
    write_depfile(arguments.depfile, arguments.output)


if __name__ == "__main__":
    try:
        main()
    except DescriptionError as error:
        sys.exit(f"error: {error}")
