"""The values of the public enums, which come from the append-only list in ids.txt."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from .description import Description
from .lines import DescriptionError

LIST = Path(__file__).resolve().parent.parent / "ids.txt"


@dataclass(frozen=True)
class Enum:
    type_name: str
    prefix: str
    none: str


ENUMS = {
    "opcode": Enum("ptx_opcode", "PTX_OP_", "PTX_OP_NONE"),
    "modifier": Enum("ptx_modifier", "PTX_", "PTX_MODIFIER_NONE"),
    "class": Enum("ptx_modifier_class", "PTX_CLASS_", "PTX_CLASS_NONE"),
    "target": Enum("ptx_target", "PTX_", "PTX_TARGET_NONE"),
    "register": Enum("ptx_special_register", "PTX_SREG_", "PTX_SREG_NONE"),
}
# Spellings that differ from another only in case or punctuation.
IRREGULAR = {"NaN": "PROPAGATE_NAN"}


def constant(kind: str, name: str) -> str:
    """The C name of an opcode, modifier, class, target or register."""
    word = IRREGULAR.get(name) or re.sub(r"\W+", "_", name.lstrip("%")).upper()
    return ENUMS[kind].prefix + word


class Ids:
    """Recorded names keep their values. Those not recorded yet follow them."""

    def __init__(self, description: Description) -> None:
        lines = LIST.read_text(encoding="utf-8").splitlines()
        recorded = [tuple(line.split()) for line in lines if line and not line.startswith("#")]
        described = {
            "opcode": list(description.forms_by_opcode()),
            "modifier": description.modifiers(),
            "class": ["other", "type", "shape", *description.classes],
            "target": list(description.targets),
            "register": [name for block in description.registers for name in block.names],
        }
        self.unrecorded: list[tuple[str, str]] = []
        self.values: dict[str, dict[str, int]] = {}
        for kind, names in described.items():
            values = self.values[kind] = {}
            for name in (name for listed, name in recorded if listed == kind):
                if name not in names:
                    raise DescriptionError(f"{LIST.name}: the {kind} {name} is no longer described")
                values[name] = len(values) + 1
            for name in names:
                if name not in values:
                    values[name] = len(values) + 1
                    self.unrecorded.append((kind, name))

    def record(self) -> None:
        with LIST.open("a", encoding="utf-8") as file:
            file.writelines(f"{kind} {name}\n" for kind, name in self.unrecorded)
