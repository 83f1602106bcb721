"""Writes tests/cases/rules: for each rule of the description, instructions that it alone refuses or
warns of, and their nearest neighbours that pass. ptxas gives each verdict."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice

from case import Case, Header, module_of
from cases.casefile import FOLDER
from generator.description import Description, Form, Rule
from headers import Headers
from judges import Ptxas, Ptxtool
from sampler import Instance, Sampler, Source, sources_of

DRAWS = 400  # Instances of each form, at first. A rule that none isolates gets more.
MORE_DRAWS = 20_000
TRIES = 40  # Pairs that are put to ptxas, which may crash or refuse for a reason of its own.
UNRELEASED = 501  # A version that is in no reference. ptxas lets parts of 6.0 through in it.

Drawn = tuple[Source, Instance]
Pair = tuple[Case, Case]  # One that the rule catches, and one that passes.


def rules_of(source: Source) -> list[Rule]:
    rules = (
        source.described.rules
        if isinstance(source.described, Form)
        else source.described.clauses.rules
    )
    return [rule for rule in rules if rule.kind != "effect"]


def words_of(drawn: Drawn) -> set[str]:
    source, instance = drawn
    return {source.name, *instance.modifiers, *instance.operands}


def size_of(drawn: Drawn) -> tuple[bool, int, int]:
    return warns(drawn[1]), len(drawn[1].modifiers), len(" ".join(drawn[1].operands))


def case_of(drawn: Drawn, header: Header) -> Case:
    source, instance = drawn
    opcode = source.name if isinstance(source.described, Form) else "mov"
    return Case("", opcode, instance.modifiers, instance.operands, header)


def rank(header: Header) -> tuple[int, int, str]:
    return header.version, header.target.number, header.target.suffix


def warns(instance: Instance) -> bool:
    return any(rule.kind == "undocumented" for rule in instance.rules)


class Searcher:
    """Finds the pairs for the rules of one file of the description."""

    def __init__(self, description: Description, judges: list[Ptxas], ptxtool: Ptxtool) -> None:
        self._judges = judges
        self._ptxtool = ptxtool
        self._headers = Headers(description, judges[-1].newest, judges[-1].gpus)
        self._sampler = Sampler(description, self._headers, seed=1)
        self._labels: dict[Case, tuple[str, ...] | None] = {}

    def draw(self, sources: list[Source], count: int) -> list[Drawn]:
        drawn = [
            (source, self._sampler.instance(source)) for source in sources for _ in range(count)
        ]
        unique = {(source.name, *instance[:2]): (source, instance) for source, instance in drawn}
        return sorted(unique.values(), key=size_of)

    def label(self, case: Case) -> tuple[str, ...] | None:
        """Our diagnostics, or None unless the oldest ptxas that knows the version agrees."""
        if case not in self._labels:
            ptxas = next(judge for judge in self._judges if judge.newest >= case.header.version)
            ours = self._ptxtool.check([case.module])[case.module]
            agree = ptxas.assemble(case.module).accepted == ours.accepted
            own = tuple(code for line, code in ours.codes if line == module_of([case])[1])
            self._labels[case] = own if agree and (own or ours.accepted) else None
        return self._labels[case]

    def _holds(self, pair: Pair) -> bool:
        caught, passing = self.label(pair[0]), self.label(pair[1])
        if not caught or passing is None:
            return False
        return caught != passing and not any(code.startswith("error") for code in passing)

    def _usual_header(self, instance: Instance) -> Header | None:
        """The newest version that the first ptxas knows, or else the oldest after that."""
        allowed = self._headers.allowed(instance.rules)
        known = [h for h in allowed if h.version <= self._judges[0].newest]
        version = known[-1].version if known else allowed[0].version if allowed else None
        targets = [h for h in allowed if h.version == version]
        return next((h for h in targets if h.target.number >= 80), targets[-1] if targets else None)

    def _neighbours(self, rule: Rule, drawn: list[Drawn]) -> Iterator[Pair]:
        """For a `require` or an `undocumented`: two instructions under one header each."""
        sound = [d for d in drawn if not d[1].broken and not warns(d[1])]
        for each in drawn:
            instance = each[1]
            is_caught = instance.broken == [rule] or (
                rule in instance.rules and not instance.broken
            )
            if not is_caught or not (header := self._usual_header(instance)):
                continue
            words = words_of(each)
            for near in sorted(sound, key=lambda other: len(words ^ words_of(other)))[:50]:
                if its_header := self._usual_header(near[1]):
                    yield case_of(each, header), case_of(near, its_header)
                    break

    def _edges(self, rule: Rule, drawn: list[Drawn], by_version: bool) -> Iterator[Pair]:
        """For a gate: one instruction under two headers, which differ in version or in target."""
        tried = set()
        for each in drawn:
            rules = each[1].rules
            if (
                rule not in rules
                or each[1].broken
                or (key := (each[0].name, each[1].modifiers, *rules)) in tried
            ):
                continue
            tried.add(key)
            inside = set(self._headers.allowed(rules))
            outside = set(self._headers.allowed(r for r in rules if r != rule)) - inside
            for refused, passing in islice(_crossings(outside, inside, by_version), 2):
                yield case_of(each, refused), case_of(each, passing)

    def pairs(self, rule: Rule, drawn: list[Drawn]) -> list[Pair]:
        searches = (
            [self._edges(rule, drawn, by_version) for by_version in (True, False)]
            if rule.gates
            else [self._neighbours(rule, drawn)]
        )
        found = (next(filter(self._holds, islice(search, TRIES)), None) for search in searches)
        return [pair for pair in found if pair]


def _crossings(
    outside: set[Header], inside: set[Header], by_version: bool
) -> Iterator[tuple[Header, Header]]:
    """Headers on either side of a gate that share a target, or else a version."""
    groups = defaultdict(list)
    for header in sorted(outside | inside, key=rank):
        if header.version != UNRELEASED:
            groups[header.target if by_version else header.version].append(header)
    for group in groups.values():
        for lower, higher in zip(group, group[1:], strict=False):
            if (lower in inside) != (higher in inside):
                yield (higher, lower) if lower in inside else (lower, higher)


def _lines(searcher: Searcher, rule: Rule, pairs: list[Pair], written: set[Case]) -> Iterator[str]:
    yield f"# {rule.kind} {rule.text}".rstrip()
    for case in dict.fromkeys(case for pair in pairs for case in pair):
        if case not in written:
            written.add(case)
            comments = "".join(f"  // {code}" for code in searcher.label(case) or ())
            yield f"{case.header}: {case.instruction}{comments}"


def _write_family(
    description: Description, judges: list[Ptxas], ptxtool: Ptxtool, family: str
) -> dict[str, bool]:
    """Says of each rule's line whether a case isolates it."""
    searcher = Searcher(description, judges, ptxtool)
    # A rule in a macro is a new object at each use, and each use gets its own cases.
    users: dict[int, tuple[Rule, list[Source]]] = {}
    sources = [source for source in sources_of(description) if source.family == family]
    for source in sources:
        for rule in rules_of(source):
            users.setdefault(id(rule), (rule, []))[1].append(source)
    drawn = searcher.draw(sources, DRAWS)
    releases = ", ".join(judge.release for judge in judges)
    lines = [f"# Generated from {family}.isa, and labelled by ptxas {releases}."]
    isolated: dict[str, bool] = defaultdict(bool)
    written: set[Case] = set()
    for rule, own in users.values():
        names = {source.name for source in own}
        found = searcher.pairs(
            rule, [d for d in drawn if d[0].name in names and (not rule.gates or d[0] in own)]
        )
        isolated[f"{rule.place}: {rule.kind} {rule.text}"] |= bool(found)
        if found:
            lines += _lines(searcher, rule, found, written)
    for rule, own in users.values():
        if not isolated[line := f"{rule.place}: {rule.kind} {rule.text}"]:
            found = searcher.pairs(rule, searcher.draw(own, MORE_DRAWS // len(own)))
            isolated[line] = bool(found)
            lines += _lines(searcher, rule, found, written) if found else []
    if written:
        (FOLDER / "rules" / f"{family}.cases").write_text("\n".join(lines) + "\n")
    return isolated


def write_rule_cases(description: Description, judges: list[Ptxas], ptxtool: Ptxtool) -> int:
    """`judges` go from the oldest. Returns an exit status: 1 if some rule got no case."""
    families = dict.fromkeys(source.family for source in sources_of(description))
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(_write_family, description, judges, ptxtool), families))
    missed = [line for result in results for line, is_isolated in result.items() if not is_isolated]
    for line in missed:
        print(f"{line}: no case isolates it, so it is redundant, or ptxas disagrees")
    print(f"{sum(map(len, results)) - len(missed)} rules have cases, and {len(missed)} have none")
    return 1 if missed else 0
