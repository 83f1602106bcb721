"""extract and bindgen on each valid module in the folder PTX_CORPUS, judged by PTXAS and by cc."""

import os
import re
import shlex
import unittest
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from scripts import BUILD, PTXTOOL, ROOT, STRICT, ToolTest, main, run

OLDEST_ARCH = 75  # That ptxas 13 knows.


def ptxas_flags(path):
    text = path.read_bytes().decode("latin-1")
    version = re.search(r"\.version\s+(\d+)\.(\d)", text)
    target = re.search(r"^\s*\.target\b.*?\b(?:sm|compute)_(\d+)([af]?)", text, re.M)
    number, suffix = (int(target[1]), target[2]) if target else (0, "")
    arch = f"sm_{110 if number == 101 else max(number, OLDEST_ARCH)}{suffix}"
    return [f"-arch={arch}"] + ["-c"] * bool(version and version.groups() >= ("3", "1"))


@unittest.skipUnless({"PTX_CORPUS", "PTXAS"} <= set(os.environ), "PTX_CORPUS or PTXAS is not set")
class Corpus(ToolTest):
    @classmethod
    def setUpClass(cls):
        flags = {path: ptxas_flags(path) for path in Path(os.environ["PTX_CORPUS"]).rglob("*.ptx")}
        cls.valid = {p: f for p, f in flags.items() if not run(PTXTOOL, "check", *f, p).returncode}

    def assert_no_faults(self, find_fault, jobs, what):
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            faults = [fault for fault in pool.map(find_fault, range(len(jobs)), jobs) if fault]
        print(f"{len(jobs) - len(faults)} of {len(jobs)} {what}")
        self.assertTrue(jobs)
        self.assertFalse(faults, "\n".join(faults))

    def test_every_kernel_extracts_to_a_module_that_assembles(self):
        def find_fault(index, job):
            path, name = job
            done = run(PTXTOOL, "extract", path, name)
            if not done.returncode:
                source = self.write(f"{index}.ptx", done.stdout)
                flags = [*self.valid[path], "-O0", "-o", source.with_suffix(".cubin")]
                done = run(os.environ["PTXAS"], *flags, source)
            return done.returncode and f"{path} {name}: {done.stderr[:300]}"

        kernels = [
            (Path(report["file"]), function["name"])
            for report in self.json("ls", *self.valid)
            for function in report["functions"]
            if function["kind"] == "entry" and function["defined"]
        ]
        self.assert_no_faults(find_fault, kernels, "kernels extract and assemble")

    def test_every_header_compiles(self):
        def find_fault(index, path):
            done = run(PTXTOOL, "bindgen", "--embed", path)
            if not done.returncode:
                header = self.write(f"{index}.h", done.stdout)
                flags = [*STRICT, f"-I{ROOT}/include", f"-I{BUILD}/include", "-fsyntax-only"]
                compiler = shlex.split(os.environ["PTX_CC"])
                done = run(*compiler, *flags, "-include", header, "-x", "c", os.devnull)
            return done.returncode and f"{path}: {done.stderr[:300]}"

        self.assert_no_faults(find_fault, list(self.valid), "headers compile")


main()
