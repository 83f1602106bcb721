"""The text around a case that is less than a whole module."""

from __future__ import annotations

import re
from collections.abc import Sequence

HEADER = ".version 9.0\n.target sm_90\n.address_size 64\n"

# ---- Instructions. A name gives its type, so the declarations follow from the text. ----

PREFIXES = {
    **{"pred": "p", "b8": "rb", "b16": "rs", "b32": "r", "b64": "rd", "b128": "rq"},
    **{"u8": "ub", "u16": "us", "u32": "u", "u64": "ud"},
    **{"s8": "sb", "s16": "ss", "s32": "s", "s64": "sd"},
    **{"f16": "h", "f16x2": "hh", "f32": "f", "f64": "fd"},
}
TYPES = {prefix: name for name, prefix in PREFIXES.items()}
REGISTER = re.compile(rf"%({'|'.join(TYPES)})(\d+)\b")
SYMBOL = re.compile(r"(?<![\w%.])%?[a-z]\w*")

MODULE_SYMBOLS = {
    "gvar": ".global .align 128 .b8 gvar[256];",
    "cvar": ".const .align 128 .b8 cvar[256];",
    "svar": ".shared .align 128 .b8 svar[256];",
    "tex0": ".global .texref tex0;",
    "surf0": ".global .surfref surf0;",
    "samp0": ".global .samplerref samp0;",
    "fn": ".func fn { ret; }",
}
BLOCK_SYMBOLS = {
    "lvar": ".local .align 128 .b8 lvar[256];",
    "argument": ".param .align 16 .b8 argument[64];",
    "%pair": ".reg .v2 .b32 %pair;",
    "%quad": ".reg .v4 .b32 %quad;",
    "%fpair": ".reg .v2 .f32 %fpair;",
    "%fquad": ".reg .v4 .f32 %fquad;",
    "here": "here:",
    "targets": "there: targets: .branchtargets there;",
}


def _block(instruction: str) -> str:
    counts: dict[str, int] = {}
    for prefix, number in REGISTER.findall(instruction):
        counts[prefix] = max(counts.get(prefix, 0), int(number) + 1)
    parts = [f".reg .{TYPES[prefix]} %{prefix}<{count}>;" for prefix, count in counts.items()]
    used = set(SYMBOL.findall(instruction))
    parts += [text for name, text in BLOCK_SYMBOLS.items() if name in used]
    code, mark, comment = instruction.partition("//")
    return " ".join(("{", *parts, code, "}", mark + comment)).rstrip()


def around_instructions(header: str, instructions: Sequence[str]) -> tuple[str, int]:
    """A module with a line for each instruction, and the number of the first such line.

    `header` is a version and a target: "8.0 sm_80".
    """
    version, target = header.split()
    used = set(SYMBOL.findall(" ".join(instructions)))
    lines = [
        f".version {version}",
        f".target {target}" + (", texmode_independent" if "samp0" in used else ""),
        *([".address_size 64"] if float(version) >= 2.3 else []),
        *(text for name, text in MODULE_SYMBOLS.items() if name in used),
        ".entry k" + ("(.param .align 64 .b8 kparam[128])" if "kparam" in used else ""),
        *([".minperctamemory 64"] if any(n.startswith("%percta") for n in used) else []),
        "{",
    ]
    return "\n".join((*lines, *map(_block, instructions), "exit;", "}\n")), len(lines) + 1


# ---- The body of a kernel ----

KERNEL_HEADER = ".version 8.6\n.target sm_90a\n.address_size 64"
KERNEL = ".visible .entry k(.param .u64 data, .param .u32 count)"
PROLOGUE = """{ .reg .pred p, q;
.reg .b32 t, n, i, a, v, w, x, y; .reg .b64 g, d, e; .reg .f32 f<4>;
ld.param.u64 g, [data]; cvta.to.global.u64 g, g; ld.param.u32 n, [count]; mov.u32 t, %tid.x;"""


def around_body(lines: Sequence[str]) -> str:
    before = [line[1:] for line in lines if line.startswith("^")]
    bounds = [line for line in lines if line.startswith((".reqntid", ".maxntid"))]
    header = [] if before and before[0].startswith(".version") else [KERNEL_HEADER]
    body = [line for line in lines if not line.startswith("^") and line not in bounds]
    return "\n".join((*header, *before, KERNEL, *bounds, PROLOGUE, *body, "ret; }\n"))


def around_module(lines: Sequence[str]) -> str:
    text = "".join(line + "\n" for line in lines)
    return text if ".version" in text or ".target" in text else HEADER + text
