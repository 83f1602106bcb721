"""Walking, editing and linking, and the lifetimes of what they give."""

import copy
import gc
import itertools
import pickle

import libptx
import numpy as np
import pytest
from libptx import Access, Effect, Module


def test_walking(scale):
    module = Module(scale)
    function = module.function("scale")
    assert (module.version, module.target, module.functions) == ((7, 0), "sm_75", [function])
    assert (function.kind, function.linkage) == ("entry", "visible")
    assert [p.variable.type for p in function.parameters] == ["u64", "f32", "u32"]
    store, branch = function.instructions[-2], function.instructions[6]
    assert (store.mnemonic, str(store)) == ("st.global.f32", "st.global.f32 [%at], %x;")
    assert store.effects & Effect.STORE and store.access(1) == Access.READ
    assert (store.memory(0).space, store.memory(0).bytes, store.memory(1)) == ("global", 4, None)
    assert (branch.guard.name, branch.operands[0].symbol.kind) == ("%done", "label")
    place = store.operands[0].location
    assert scale[place.offset : place.end] == "[%at]"
    assert function.checksum == "188fa4404a5be8f6fcb2b12968c7ecd5"
    with pytest.raises(KeyError):
        module.function("shift")


def test_the_values_of_operands(kernel):
    body = "mov.b32 %r1, -2; mov.b32 %r1, 0f3FC00000; mov.b64 %rd1, 0xffffffffffffffffU;"
    module = Module(kernel("", body, ".global .s32 t[] = {1, -2};\n"))
    moves = module.function("k").instructions
    assert [each.operands[1].value for each in moves] == [-2, 1.5, 2**64 - 1]
    assert moves[0].operands[0].name == "%r1"
    table = module.symbol("t").variable
    assert (table.shape, table.bytes, table.initializer.value) == ((None,), 8, [1, -2])


def test_a_partial_module_is_walked_but_not_printed(scale):
    module = Module(scale.replace("mul.f32", "mul.f32 ,"), partial=True)
    assert module.diagnostics[0].line == 18 and module.function("scale").instructions
    with pytest.raises(libptx.InvalidError, match="syntax errors"):
        str(module)


def test_a_copy_keeps_the_limit(scale):
    module = Module(scale.replace(".reg .f32", ".reg .u32"), limit=1)
    assert len(module.copy().check()) == len(module.check()) < len(libptx.check(str(module)))


def test_an_edit_changes_the_result_and_no_copy(scale):
    module = Module(scale)
    copies = [copy.deepcopy(module), pickle.loads(pickle.dumps(module)), module.extract("scale")]
    with module.edit() as b:
        (product,) = (i for i in module.function("scale").instructions if i.opcode == "mul")
        b.replace(product)
        b.emit("add.f32", *product.operands)
    for each, wanted in zip([module, *copies], [5, 6, 6, 6], strict=True):
        data = np.full(1, 2, np.float32)
        libptx.run(each, block=1, args=[data, 3, 1])
        assert data[0] == wanted


def test_a_part_of_another_module_is_refused(scale):
    other = Module(scale).function("scale").instructions[0]
    with Module(scale).edit() as b, pytest.raises(ValueError, match="another module"):
        b.remove(other)


def test_linking():
    with libptx.Builder(relocatable=True) as user:
        twice = user.declare_func("twice", "s32", result="s32")
        with user.entry("k", block=1):
            out, x = user.parameter("u64"), user.register("s32")
            user.call(twice, -21, result=x)
            user.emit("st.global.s32", [out], x)
    with libptx.Builder() as b, b.func("twice", result="s32", linkage="visible"):
        x = b.parameter("s32")
        b.emit("add.s32", x, x, x)
        b.return_(x)
    out = np.zeros(1, np.int32)
    libptx.run(libptx.link([user.module, str(b.module)]), args=[out])
    assert out[0] == -42
    with pytest.raises(libptx.InvalidError, match="twice"):
        libptx.link([user.module])


def everything(text):
    module, device = Module(text), libptx.Device.cpu()
    kernel, memory = device.load(module).kernel(), device.upload(np.ones(1, np.float32))
    operand = module.function("scale").instructions[0].operands[0]
    value = module.edit().constant("f32", 1)
    return dict(enumerate([module, device, kernel, memory, operand, value]))


def test_objects_go_in_any_order(scale):
    for order in itertools.islice(itertools.permutations(range(6)), 0, None, 7):
        alive = everything(scale)
        for index in order:
            del alive[index]
            if 2 in alive and 3 in alive:
                alive[2].launch(1, 1, [alive[3], 2, 1])
            assert 3 not in alive or len(alive[3].read()) == 4
            assert 4 not in alive or alive[4].name == "%i"


def test_what_a_finalizer_revives_is_refused(scale):
    revived = []

    class Cycle:
        def __del__(self):
            revived.append(self.alive)

    cycle = Cycle()
    cycle.alive, cycle.itself = everything(scale), cycle
    del cycle
    gc.collect()
    _, _, kernel, memory, operand, value = revived[0].values()
    uses = [lambda: kernel.launch(1, 1, [None, 2, 0]), memory.read, lambda: operand.name]
    for use in [*uses, lambda: value.type]:
        with pytest.raises(ReferenceError):
            use()
