"""A kernel that shows what one instruction does, with its input."""

from __future__ import annotations

from typing import NamedTuple


class Column(NamedTuple):
    """Values end to end in a buffer: one for each thread, unless they are a tile."""

    type: str
    size: int  # Of each, in bytes.
    start: int
    count: int

    @property
    def end(self) -> int:
        return self.start + self.size * self.count

    def value(self, buffer: bytes, index: int) -> int:
        at = self.start + index * self.size
        return int.from_bytes(buffer[at : at + self.size], "little")


class TensorMap(NamedTuple):
    """What cuTensorMapEncodeTiled takes, or with corners, cuTensorMapEncodeIm2col."""

    start: int  # Of the tensor, in the output.
    type: int
    dimensions: list[int]
    strides: list[int]
    box: list[int]
    steps: list[int]
    swizzle: int
    fill: int
    corners: tuple[list[int], list[int]] | None = None


class Probe(NamedTuple):
    """Its kernel is `k(input, output)`, and then takes the map if there is one."""

    name: str
    ptx: str
    blocks: int
    threads: int
    input: bytes
    output: bytes  # As it is before the launch.
    sources: list[Column]
    results: list[Column]
    tensor_map: TensorMap | None = None


class Outcome(NamedTuple):
    error: str  # The driver call that failed, with its status.
    output: bytes = b""


THREADS = 128
HEADER = ".version 9.0\n.target sm_90a\n.address_size 64\n"

PROLOGUE = """{ .reg .b64 in, out, at, from, to, word; .reg .b32 t, block, i, n; .reg .pred p;
ld.param.u64 in, [input]; ld.param.u64 out, [output];
mov.u32 t, %tid.x; mov.u32 block, %ctaid.x; mov.u32 n, %ntid.x; mad.lo.u32 i, block, n, t;"""


def kernel(lines: list[str], takes_map: bool = False) -> str:
    """In the lines, `t` is the thread's number in its block, and `i` in the grid."""
    extra = ", .param .align 64 .b8 map[128]" if takes_map else ""
    entry = f".visible .entry k(.param .u64 input, .param .u64 output{extra})"
    return "\n".join((HEADER + entry, PROLOGUE, *lines, "ret; }\n"))


def copy(size: int) -> str:
    """The block copies from the generic address `from` to `to`, and waits for itself."""
    return f"""{{ .reg .b64 done; bar.sync 0; mul.wide.u32 done, t, 8;
again: setp.ge.u64 p, done, {size}; @p bra over;
add.u64 at, from, done; ld.b64 word, [at]; add.u64 at, to, done; st.b64 [at], word;
add.u64 done, done, {8 * THREADS}; bra again;
over: fence.proxy.async; bar.sync 0; }}"""
