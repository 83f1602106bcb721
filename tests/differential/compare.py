"""Compares ptxtool's verdicts with ptxas's: on instructions drawn from the ISA description's forms,
on seeded random modules, or on the committed cases of the description's rules."""

from __future__ import annotations

import argparse
import os
import re
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from random import Random
from typing import NamedTuple

from case import Case, Header, Module
from cases.casefile import all_cases
from generator.description import Description
from generator.parse import load, parse_version
from headers import Headers
from judges import Ptxas, Ptxtool, Verdict
from random_modules import random_module
from rule_cases import write_rule_cases
from sampler import Sampler, sources_of

REQUIRED_PERCENT = {"forms": 99.5, "modules": 99.0, "rules": 100.0}
BATCH = 200
SKIPPED = 77  # The exit status that meson takes for a skipped test.


class Subject(NamedTuple):
    module: Module
    title: str
    case: Case | None = None  # If it is one instruction, which can be parsed together with others.


class Outcome(NamedTuple):
    subject: Subject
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
        particular = r"'[^' ]*'|[\w%]*\.[\w.:]+|%\w+|\b\d+"
        blanked = re.sub(particular, "_", self.ours.message or self.theirs.message)
        return f"wrongly {'accepted' if self.ours.accepted else 'refused'}: {blanked}"


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tests/differential", description=__doc__)
    add = parser.add_argument
    add("source", nargs="?", choices=REQUIRED_PERCENT, default="forms")
    add("--ptxtool", default=os.environ.get("PTXTOOL", "ptxtool"), help="default: $PTXTOOL")
    add("--ptxas", default=os.environ.get("PTXAS"), help="default: $PTXAS")
    add("--seed", type=int, default=1)
    add("--count", type=int, default=5000, help="the number of cases (default: %(default)s)")
    add("--long", dest="count", action="store_const", const=100_000, help="100,000 cases")
    add("--show", type=int, default=1, metavar="N", help="misses to show for each cause")
    add("--jobs", type=int, default=os.cpu_count())
    add = parser.add_argument_group("forms").add_argument
    add("--files", nargs="+", metavar="NAME", help="only these description files, such as mma")
    add(
        "--since", type=parse_version, default=0, metavar="X.Y", help="only this ISA and later ones"
    )
    add("--opcodes", default="", metavar="REGEX", help="only the opcodes that begin with a match")
    add("--assemble", action="store_true", help="slow: assemble every case, not only the misses")
    add = parser.add_argument_group("modules").add_argument
    add("--print", type=int, metavar="N", help="print module N, and compare nothing")
    add = parser.add_argument_group("rules").add_argument
    add("--write", nargs="+", metavar="LATER_PTXAS", help="regenerate them; these judge later ISAs")
    return parser.parse_args()


def distinct(cases: Iterable[Case]) -> Iterator[Case]:
    seen = set()
    for case in cases:
        if (key := (case.header, case.instruction)) not in seen:
            seen.add(key)
            yield case


def from_forms(asked: argparse.Namespace, description: Description, ptxas: Ptxas) -> list[Subject]:
    families = {os.path.basename(name).removesuffix(".isa") for name in asked.files or []}
    sources = [
        source
        for source in sources_of(description)
        if re.match(asked.opcodes, source.name) and (not families or source.family in families)
    ]
    headers = Headers(description, ptxas.newest, ptxas.gpus, asked.since)
    sampler = Sampler(description, headers, asked.seed)
    # A few opcodes have fewer distinct cases than were asked for.
    cases = islice(distinct(islice(sampler.cases(sources), 3 * asked.count)), asked.count)
    return [
        Subject(c.module, f"{c.header}  {abridged(c.instruction)}  [{c.place}, {c.mutation}]", c)
        for c in cases
    ]


def abridged(instruction: str) -> str:
    return re.sub(r"(\{(?:[^,{}]+, ){4})[^{}]{40,}(, [^,{}]+\})", r"\1...\2", instruction)


def from_modules(asked: argparse.Namespace, _: Description, __: Ptxas) -> list[Subject]:
    modules = enumerate(random_module(asked.seed, index) for index in range(asked.count))
    return [Subject(m, f"module {i} ({m.arch}{' -c' * m.relocatable})") for i, m in modules]


def from_rules(asked: argparse.Namespace, description: Description, ptxas: Ptxas) -> list[Subject]:
    subjects = []
    for case in all_cases("rules/*.cases"):
        version, target = case.header.split()
        header = Header(parse_version(version), description.targets[target])
        if header.version <= ptxas.newest:
            subjects.append(Subject(Module(case.text, header.arch), case.place))
    return Random(asked.seed).sample(subjects, min(asked.count, len(subjects)))


def batches_of(subjects: list[Subject]) -> list[list[Subject]]:
    groups = defaultdict(list)
    for subject in subjects:
        groups[subject.case.preamble if subject.case else subject.module.arch].append(subject)
    return [group[i : i + BATCH] for group in groups.values() for i in range(0, len(group), BATCH)]


def judge(batch: list[Subject], ptxas: Ptxas, ptxtool: Ptxtool, assemble: bool) -> list[Outcome]:
    verdicts = ptxtool.check([subject.module for subject in batch])
    quick = ptxas.parse([s.case for s in batch if s.case and not assemble])
    outcomes = []
    for subject in batch:
        ours, theirs = verdicts[subject.module], quick.get(subject.case)
        if not theirs or theirs.accepted not in (ours.accepted, None):
            theirs = ptxas.assemble(subject.module)
        outcomes.append(Outcome(subject, theirs, ours))
    return outcomes


def show_misses(misses: list[Outcome], each: int) -> None:
    causes = defaultdict(list)
    for miss in misses:
        causes[miss.cause].append(miss)
    for cause, group in sorted(causes.items(), key=lambda item: -len(item[1])):
        opcodes = Counter(miss.subject.case.opcode for miss in group if miss.subject.case)
        print(len(group), cause, *(f"({name} {n})" for name, n in opcodes.most_common(8)))
        for subject, theirs, ours in group[:each]:
            print(f"    {subject.title}\n        {ours.message or theirs.message}")


def summarize(outcomes: list[Outcome], required_percent: float) -> bool:
    """Prints the agreement each way, and says whether it is enough."""
    enough = all(outcome.ours.accepted is not None for outcome in outcomes)
    for verdict, title in ((True, "valid accepted"), (False, "invalid caught")):
        judged = [outcome for outcome in outcomes if outcome.theirs.accepted is verdict]
        agreed = sum(not outcome.is_miss for outcome in judged)
        percent = 100 * agreed / max(len(judged), 1)
        print(f"{title}: {agreed} of {len(judged)}, {percent:.2f}%")
        enough &= percent >= required_percent
    unjudged = sum(outcome.theirs.accepted is None for outcome in outcomes)
    print(f"{len(outcomes)} cases; no verdict, because ptxas crashed or hung: {unjudged}")
    return enough


def compare(asked: argparse.Namespace, description: Description, ptxas: Ptxas) -> int:
    draw = {"forms": from_forms, "modules": from_modules, "rules": from_rules}[asked.source]
    subjects = draw(asked, description, ptxas)
    if not subjects:
        raise SystemExit("error: the options leave no case that this ptxas knows")
    ptxtool = Ptxtool(asked.ptxtool, ptxas.newest)
    with ThreadPoolExecutor(asked.jobs) as pool:
        judged = pool.map(lambda b: judge(b, ptxas, ptxtool, asked.assemble), batches_of(subjects))
        outcomes = [outcome for batch in judged for outcome in batch]
    show_misses([outcome for outcome in outcomes if outcome.is_miss], asked.show)
    return 0 if summarize(outcomes, REQUIRED_PERCENT[asked.source]) else 1


def main() -> int:
    asked = parse_arguments()
    if asked.print is not None:
        print(random_module(asked.seed, asked.print).text, end="")
        return 0
    if not asked.ptxas:
        print("skipped: set PTXAS to the ptxas to compare with")
        return SKIPPED
    for program, variable in ((asked.ptxas, "PTXAS"), (asked.ptxtool, "PTXTOOL")):
        if not shutil.which(program):
            raise SystemExit(f"error: cannot run {program}; set {variable} to the program's path")
    description = load()
    ptxas = Ptxas(asked.ptxas, description)
    if not asked.write:
        return compare(asked, description, ptxas)
    judges = [ptxas, *(Ptxas(program, description) for program in asked.write)]
    return write_rule_cases(description, judges, Ptxtool(asked.ptxtool, judges[-1].newest))
