"""Launches: their arguments, their findings, and the threads around them."""

import ctypes
import gc
import os
import signal
import struct
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import libptx
import numpy as np
import pytest


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__


@pytest.fixture
def echo(kernel):
    """The bytes that a kernel sees of a parameter."""

    def run(type, value):
        bits = type[1:]
        body = f""".reg .b{bits} %x; ld.param.b{bits} %x, [x];
                   ld.param.u64 %rd1, [out]; st.global.b{bits} [%rd1], %x;"""
        out = bytearray(int(bits) // 8)
        libptx.run(kernel(f".param .u64 out, .param .{type} x", body), "k", 1, 1, [out, value])
        return bytes(out)

    return run


@pytest.mark.parametrize("wrap", [lambda a: a, OnlyDLPack, memoryview, lambda a: a.reshape(5, 10)])
def test_arrays_change_in_place(scale, wrap):
    data = np.arange(50, dtype=np.float32)
    assert libptx.run(scale, "scale", grid=(2,), block=(32, 1, 1), args=[wrap(data), 2, 49]) == []
    assert list(data) == [*range(0, 98, 2), 49]


@pytest.mark.parametrize(
    ("type", "value", "layout"),
    [
        ("u32", -1, "i"),
        ("s16", np.int64(7), "h"),
        ("u8", np.True_, "?"),
        ("u64", 2**64 - 1, "Q"),
        ("f32", 3, "f"),
        ("f32", -0.0, "f"),
        ("f64", np.float32(0.5), "d"),
        ("b32", 1.5, "f"),
        ("b32", 15, "i"),
        ("b64", 1.5, "d"),
        ("b16", np.float16(1.5), "e"),
    ],
)
def test_a_number_takes_its_parameters_type(echo, type, value, layout):
    assert echo(type, value) == struct.pack(layout, value)


@pytest.mark.parametrize(
    ("type", "value", "error"),
    [
        ("u32", 1.0, TypeError),
        ("u32", 2**32, OverflowError),
        ("f32", 1e300, OverflowError),
        ("b16", 1.5, TypeError),
        ("u32", np.zeros(1, np.uint32), TypeError),
        ("f64", None, TypeError),
        ("u64", "1", TypeError),
        ("u64", [1, 2], TypeError),
        ("u64", np.complex64(1), TypeError),
        ("u64", np.zeros((4, 4)).T, ValueError),
        ("u64", OnlyDLPack(np.zeros(8)[::2]), ValueError),
        ("u64", np.zeros(4, object), ValueError),
        ("u64", np.zeros(4, ">f4"), ValueError),
    ],
)
def test_what_would_be_misread_is_refused(echo, type, value, error):
    with pytest.raises(error, match=rf"args\[1\] does not suit .{type} x"):
        echo(type, value)


def test_a_bad_launch_is_refused(scale):
    for error, words, options in [
        (TypeError, "takes 3 arguments, not 0", {"args": []}),
        (TypeError, "`block` is needed", {"block": None}),
        (ValueError, "grid", {"grid": (1, 0)}),
        (libptx.LaunchError, "1024", {"block": 2048}),
        (libptx.LaunchError, r"\['scale'\]", {"kernel": "shift"}),
        (libptx.InvalidError, "sm_75", {"arch": "sm_70"}),
    ]:
        with pytest.raises(error, match=words):
            libptx.run(scale, **{"block": 1, "args": [None, 1, 0], **options})


def test_a_struct(kernel):
    class Pair(ctypes.Structure):
        _fields_ = [("first", ctypes.c_int), ("second", ctypes.c_int)]

    body = "ld.param.u64 %rd1, [out]; ld.param.u32 %r1, [s+4]; st.u32 [%rd1], %r1;"
    text, out = kernel(".param .u64 out, .param .align 4 .b8 s[8]", body), np.zeros(1, np.int32)
    libptx.run(text, block=1, args=[out, Pair(1, 2)])
    assert out[0] == 2
    with pytest.raises(ValueError, match="8 bytes"):
        libptx.run(text, block=1, args=[out, b"1234"])


def test_arrays_that_overlap_still_do(kernel):
    body = """ld.param.u64 %rd1, [a]; ld.param.u64 %rd2, [b];
              st.u32 [%rd1+4], 7; ld.u32 %r1, [%rd2]; st.u32 [%rd2+4], %r1;"""
    data = np.zeros(3, np.int32)
    libptx.run(kernel(".param .u64 a, .param .u64 b", body), block=1, args=[data[:2], data[1:]])
    assert list(data) == [0, 7, 7]


def test_a_read_only_array_is_not_written(scale):
    data = np.ones(1, np.float32)
    data.flags.writeable = False
    libptx.run(scale, block=1, args=[data, 1, 1])
    with pytest.raises(libptx.LaunchError, match="read-only"):
        libptx.run(scale, block=1, args=[data, 2, 1])
    assert data[0] == 1


def test_a_tensor_map(kernel):
    body = """.shared .align 128 .b8 box[32]; .shared .b64 full;
        mov.u64 %rd1, map; cvta.param.u64 %rd1, %rd1; mbarrier.init.shared.b64 [full], 1;
        fence.proxy.async; mbarrier.arrive.expect_tx.shared.b64 _, [full], 32;
        cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes
            [box], [%rd1, {4, 1}], [full];
        wait: mbarrier.try_wait.parity.shared.b64 %p1, [full], 0; @!%p1 bra wait;
        ld.shared.u32 %r1, [box+20]; ld.param.u64 %rd2, [out]; st.u32 [%rd2], %r1;"""
    text = kernel(".param .align 64 .b8 map[128], .param .u64 out", body)
    tensor, out = np.arange(32, dtype=np.int32).reshape(4, 8), np.zeros(1, np.int32)
    libptx.run(text, block=1, args=[libptx.TensorMap(tensor, (2, 4)), out])
    assert out[0] == tensor[2, 5]


def test_a_race_is_raised_after_the_arrays_change(racy):
    data = np.arange(64, dtype=np.uint32)
    with pytest.raises(libptx.LaunchError, match="tile") as raised:
        libptx.run(racy, "reverse", args=[data])
    assert raised.value.diagnostics[0].code == "data-race" and data[63] == 0
    assert libptx.run(racy, args=[data], check=False) == []


def test_variables_and_memory_last_between_launches(kernel):
    text = kernel("", "red.global.add.u32 [count], 1;", ".global .u32 count = 5;\n")
    program = libptx.Device.cpu().load(text)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: program.kernel().launch(2, 3), range(10)))
    count = program.variable("count")
    assert count.read() == struct.pack("I", 65)
    with pytest.raises(ValueError, match="do not fit"):
        count.write(b"1", offset=4)


ENDLESS = "again: add.u32 %r1, %r1, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra again;"


def test_ctrl_c_stops_a_run_while_other_threads_go_on(kernel):
    device = libptx.Device.cpu(max_instructions=2**62)
    endless = device.load(kernel("", "mov.u32 %r1, 1;" + ENDLESS)).kernel()
    garbage = [device.allocate(8)]

    def interrupt(*_):  # It runs within the launch, where the device must not be used.
        garbage.clear()
        gc.collect()
        raise KeyboardInterrupt

    previous = signal.signal(signal.SIGINT, interrupt)
    threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        with pytest.raises(KeyboardInterrupt):
            endless.launch(64, 1024)
    finally:
        signal.signal(signal.SIGINT, previous)
    assert device.upload(b"on").read() == b"on"


def test_an_array_is_asked_to_finish_its_pending_work(scale):
    data = np.zeros(4, np.float32)

    class Pending:
        def __dlpack__(self, *, stream=-1):  # As in PyTorch, where -1 is no wait.
            data[:] = 0 if stream == -1 else 2
            return data.__dlpack__()

    libptx.Device.cpu().load(scale).kernel().launch(1, 4, [Pending(), 3, 4])
    assert list(data) == [6] * 4


def test_the_gpu_path_through_the_stand_in(scale):
    program = """if True:
        import sys, libptx, numpy as np
        data, device = np.ones(4, np.float32), libptx.Device.gpu()
        device.load(sys.stdin.read()).kernel().launch(1, 4, [data, 3, 4])
        print(device.is_cpu, device.arch, *data)"""
    command = ["ptxtool", "exec", "--arch=sm_80", "--", sys.executable, "-c", program]
    assert (
        subprocess.check_output(command, input=scale, text=True)
        == "False sm_80" + " 3.0" * 4 + "\n"
    )


def test_no_driver():
    with pytest.raises(libptx.NoDeviceError, match="missing.so"):
        libptx.Device.gpu(driver="./missing.so")


def test_a_stored_box_cannot_begin_before_its_tensor(kernel):
    body = """.shared .align 128 .b32 tile[4]; st.shared.v4.b32 [tile], {1, 2, 3, 4};
        fence.proxy.async; cvta.param.u64 %rd0, map; ld.param.u32 %r0, [row];
        cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%rd0, {0, %r0}], [tile];
        cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"""
    text = kernel(".param .align 64 .b8 map[128], .param .s32 row", body)
    store, data = libptx.Device.cpu().load(text).kernel(), np.zeros((2, 4), np.uint32)
    store.launch(1, 1, [libptx.TensorMap(data, (1, 4)), 1])
    assert data.tolist() == [[0] * 4, [1, 2, 3, 4]]
    with pytest.raises(libptx.LaunchError, match="begins at -1"):
        store.launch(1, 1, [libptx.TensorMap(data, (1, 4)), -1])
