"""Writes the stand-in's table of entry points, and the linker script with their aliases.

Usage: entry_points.py LIST TABLE.c ALIASES.ld

Each entry point is a weak function that says it is not supported. The real ones replace those.
"""

import sys
from pathlib import Path


def main() -> None:
    listed, table_path, aliases_path = map(Path, sys.argv[1:])
    lines = [line for line in listed.read_text().splitlines() if not line.startswith("#")]
    stubs, rows, aliases = [], [], []
    for word in " ".join(lines).split():
        versioned, _, suffix = word.partition("/")
        name, *versions = versioned.split(":")
        for number, since in enumerate(["0", *versions], start=1):
            symbol = f"{name}_v{number}" if number > 1 else name
            stubs.append(f"NOT_SUPPORTED({symbol})\n")
            rows.append(f'    {{"{name}", {since}, {symbol}}},\n')
            if suffix:
                aliases.append(f"{symbol}_{suffix} = {symbol};\n")
    table_path.write_text(
        '#include "entry_points.h"\n\n'
        + "".join(stubs)
        + "\nconst entry_point entry_points[] = {\n"
        + "".join(rows)
        + "    {0}};\n"
    )
    aliases_path.write_text("".join(aliases))


if __name__ == "__main__":
    main()
