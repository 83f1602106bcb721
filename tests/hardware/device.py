"""Runs probes on whatever libcuda.so.1 the loader finds. A fault ends a process's use of a GPU, so
each device is a child process, which takes pickled probes and gives pickled outcomes."""

from __future__ import annotations

import ctypes as C
import pickle
import subprocess
import sys
from collections.abc import Sequence

from probe import Outcome, Probe, TensorMap


class DriverError(Exception):
    pass


def array(kind, values):
    return (kind * len(values))(*values)


class Driver:
    def __init__(self) -> None:
        self.library = C.CDLL("libcuda.so.1")
        context = C.c_void_p()
        self.call("cuInit", 0)
        self.call("cuDevicePrimaryCtxRetain", C.byref(context), 0)
        self.call("cuCtxSetCurrent", context)

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise DriverError(f"{name} gives {status}")

    def name(self) -> str:
        text = C.create_string_buffer(256)
        self.call("cuDeviceGetName", text, len(text), 0)
        return text.value.decode()

    def upload(self, data: bytes) -> C.c_uint64:
        address = C.c_uint64()
        self.call("cuMemAlloc_v2", C.byref(address), C.c_size_t(len(data)))
        self.call("cuMemcpyHtoD_v2", address, data, C.c_size_t(len(data)))
        return address

    def encode(self, m: TensorMap, output: int):
        room = C.create_string_buffer(256)
        encoded = (C.c_char * 128).from_buffer(room, -C.addressof(room) % 128)
        tensor = [encoded, m.type, len(m.dimensions), C.c_void_p(output + m.start)]
        tensor += [array(C.c_uint64, m.dimensions), array(C.c_uint64, m.strides)]
        rest = [array(C.c_uint32, m.steps), 0, m.swizzle, 0, m.fill]
        if m.corners:
            corners = [array(C.c_int, corner) for corner in m.corners]
            self.call("cuTensorMapEncodeIm2col", *tensor, *corners, *m.box, *rest)
        else:
            self.call("cuTensorMapEncodeTiled", *tensor, array(C.c_uint32, m.box), *rest)
        return encoded

    def launch(self, probe: Probe, module: C.c_void_p, buffers: list[C.c_uint64]) -> bytes:
        function, output = C.c_void_p(), C.create_string_buffer(len(probe.output))
        maps = [self.encode(probe.tensor_map, buffers[1].value)] if probe.tensor_map else []
        arguments = array(C.c_void_p, [C.addressof(value) for value in buffers + maps])
        self.call("cuModuleGetFunction", C.byref(function), module, b"k")
        shape = probe.blocks, 1, 1, probe.threads, 1, 1
        # The stand-in gives a fault at once, and a GPU when it is waited for.
        refusal = self.library.cuLaunchKernel(function, *shape, 0, None, arguments, None)
        if status := self.library.cuCtxSynchronize() or refusal:
            raise DriverError(f"the launch gives {status}")
        self.call("cuMemcpyDtoH_v2", output, buffers[1], C.c_size_t(len(output)))
        return output.raw

    def run(self, probe: Probe) -> Outcome:
        module, buffers = C.c_void_p(), [self.upload(probe.input), self.upload(probe.output)]
        try:
            self.call("cuModuleLoadData", C.byref(module), probe.ptx.encode())
            return Outcome("", self.launch(probe, module, buffers))
        except DriverError as error:
            return Outcome(str(error))
        finally:
            self.library.cuModuleUnload(module)
            for buffer in buffers:
                self.library.cuMemFree_v2(buffer)


class Device:
    def __init__(self, front: Sequence[str] = ()) -> None:
        """`front` is a command that runs the child, such as `ptxtool exec --`."""
        self._command = [*front, sys.executable, "-B", __file__]
        self._child: subprocess.Popen | None = None

    def run(self, probe: Probe) -> Outcome:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        self._child = self._child or subprocess.Popen(self._command, **pipes)
        try:
            pickle.dump(probe, self._child.stdin)
            self._child.stdin.flush()
            outcome = pickle.load(self._child.stdout)
        except (EOFError, BrokenPipeError):
            outcome = Outcome("the process died")
        if outcome.error:
            self.close()
        return outcome

    def close(self) -> None:
        if self._child:
            self._child.communicate()
        self._child = None


def serve() -> None:
    driver = Driver()
    while sys.stdin.buffer.peek(1):
        pickle.dump(driver.run(pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
        sys.stdout.flush()


if __name__ == "__main__":
    serve()
