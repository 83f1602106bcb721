"""Tests a Triton kernel with no GPU: pip install triton numpy pytest, then run pytest here."""

import libptx
import numpy as np
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget


@triton.jit  # type: ignore[untyped-decorator]
def row_sums(x: tl.tensor, out: tl.tensor, width: tl.constexpr) -> None:
    row = tl.program_id(0)
    tl.store(out + row, tl.sum(tl.load(x + row * width + tl.arange(0, width))))


def test_row_sums() -> None:
    types = {"x": "*fp32", "out": "*fp32", "width": "constexpr"}
    source = triton.compiler.ASTSource(row_sums, types, {"width": 256})
    compiled = triton.compile(source, target=GPUTarget("cuda", 80, 32))
    x, out = np.random.default_rng(0).random((8, 256), np.float32), np.zeros(8, np.float32)
    args = [x, out, None, None]  # Triton adds two pointers to scratch memory.
    libptx.run(compiled.asm["ptx"], "row_sums", grid=8, args=args, shared=compiled.metadata.shared)
    np.testing.assert_allclose(out, x.sum(axis=1), rtol=1e-5)
