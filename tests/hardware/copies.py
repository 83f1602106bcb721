"""Probes of bulk copies: random tensor maps and boxes, and every bulk reduction."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from random import Random

import values
from probe import THREADS, Column, Probe, TensorMap, copy, kernel

TILE = 16384
# By CUtensorMapDataType. The last three flush, round to .tf32, or do both.
ELEMENTS = ("u8", "u16", "u32", "s32", "u64", "s64", "f16", "f32", "f64", "bf16", *["f32"] * 3)
REDUCTIONS = {
    "add": ("u32", "s32", "u64", "f16", "bf16", "f32", "f64"),
    **dict.fromkeys(("min", "max"), ("u32", "s32", "u64", "s64", "f16", "bf16")),
    **dict.fromkeys(("inc", "dec"), ("u32",)),
    **dict.fromkeys(("and", "or", "xor"), ("u32", "u64")),
}
STORED = "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"


def _loaded(instruction: str, size: int) -> str:
    """The wait is bounded, so that a wrong count of bytes cannot hang a GPU."""
    return f"""mbarrier.init.shared.b64 [bar], 1; fence.proxy.async;
mbarrier.arrive.expect_tx.shared.b64 _, [bar], {size}; {instruction} mov.u32 n, 0;
wait: mbarrier.try_wait.parity.shared.b64 p, [bar], 0, 1000; @p bra skip;
add.u32 n, n, 1; setp.lt.u32 p, n, 20000; @p bra wait; st.shared.b64 [tile+{TILE - 8}], 0xBAD;"""


def _probe(name: str, element: str, work: str, size: int, tensor_map: TensorMap | None) -> Probe:
    """One thread does the work. The output is the tile, and then `size` bytes of global memory."""
    each = values.bits_of(element) // 8
    lines = [
        f".shared .align 1024 .b8 tile[{TILE}]; .shared .align 8 .b64 bar;",
        "mov.u64 from, in; cvta.shared.u64 to, tile;",
        copy(TILE),
        "cvta.param.u64 at, map;" if tensor_map else "",
        f"setp.ne.u32 p, t, 0; @p bra skip;\n{work}",
        "skip: mov.u64 from, to; mov.u64 to, out;",
        copy(TILE),
    ]
    tile, rest = (values.operands(element, each, TILE // each, side, 2) for side in (0, 1))
    output = bytes(TILE) + (rest * (size // TILE + 1))[:size]
    sources = [Column(element, each, 0, TILE // each)]
    results = [*sources, Column(element, each, TILE, size // each)]
    ptx = kernel(lines, takes_map=bool(tensor_map))
    return Probe(f"copy/{name}", ptx, 1, THREADS, tile, output, sources, results, tensor_map)


def _bulk_reductions() -> Iterator[Probe]:
    for operation, elements in REDUCTIONS.items():
        for element in elements:
            written = element.replace("u", "b") if operation in ("and", "or", "xor") else element
            exact = ".noftz" * (operation == "add" and "16" in element)
            name = "cp.reduce.async.bulk.global.shared::cta.bulk_group"
            name += f".{operation}{exact}.{written}"
            work = f"{name} [out+{TILE}], [tile], {TILE}; {STORED}"
            yield _probe(name, element, work, TILE, None)


def _tensor_map(random: Random, type_number: int, is_im2col: bool) -> tuple[TensorMap, int]:
    """With the bytes of its tensor."""
    each, swizzle = values.bits_of(ELEMENTS[type_number]) // 8, random.choice((0, 0, 1, 2, 3))
    rank = random.randint(3 if is_im2col else 1, 5)
    row = random.choice((16 << swizzle, 16 * random.randint(1, 1 << (swizzle or 3)))) // each
    longest = (0, 0, 20, 8, 4, 3)[rank]
    dimensions = [
        random.randint(1, 3 * row),
        *(random.randint(1, longest + 2) for _ in range(rank - 1)),
    ]
    strides, size = [], -(-dimensions[0] * each // 16) * 16
    for dimension in dimensions[1:]:
        strides.append(size + random.choice((0, 16)))
        size = strides[-1] * dimension
    steps = [random.choice((1, 1, 1, 2, 3)) for _ in range(rank)]
    steps[0] = 1 if random.random() < 0.9 else 2
    box = [row, *(random.randint(1, longest) for _ in range(rank - 1))]
    fill = "f" in ELEMENTS[type_number] and random.random() < 0.5
    m = TensorMap(TILE, type_number, dimensions, strides, box, steps, swizzle, fill)
    return _as_im2col(random, m) if is_im2col else m, size


def _as_im2col(random: Random, m: TensorMap) -> TensorMap:
    """Its corners leave at least a pixel along each axis."""
    lower = [random.randint(-1, 0) for _ in m.dimensions[2:]]
    least = [max(-1, 1 + low - d) for low, d in zip(lower, m.dimensions[1:], strict=False)]
    upper = [random.randint(each, 0) for each in least]
    box = [m.box[0], random.randint(1, 64)]
    return m._replace(box=box, steps=[*m.steps[:-1], 1], corners=(lower, upper))


def _start(random: Random, m: TensorMap, is_load: bool) -> str:
    """Only a load may begin before the tensor, and rows begin at multiples of 16 bytes."""
    at = [random.randint(-is_load, dimension - 1) for dimension in m.dimensions]
    at[0] -= at[0] % (128 // values.bits_of(ELEMENTS[m.type]))
    if m.corners:
        spans = zip(*m.corners, m.dimensions[1:], strict=False)
        at[1:] = [*(random.randint(low, d - 1 + up) for low, up, d in spans), max(at[-1], 0)]
    return f"[at, {{{', '.join(map(str, at))}}}]"


def _load(random: Random, m: TensorMap, size: int) -> Probe:
    element, rank = ELEMENTS[m.type], len(m.dimensions)
    rows = math.prod(-(-b // step) for b, step in zip(m.box[1:], m.steps[1:], strict=False))
    mode, offsets = "tile", ""
    if m.corners:
        mode, rows = "im2col", m.box[1]
        offsets = f", {{{', '.join(random.choices('012', k=rank - 2))}}}"
    text = (
        f"cp.async.bulk.tensor.{rank}d.shared::cluster.global.{mode}.mbarrier::complete_tx::bytes"
    )
    text += f" [tile], {_start(random, m, is_load=True)}, [bar]{offsets};"
    work = _loaded(text, rows * m.box[0] * values.bits_of(element) // 8)
    return _probe(f"{text} {m}", element, work, size, m)


def _store(random: Random, m: TensorMap, size: int, reduction: str) -> Probe:
    rank, mode = len(m.dimensions), "im2col_no_offs" if m.corners else "tile"
    m = m._replace(corners=m.corners and ([0] * (rank - 2),) * 2)
    opcode, operation = ("cp.reduce", f".{reduction}") if reduction else ("cp", "")
    text = f"{opcode}.async.bulk.tensor.{rank}d.global.shared::cta{operation}.{mode}.bulk_group"
    text += f" {_start(random, m, is_load=False)}, [tile];"
    return _probe(f"{text} {m}", ELEMENTS[m.type], f"{text} {STORED}", size, m)


def copy_probes() -> Iterator[Probe]:
    random = Random(0)
    yield from _bulk_reductions()
    for type_number, is_im2col in itertools.product(range(len(ELEMENTS)), (False, True)):
        element = ELEMENTS[type_number]
        reductions = [name for name, elements in REDUCTIONS.items() if element in elements]
        for _ in range(12):
            yield _load(random, *_tensor_map(random, type_number, is_im2col))
        for reduction in [""] * 4 + reductions * (1 if is_im2col else 3):
            yield _store(random, *_tensor_map(random, type_number, is_im2col), reduction)
