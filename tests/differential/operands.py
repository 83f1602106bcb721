"""Writes operands that fit what a form takes."""

from __future__ import annotations

import re
from collections import Counter
from random import Random

from cases.frames import PREFIXES, REGISTER, TYPES
from generator.description import LITERALS, Description, Operand
from generator.expression import Binding

NUMBERS = {
    "integer": ("0", "1", "2", "3", "4", "8", "16", "32", "128", "0x1f", "-1"),
    "float32": ("0f3F800000", "0f3F000000"),
    "float64": ("0d3FF0000000000000", "0.5"),
}
VARIABLES = {
    **{"global": "gvar", "const": "cvar", "shared": "svar", "local": "lvar", "param": "kparam"},
    **{"texref": "tex0", "surfref": "surf0", "samplerref": "samp0"},
}
INTEGER = re.compile(r"-?(?:0x[0-9a-f]+|\d+)")


class OperandWriter:
    """For one instruction. It records in the binding what it wrote."""

    def __init__(self, description: Description, binding: Binding, random: Random) -> None:
        self._description = description
        self._binding = binding
        self._random = random
        self._used: Counter[str] = Counter()
        self._facts: dict[tuple[str, str], int] = {}
        binding.facts = self._facts

    def write_all(self, operands: list[Operand]) -> list[str]:
        chosen = [
            operand
            for operand in operands
            if self._binding.evaluate(operand.condition)
            and not (operand.optional and self._odds(2))
        ]
        self._binding.present.update(operand.name for operand in chosen)
        return [self._write(operand) for operand in chosen]

    def _odds(self, one_in: int) -> bool:
        return self._random.randrange(one_in) == 0

    def _write(self, operand: Operand) -> str:
        match operand.shape:
            case "tuple":
                items = (item.strip("[]") for item in self.write_all(operand.items))
                text = "[" + ", ".join(items) + "]"
            case "address":
                text = self._address(operand)
            case "vector":
                text = self._vector(operand)
            case "value":
                text = self._decorated(operand, self._value(operand))
            case "label":
                text = "here"
            case "list":
                text = "()"
            case _ if operand.name == "targets" and not operand.optional:
                text = "targets"
            case _:
                text = self._random.choice(("fn", "fn", "targets", self._register("b64")))
        if "paired" in operand.flags or ("pair" in operand.flags and self._odds(3)):
            discarded = "pair_sink" in operand.flags and self._odds(4)
            text += "|" + ("_" if discarded else self._register("pred"))
        self._record(operand.name, text)
        return text

    def _record(self, name: str, text: str) -> None:
        register = REGISTER.search(text)
        facts = {
            "is_reg": bool(register) and text[0] not in "[{",
            "is_const": bool(re.match(r"-?\d", text)),
            "is_symbol": text.lstrip("[")[0].isalpha(),
            "is_sink": text[0] == "_",
            "is_pair": "|" in text,
            "is_negated": text[:2] in ("-%", "!%"),
            "is_selected": bool(re.search(r"\d\.[bh]", text)),
            "value": int(text, 0) if INTEGER.fullmatch(text) else 0,
            "width": self._description.types[TYPES[register[1]]].bits if register else 0,
        }
        self._facts.update({(fact, name): value for fact, value in facts.items()})

    def _register(self, type_name: str) -> str:
        if type_name in VARIABLES:
            return VARIABLES[type_name]
        self._used[type_name] += 1
        return f"%{PREFIXES[type_name]}{self._used[type_name] - 1}"

    def _holders(self, operand: Operand) -> list[str]:
        """The register types and literals that it takes, the most natural first."""
        named = [self._binding.evaluate(expression) for expression in operand.types]
        types = self._description.types
        own = [holder for name in named if name in types for holder in types[name].holders]
        holders = list(dict.fromkeys(own * ("only" not in operand.lists) + operand.added_holders))
        holders = [holder for holder in holders if holder not in operand.lists.get("except", [])]
        return sorted(holders, key=lambda holder: holder not in named)

    def _register_type(self, operand: Operand, holders: list[str]) -> str:
        """Mostly the natural one or its untyped twin; the others are near misses' work."""
        types = [holder for holder in holders if holder not in LITERALS] or ["b32"]
        chosen = self._random.choice(types if self._odds(8) else types[:2])
        if "wider" in operand.flags and self._description.types[chosen].bits < 64 and self._odds(6):
            return "b64"
        return chosen

    def _literal(self, operand: Operand, kinds: list[str]) -> str:
        if operand.values:
            low, high, step = self._random.choice(operand.values)
            inside = self._random.randrange(low, min(high, low + 64 * step) + 1, step)
            return str(self._random.choice((low, inside, inside)))
        return self._random.choice(NUMBERS[self._random.choice(kinds or ["integer"])])

    def _value(self, operand: Operand) -> str:
        holders = self._holders(operand)
        literals = [holder for holder in holders if holder in LITERALS]
        takes_literal = literals and not operand.flags & {"out", "inout", "reg", "selected"}
        if "const" in operand.flags or (takes_literal and (literals == holders or self._odds(4))):
            return self._literal(operand, literals)
        if "sink" in operand.flags and self._odds(5):
            return "_"
        if "symbol" in operand.flags and self._odds(5):
            return self._random.choice(("gvar", "svar", "lvar", "cvar", "fn"))
        if "special" in operand.flags and self._odds(8):
            return self._random.choice(("%laneid", "%tid.x", "%clock64"))
        return self._register(self._register_type(operand, holders))

    def _decorated(self, operand: Operand, text: str) -> str:
        if not REGISTER.fullmatch(text):
            return text
        if "select" in operand.lists and ("selected" in operand.flags or self._odds(2)):
            pattern, _, limit = self._random.choice(operand.lists["select"]).partition("<")
            text += "." + re.sub("#", lambda _: str(self._random.randrange(int(limit))), pattern)
        if "neg" in operand.flags and self._odds(4):
            return "-" + text
        is_read_predicate = text.startswith("%p") and not operand.flags & {"out", "inout"}
        return "!" + text if is_read_predicate and self._odds(4) else text

    def _vector(self, operand: Operand) -> str:
        length = max(self._binding.evaluate(operand.argument), 1)
        if length == 1 and "bare" in operand.flags and not self._odds(8):
            return self._value(operand)
        if "const" in operand.flags or (operand.values and self._odds(2)):
            return "{" + ", ".join(self._literal(operand, []) for _ in range(length)) + "}"
        type_name = self._register_type(operand, self._holders(operand))
        return "{" + ", ".join(self._register(type_name) for _ in range(length)) + "}"

    def _address(self, operand: Operand) -> str:
        space = self._binding.evaluate(operand.argument) if operand.argument else None
        spaces = operand.lists.get("spaces", [space] if space else ["global", "shared", "local"])
        names = [VARIABLES.get(name.partition("::")[0], "gvar") for name in spaces]
        if space == "param::func" or (space == "param" and "store" in operand.flags):
            base = "argument"
        elif names and (self._odds(4) or names == ["kparam"]):
            base = self._random.choice(names)
        elif "only" in operand.lists:
            base = self._register(self._register_type(operand, operand.lists["only"]))
        elif self._odds(30):
            base = self._register("b16")
        else:
            base = self._register("b32" if names == ["svar"] and self._odds(2) else "b64")
        suffix = ".unified" if "unified" in operand.flags and self._odds(10) else ""
        return f"[{base}{self._random.choice(('', '', '+32', '+-64'))}]{suffix}"
