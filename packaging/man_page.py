"""Prints ptxtool's man page, made from its --help. Usage: man_page.py PTXTOOL"""

import re
import subprocess
import sys


def ask(tool: str, *arguments: str) -> list[str]:
    """The paragraphs of what the tool prints, safe for roff."""
    text = subprocess.run([tool, *arguments], check=True, capture_output=True, text=True).stdout
    text = text.replace("\\", r"\e").replace("-", r"\-")
    return re.sub(r"^(?=[.'])", r"\\&", text.strip(), flags=re.M).split("\n\n")


def describe_verb(tool: str, verb: str) -> list[str]:
    usage, description, options, example = ask(tool, verb, "--help")
    lines = [f".SS {usage.removeprefix('Usage: ')}", description]
    for option in options.splitlines()[1:]:
        spelling, meaning = re.split(r"\s{2,}", option.strip(), maxsplit=1)
        lines += [".TP", f".B {spelling}", meaning]
    return [*lines, ".PP", "Example:", f".B {example.splitlines()[1].strip()}"]


def main(tool: str) -> None:
    usage, summary, verbs, general, statuses, _ = ask(tool, "--help")
    lines = [
        f'.TH PTXTOOL 1 "" "{ask(tool, "--version")[0]}"',
        ".SH NAME",
        r"ptxtool \- check, format and inspect NVIDIA PTX",
        ".SH SYNOPSIS",
        usage.removeprefix("Usage: "),
        ".SH DESCRIPTION",
        summary,
        general,
        ".SH VERBS",
    ]
    for row in verbs.splitlines()[1:]:
        lines += describe_verb(tool, row.split()[0])
    print(*lines, ".SH EXIT STATUS", statuses.removeprefix("Exit status: "), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
