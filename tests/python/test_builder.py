"""What the builder makes is run, and its mistakes are raised at their lines."""

import inspect
import traceback

import libptx
import numpy as np
import pytest


def results(build, count, dtype=np.int32, **options):
    """Runs what `build(b, out)` emits."""
    with libptx.Builder() as b, b.entry("k"):
        build(b, b.parameter("u64"))
    out = np.zeros(count, dtype)
    libptx.run(b.module, args=[out], **{"block": 1, **options})
    return list(out)


def test_control_flow():
    def build(b, out):
        total, steps, p = b.register("s32"), b.register("s32"), b.register("pred")
        b.asm("mov.s32 %0, 0; mov.s32 %1, 0;", total, steps)
        with b.for_(10, 0, -1) as i:
            b.emit("setp.eq.s32", p, i, 7)
            b.continue_(guard=p)
            b.emit("setp.gt.s32", p, i, 5)
            with b.if_(~p):
                b.emit("sub.s32", total, total, i)
                b.else_()
                b.emit("mad.lo.s32", total, i, 100, total)
        with b.loop():
            b.emit("add.s32", steps, steps, 1)
            b.emit("setp.ge.s32", p, steps, 4)
            b.break_(guard=p)
        done = b.label()
        b.emit("bra", done)
        b.emit("trap")
        b.place(done)
        b.emit("st.global.v2.s32", [out], (total, steps))

    assert results(build, 2) == [3300 - 15, 4]


def test_literals_take_the_type_of_their_place():
    def build(b, out):
        table, x, half = b.array("const", "f64", [1, 0.1]), b.register("f64"), b.register("f16")
        b.emit("ld.const.f64", x, table[1])
        b.emit("add.f64", x, x, np.float32(2))
        b.emit("st.global.f64", [out], x)
        b.emit("add.f16", half, 1.5, b.constant("f16", 2))
        b.emit("st.global.f64", [out + 8], b.convert("f64", "f16", half))

    assert results(build, 2, np.float64) == [2.1, 3.5]


def test_shared_memory_special_registers_and_pairs():
    def build(b, out):
        tile, (i, x), p = b.shared("u32", 32), b.registers("u32", 2), b.register("pred")
        b.emit("mov.u32", i, "%tid.x")
        b.emit("shfl.sync.down.b32", x | p, i, 1, 31, 2**32 - 1)
        b.select(x, p, x, 99)
        b.emit("st.shared.u32", [b.address(tile[i], "u32")], x)
        b.emit("ld.u32", x, [b.generic_address(tile[i])])
        b.emit("mad.wide.u32", out, b.thread_index(), 4, out)
        b.emit("st.global.u32", [out], x)

    assert results(build, 32, block=32) == [*range(1, 32), 99]


def test_printf_goes_to_pythons_output(capsys):
    results(lambda b, _: b.printf('"%d" %.1f\n', -3, 2.5), 1)
    assert capsys.readouterr().out == '"-3" 2.5\n'


def test_the_header_is_the_lowest_or_as_given():
    with libptx.Builder() as b, b.entry("k"):
        b.emit("cp.async.wait_all")
    assert (b.module.version, b.module.target) == b.module.requirements() == ((7, 0), "sm_80")
    assert ".version 8.5\n.target sm_90" in str(libptx.Builder("sm_90", "8.5").finish())


@pytest.mark.parametrize("mnemonic", ["add.u33", "add.f32"], ids=["at once", "at the finish"])
def test_a_mistake_is_raised_at_its_line(mnemonic):
    with pytest.raises(libptx.InvalidError) as raised, libptx.Builder() as b, b.entry("k"):
        x = b.register("u64")
        line = inspect.currentframe().f_lineno + 1
        b.emit(mnemonic, x, x, 1)
        b.emit("ret")
    own = [frame for frame in traceback.extract_tb(raised.tb) if frame.filename == __file__]
    assert own[-1].lineno == raised.value.diagnostics[0].line == line
    assert f"{__file__}:{line}" in "".join(traceback.format_exception(raised.value))


def test_misuse_is_refused():
    with libptx.Builder() as other, other.entry("k"):
        foreign = other.register("u32")
    with pytest.raises(libptx.Error, match="finished"):
        other.emit("ret")
    b = libptx.Builder()
    b.entry("k")
    x = b.register("u32")
    for error, misuse in [
        (TypeError, lambda: bool(x)),
        (TypeError, lambda: x + x),
        (TypeError, lambda: b.emit("mov.u32", x, {})),
        (OverflowError, lambda: b.emit("mov.u32", x, 2**64)),
        (ValueError, lambda: b.register("u33")),
        (ValueError, lambda: b.emit("ret\0")),
        (libptx.InvalidError, lambda: b.emit("mov.u32", x, foreign)),
        (libptx.InvalidError, b.finish),
    ]:
        with pytest.raises(error):
            misuse()
