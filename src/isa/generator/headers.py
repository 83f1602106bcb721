"""Writes <ptx/enums.h> and the internal isa/counts.h."""

from __future__ import annotations

from .description import Description
from .ids import ENUMS, Ids, constant
from .lines import DescriptionError

NOTICE = "/* Generated from the ISA description. Do not edit. */\n"
HOLDER_SETS = {"BITS": "bits", "INTEGERS": "integer", "FLOATS": "float", "OPAQUE": "opaque"}


def guarded(name: str, body: str) -> str:
    return f"{NOTICE}#ifndef {name}\n#define {name}\n\n{body}\n#endif\n"


def enums_header(ids: Ids) -> str:
    parts = []
    for kind, enum in ENUMS.items():
        values = {constant(kind, name): value for name, value in ids.values[kind].items()}
        if clashes := [n for n, v in ids.values[kind].items() if values[constant(kind, n)] != v]:
            raise DescriptionError(f"the C name of the {kind} {clashes[0]} is taken")
        members = ",\n".join(f"    {n} = {v}" for n, v in {enum.none: 0, **values}.items())
        parts.append(f"typedef enum {enum.type_name} {{\n{members}\n}} {enum.type_name};\n")
    return guarded("PTX_ENUMS_H", "\n".join(parts))


def named_checks(description: Description) -> list[str]:
    forms = [form for block in description.blocks for form in block.forms]
    return sorted({check for form in forms for check in form.checks})


def _register_types(description: Description, ids: Ids, kind: str) -> int:
    """A bit for each unpacked type of a kind that a variable can have."""
    values = ids.values["modifier"]
    return sum(
        1 << values[name]
        for name, declared in description.types.items()
        if declared.kind == kind and declared.lanes == 1 and values[name] <= values["surfref"]
    )


def counts_header(description: Description, ids: Ids) -> str:
    forms = [form for block in description.blocks for form in block.forms]
    counts = {
        "OPCODE_LIMIT": len(ids.values["opcode"]) + 1,
        "MODIFIER_LIMIT": len(ids.values["modifier"]) + 1,
        "CLASS_LIMIT": len(ids.values["class"]) + 1,
        "TARGET_LIMIT": len(ids.values["target"]) + 1,
        "SPECIAL_LIMIT": len(ids.values["register"]) + 1,
        "LONGEST_WORD": max(len(name) for names in ids.values.values() for name in names),
        "MAX_SLOTS": max([1, *(len(form.slots) for form in forms)]),
        "MAX_FORM_OPERANDS": max([1, *(len(form.all_operands) for form in forms)]),
    }
    body = "".join(f"#define PTXI_{name} {value}\n" for name, value in counts.items())
    body += "".join(
        f"#define PTXI_HOLDS_{name} {_register_types(description, ids, kind):#x}U\n"
        for name, kind in HOLDER_SETS.items()
    )
    checks = "".join(f" X({name})" for name in named_checks(description))
    semantics = "".join(f" X({name})" for name in description.semantics())
    body += f"\n#define PTXI_EACH_CHECK(X){checks}\n#define PTXI_EACH_SEMANTICS(X){semantics}\n"
    return guarded("PTXI_ISA_COUNTS_H", body)
