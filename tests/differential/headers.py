"""Which versions and targets a form's gates allow, and the headers at their edges."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable

from case import Header
from generator.description import Description, Gate, Rule

# For each kind of edge, the headers on it. "none" has those well inside.
Choices = dict[str, list[Header]]


class Headers:
    def __init__(
        self, description: Description, newest: int, gpus: Collection[int], oldest: int = 0
    ) -> None:
        """Keeps to versions from `oldest` to `newest`, and to targets that run on one of `gpus`."""
        self._description = description
        self._all = [
            Header(version, target)
            for version in description.versions
            for target in description.targets.values()
            if max(target.version, oldest) <= version <= newest
            and (target.gpu in gpus or target.gpu < min(gpus))
        ]
        self._allowed: dict[tuple[Rule, ...], list[Header]] = {}
        self._choices: dict[tuple[tuple[str, tuple[Gate, ...]], ...], Choices] = {}

    def choices(self, rules: Collection[Rule]) -> Choices:
        """Given the rules that apply. Empty if no header is allowed; no list in it is empty."""
        key = tuple((rule.kind, rule.gates) for rule in rules if rule.gates)
        if key not in self._choices:
            allowed = self.allowed(rules)
            edges = self._edges(allowed) if allowed else {}
            self._choices[key] = {name: found for name, found in edges.items() if found}
        return self._choices[key]

    def allowed(self, rules: Iterable[Rule]) -> list[Header]:
        """Those that meet every `needs` and no `removed`, the oldest version first."""
        gated = tuple(rule for rule in rules if rule.gates)
        if gated not in self._allowed:
            allowed = self._all
            for rule in gated:
                since = self._first_versions(rule.gates)
                holds = rule.kind == "needs"
                allowed = [h for h in allowed if (h.version >= since[h.target.name]) == holds]
            self._allowed[gated] = allowed
        return self._allowed[gated]

    def _first_versions(self, gates: Iterable[Gate]) -> dict[str, float]:
        """For each target, the version from which one of the gates holds."""
        since = dict.fromkeys(self._description.targets, math.inf)
        for gate in gates:
            for name in self._description.targets_of(gate):
                since[name] = min(since[name], gate.version)
        return since

    def _edges(self, allowed: list[Header]) -> Choices:
        versions = defaultdict(list)
        for header in allowed:
            versions[header.target].append(header.version)
        oldest, newest = allowed[0].version, allowed[-1].version
        lowest = min(target.number for target in versions)
        suffixed = {target.number for target in versions if target.suffix}
        inside = set(allowed)
        outside = [h for h in self._all if h not in inside]
        late = [h for h in outside if h.version == newest]
        older = _greatest([h for h in outside if h.version < oldest], by_target=False)
        return {
            "none": [h for h in allowed if h.version == newest],
            "any_header": allowed,
            "version_at_min": [h for h in allowed if h.version == oldest],
            "version_below_min": [h for h in older if h.target in versions] or _greatest(older),
            "version_above_max": [
                h for h in outside if h.version > newest and h.target in versions
            ],
            "target_at_min": [h for h in allowed if h.target.number == lowest],
            "target_below_min": _greatest([h for h in late if h.target.number < lowest]),
            "target_outside_set": [h for h in late if h.target.number >= lowest],
            "target_without_suffix": [
                h for h in late if h.target.number in suffixed and not h.target.suffix
            ],
            "target_other_suffix": [
                h for h in late if h.target.number in suffixed and h.target.suffix
            ],
        }


def _greatest(headers: list[Header], by_target: bool = True) -> list[Header]:
    """Those with the greatest target number, or else version."""
    keys = [h.target.number if by_target else h.version for h in headers]
    greatest = max(keys, default=0)
    return [header for header, key in zip(headers, keys, strict=True) if key == greatest]
