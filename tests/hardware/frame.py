"""The kernel around an instruction: each thread loads its sources, and stores its results."""

from __future__ import annotations

from random import Random

import values
from instructions import Instruction, Register
from probe import THREADS, Column, Probe, copy, kernel

WGMMA_TILE = 16384  # Bytes, for each factor.
WMMA_TILE = 8192  # For each warp.


class Frame:
    def __init__(self, instruction: Instruction) -> None:
        self.it = instruction
        self.is_matrix = instruction.family.endswith("mma")
        self.reads_carry = instruction.opcode.startswith(("addc", "subc", "madc"))
        self.blocks = values.STYLES if self.is_matrix else 32
        self.count = self.blocks * THREADS
        self.read = [r for r in instruction.registers if "out" not in r.operand.flags]
        # The carry, or what an atomic finds in memory, is one more source.
        self.arity = len(self.read) + (self.reads_carry or instruction.family == "atomic")
        self.name = f"{instruction.family}/{instruction.text}"
        self.before, self.after = [], []
        self.input, self.sources, self.results = b"", [], []

    def source(self, type_name: str, size: int, data: bytes) -> int:
        self.sources.append(Column(type_name, size, len(self.input), len(data) // size))
        self.input += data
        return self.sources[-1].start

    def result(self, type_name: str, size: int, count: int) -> int:
        start = self.results[-1].end if self.results else 0
        self.results.append(Column(type_name, size, start, count))
        return start

    def operands(self, type_name: str, size: int, position: int) -> bytes:
        element = "u32" if type_name == "pred" else values.element_of(type_name)
        return values.operands(element, size, self.count, position, self.arity)

    def matrix_type(self, operand: str) -> str:
        """Of its elements. wmma.mma of .f16 names only those of its accumulators."""
        types = self.it.types
        types = [types[0], "f16", "f16", types[1]] if len(types) == 2 else types
        return types[{"a": 1, "b": 2, "c": 3}.get(operand, 0) % len(types)]

    def values_of(self, register: Register, position: int) -> bytes:
        size, operand = register.bits // 8, register.operand.name
        if operand == "metadata":
            is_ordered = "sp" not in self.it.modifiers or self.it.family == "wgmma"
            return values.metadata(self.count, "tf32" in self.it.types, is_ordered)
        if self.is_matrix:
            return values.factors(self.matrix_type(operand), size * self.count, position)
        return self.operands(register.type, size, position)

    def load(self, name: str, type_name: str, bits: int, data: bytes) -> None:
        start = self.source(type_name, bits // 8, data)
        self.before.append(f"mad.wide.u32 at, i, {bits // 8}, in;")
        if type_name == "pred":
            self.before.append(
                f"ld.b32 n, [at+{start}]; and.b32 n, n, 1; setp.ne.u32 {name}, n, 0;"
            )
        else:
            self.before.append(f"ld.b{bits} {name}, [at+{start}];")

    def store(self, name: str, type_name: str, bits: int) -> None:
        start = self.result(type_name, bits // 8, self.count)
        if type_name == "pred":
            self.after.append(f"selp.u32 n, 1, 0, {name};")
            name = "n"
        self.after.append(f"mad.wide.u32 at, i, {bits // 8}, out; st.b{bits} [at+{start}], {name};")

    def carry(self) -> None:
        if self.reads_carry:
            self.load("p", "pred", 32, self.operands("pred", 4, self.arity - 1))
            self.before.append("add.cc.u32 n, n, -1;")
        if "cc" in self.it.modifiers:
            self.after.append("addc.u32 n, 0, 0;")
            self.store("n", "u32", 32)

    def tile(self, type_name: str, size: int, data: bytes) -> None:
        """Gives each block its part of the data, at `place`. `size` is that of a value."""
        each = len(data) // self.blocks
        names_shared = any(word.startswith("shared") for word in self.it.modifiers)
        is_shared = names_shared or self.it.opcode.endswith(("matrix", "async"))
        start = self.source(type_name, size, data)
        self.before.append(f"mad.wide.u32 from, block, {each}, in; add.u64 from, from, {start};")
        if self.it.stores or not is_shared:
            start = self.result(type_name, size, len(data) // size)
        in_output = f"mad.wide.u32 to, block, {each}, out; add.u64 to, to, {start};"
        in_shared = f".shared .align 1024 .b8 tile[{each}]; cvta.shared.u64 to, tile;"
        self.before += [in_shared if is_shared else in_output, copy(each)]
        self.before.append(f"mov.u64 place, {'tile' if names_shared else 'to'};")
        if is_shared and self.it.stores:
            self.after += ["mov.u64 from, to;", in_output, copy(each)]

    def wgmma_factors(self) -> None:
        random = Random(self.it.text)
        a, b = (values.factors(self.matrix_type(x), WGMMA_TILE * self.blocks, ord(x)) for x in "ab")
        parts = range(0, len(a), WGMMA_TILE)
        self.tile("b32", 4, b"".join(x[at : at + WGMMA_TILE] for at in parts for x in (a, b)))
        for name, start in (("a_desc", 0), ("b_desc", WGMMA_TILE)):
            mode, leading = random.randrange(4), random.choice((1024, 2048))
            stride = random.choice((1024, 128 << (4 - mode) % 4))
            bits = leading >> 4 << 16 | stride >> 4 << 32 | mode << 62
            self.before.append(f".reg .b64 {name}; mov.u64 at, tile; add.u64 at, at, {start};")
            self.before.append(f"shr.u64 at, at, 4; or.b64 {name}, at, {bits:#x};")
            self.name += f" {name}={bits:#x}" * (name in self.it.text)

    def atomic_cells(self) -> None:
        parts = [register for register in self.read if register.operand.name == "b"]
        type_name, size = parts[0].type, sum(register.bits for register in parts) // 8
        self.tile(type_name, size, self.operands(type_name, size, self.arity - 1))
        self.before.append(f"mad.wide.u32 place, t, {size}, place;")

    def memory(self) -> None:
        if self.it.family == "wgmma":
            self.wgmma_factors()
        elif self.it.family == "atomic":
            self.atomic_cells()
        elif self.it.opcode.startswith(("wmma.load", "wmma.store")):
            self.tile("b32", 4, values.factors("b32", WMMA_TILE * self.count // 32, 0))
            self.before.append(f"shr.u32 n, t, 5; mad.wide.u32 place, n, {WMMA_TILE}, place;")
        elif self.it.opcode in ("ldmatrix", "stmatrix"):
            self.tile("b32", 4, values.factors("b32", 16 * self.count, 99))
            self.before.append(f"mul.lo.u32 n, t, 37; rem.u32 n, n, {THREADS};")  # Shuffled rows.
            self.before.append("mad.wide.u32 place, n, 16, place;")

    def lines(self) -> list[str]:
        text = self.it.text
        if "policy" in text:
            text = f"createpolicy.fractional.L2::evict_last.b64 policy; {text}"
        if self.it.family == "wgmma":
            text = f"wgmma.fence.sync.aligned; {text} wgmma.commit_group.sync.aligned;"
            text += " wgmma.wait_group.sync.aligned 0;"
        declared = [
            f".reg .{'pred' if r.type == 'pred' else f'b{r.bits}'} {r.name};"
            for r in self.it.registers
        ]
        return [".reg .b64 place, policy;", *declared, *self.before, text, *self.after]

    def probe(self) -> Probe:
        self.memory()
        for position, r in enumerate(self.read):
            self.load(r.name, r.type, r.bits, self.values_of(r, position))
        for r in self.it.registers:
            if r.operand.flags & {"out", "inout"}:
                self.store(r.name, r.type, r.bits)
        self.carry()
        buffers = self.input or b"\0", bytes(self.results[-1].end)
        ptx = kernel(self.lines())
        return Probe(self.name, ptx, self.blocks, THREADS, *buffers, self.sources, self.results)
