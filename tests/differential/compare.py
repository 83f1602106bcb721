"""Compares ptxtool's verdicts with ptxas's, on cases drawn from the ISA description."""

from __future__ import annotations

import argparse
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from case import Case
from generator.parse import load
from headers import Headers
from judges import Ptxas, Ptxtool, Verdict
from sampler import Sampler, sources_of

REQUIRED_PERCENT = 99.5
BATCH = 200
SKIPPED = 77  # The exit status that meson takes for a skipped test.


class Outcome(NamedTuple):
    case: Case
    theirs: Verdict
    ours: Verdict

    @property
    def is_miss(self) -> bool:
        both_judged = self.theirs.accepted is not None
        return self.ours.accepted is None or (both_judged and self.ours[0] != self.theirs[0])

    @property
    def cause(self) -> str:
        """What misses of one kind have in common."""
        if self.ours.accepted is None:
            return "ptxtool crashed"
        message = self.ours.message or self.theirs.message
        particular = rf"'[^' ]*'|\b{re.escape(self.case.opcode)}\b[\w.:]*|[%.][\w.:]+|\b\d[\d.]*"
        blanked = re.sub(particular, "_", message)
        return f"wrongly {'accepted' if self.ours.accepted else 'refused'}: {blanked}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/differential", description=__doc__)
    add = parser.add_argument
    add("--ptxtool", default=os.environ.get("PTXTOOL", "ptxtool"), help="default: $PTXTOOL")
    add("--ptxas", default=os.environ.get("PTXAS"), help="default: $PTXAS")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=5000, help="the number of cases (default: %(default)s)")
    add("--long", dest="count", action="store_const", const=100_000, help="100,000 cases")
    add("--files", nargs="+", metavar="NAME", help="only these description files, such as mma")
    add("--opcodes", default="", metavar="REGEX", help="only the opcodes that begin with a match")
    add("--assemble", action="store_true", help="slow: assemble every case, not only the misses")
    add("--show", type=int, default=1, metavar="N", help="misses to show for each cause")
    add("--jobs", type=int, default=os.cpu_count())
    return parser.parse_args()


def draw_cases(arguments: argparse.Namespace, ptxas: Ptxas) -> list[Case]:
    description = load()
    families = {os.path.basename(name).removesuffix(".isa") for name in arguments.files or []}
    sources = [
        source
        for source in sources_of(description)
        if re.match(arguments.opcodes, source.name) and (not families or source.family in families)
    ]
    sampler = Sampler(description, Headers(description, ptxas.newest, ptxas.gpus), arguments.seed)
    # A few opcodes have fewer distinct cases than were asked for.
    drawn = islice(sampler.cases(sources), 3 * arguments.count)
    return list(islice(distinct(drawn), arguments.count))


def distinct(cases: Iterable[Case]) -> Iterator[Case]:
    seen = set()
    for case in cases:
        if (key := (case.header, case.instruction)) not in seen:
            seen.add(key)
            yield case


def batches_of(cases: list[Case]) -> list[list[Case]]:
    groups = defaultdict(list)
    for case in cases:
        groups[case.preamble].append(case)
    return [group[i : i + BATCH] for group in groups.values() for i in range(0, len(group), BATCH)]


def judge(batch: list[Case], ptxas: Ptxas, ptxtool: Ptxtool, assemble: bool) -> list[Outcome]:
    ours = ptxtool.check(batch)
    quick = {} if assemble else ptxas.parse(batch)
    outcomes = []
    for case in batch:
        agreed = case in quick and quick[case].accepted in (ours[case].accepted, None)
        outcomes.append(Outcome(case, quick[case] if agreed else ptxas.assemble(case), ours[case]))
    return outcomes


def show_misses(misses: list[Outcome], each: int) -> None:
    causes = defaultdict(list)
    for miss in misses:
        causes[miss.cause].append(miss)
    for cause, group in sorted(causes.items(), key=lambda item: -len(item[1])):
        opcodes = Counter(miss.case.opcode for miss in group).most_common(8)
        print(f"{len(group)} {cause} ({', '.join(f'{name} {n}' for name, n in opcodes)})")
        for case, theirs, ours in group[:each]:
            brief = re.sub(
                r"(\{(?:[^,{}]+, ){4})[^{}]{40,}(, [^,{}]+\})", r"\1...\2", case.instruction
            )
            print(f"    {case.header}  {brief}  [{case.place}, {case.mutation}]")
            print(f"        {ours.message or theirs.message}")


def summarize(outcomes: list[Outcome]) -> bool:
    """Prints the agreement each way, and says whether it is enough."""
    enough = all(outcome.ours.accepted is not None for outcome in outcomes)
    for verdict, title in ((True, "valid accepted"), (False, "invalid caught")):
        judged = [outcome for outcome in outcomes if outcome.theirs.accepted is verdict]
        agreed = sum(not outcome.is_miss for outcome in judged)
        percent = 100 * agreed / max(len(judged), 1)
        print(f"{title}: {agreed} of {len(judged)}, {percent:.2f}%")
        enough &= percent >= REQUIRED_PERCENT
    unjudged = sum(outcome.theirs.accepted is None for outcome in outcomes)
    places = len({outcome.case.place for outcome in outcomes})
    print(f"{len(outcomes)} cases from {places} forms and registers")
    print(f"no verdict, because ptxas crashed or hung: {unjudged}")
    return enough


def main() -> int:
    arguments = parse_arguments()
    if not arguments.ptxas:
        print("skipped: set PTXAS to the ptxas to compare with")
        return SKIPPED
    for program, variable in ((arguments.ptxas, "PTXAS"), (arguments.ptxtool, "PTXTOOL")):
        if not shutil.which(program):
            raise SystemExit(f"error: cannot run {program}; set {variable} to the program's path")
    ptxas = Ptxas(arguments.ptxas)
    ptxtool = Ptxtool(arguments.ptxtool, ptxas.newest)
    cases = draw_cases(arguments, ptxas)
    if not cases:
        raise SystemExit("error: --files and --opcodes leave no form that this ptxas knows")
    with ThreadPoolExecutor(arguments.jobs) as pool:
        judged = pool.map(lambda b: judge(b, ptxas, ptxtool, arguments.assemble), batches_of(cases))
        outcomes = [outcome for batch in judged for outcome in batch]
    show_misses([outcome for outcome in outcomes if outcome.is_miss], arguments.show)
    return 0 if summarize(outcomes) else 1
