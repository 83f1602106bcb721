"""What Python adds to a check and to building an instruction, and the language server's delay.

Usage: python.py LATENCY_PROGRAM, with libptx[lsp] installed. The program is the C baseline.
"""

import json
import re
import statistics
import subprocess
import sys
import time
import timeit
from pathlib import Path
from typing import IO, Any

import libptx


def kernel_text() -> str:
    """The 20-line kernel of the C benchmark."""
    source = Path(__file__).with_name("latency.c").read_text().partition("kernel[] =")[2]
    literals = re.findall(r'"(.*)\\n"', source.partition("static")[0])
    return "".join(f"{line}\n" for line in literals)


def check(program: str) -> None:
    in_c = float(re.findall(r"([\d.]+) us", subprocess.check_output([program], text=True))[0])
    text = kernel_text()
    micros = min(timeit.repeat(lambda: libptx.check(text), number=1000, repeat=50)) * 1e3
    print(f"check: {micros:.1f} us, and {in_c:.1f} us from C: {micros / in_c:.2f}x")


def build_thousand() -> None:
    with libptx.Builder() as b, b.entry("k"):
        x, y = b.registers("f32", 2)
        i, j = b.registers("u32", 2)
        for _ in range(500):
            b.emit("fma.rn.f32", x, x, y, y)
            b.emit("add.u32", i, j, 4)


def build() -> None:
    micros = min(timeit.repeat(build_thousand, number=1, repeat=300)) * 1e3
    print(f"building and validating an instruction: {micros:.2f} us")


def send(pipe: IO[bytes], method: str, **message: Any) -> None:
    body = json.dumps({"jsonrpc": "2.0", "method": method, **message}).encode()
    pipe.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
    pipe.flush()


def receive(pipe: IO[bytes]) -> Any:
    headers = b"".join(iter(pipe.readline, b"\r\n"))
    return json.loads(pipe.read(int(re.findall(rb"\d+", headers)[0])))


def edit() -> None:
    """Types and deletes a wrong letter in the middle of the file, as fast as the answers come."""
    header, entry, rest = kernel_text().partition(".visible .entry scale")
    text = header + "".join(f"{entry}{i}{rest}" for i in range(2**20 // len(rest)))
    line, uri, delays = text.count("\n", 0, text.index("mul", 2**19)), "file:///large.ptx", []
    with subprocess.Popen(["ptx-lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdin and server.stdout
        send(server.stdin, "initialize", id=0, params={"capabilities": {}})
        document = {"uri": uri, "languageId": "ptx", "version": 0, "text": text}
        send(server.stdin, "textDocument/didOpen", params={"textDocument": document})
        for version in range(1, 102):
            is_wrong = version % 2
            ends = [{"line": line, "character": column} for column in (5, 6 - is_wrong)]
            change = {"range": {"start": ends[0], "end": ends[1]}, "text": "x" * is_wrong}
            params = {"textDocument": {"uri": uri, "version": version}, "contentChanges": [change]}
            start = time.perf_counter()
            send(server.stdin, "textDocument/didChange", params=params)
            while (reply := receive(server.stdout).get("params", {})).get("version") != version:
                continue
            delays.append((time.perf_counter() - start) * 1e3)
            assert len(reply["diagnostics"]) == is_wrong
        server.terminate()
    median, worst = statistics.median(delays[1:]), max(delays[1:])
    print(
        f"an edit to {len(text):,} bytes, to its diagnostics: {median:.0f} ms, at worst {worst:.0f}"
    )


if __name__ == "__main__":
    check(sys.argv[1])
    build()
    edit()
