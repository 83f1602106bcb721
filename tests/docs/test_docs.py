"""The C programs in the manual compile and run."""

import os
import re
import shutil
from pathlib import Path

from scripts import EXAMPLE, ROOT, ToolTest, main


def programs():
    """Each ```c block with a main(), and where it is."""
    for page in [*ROOT.glob("README.md"), *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(r"^```c\n(.*?)^```", text, re.M | re.S):
            if re.search(r"\bmain\(", block[1]):
                yield page.name, text.count("\n", 0, block.start(1)) + 1, block[1]


class Manual(ToolTest):
    def test_each_program_compiles_and_succeeds(self):
        """Each runs on a kernel.ptx, with the stand-in as its driver."""
        shutil.copy(EXAMPLE, self.folder / "kernel.ptx")
        driver = {"LD_LIBRARY_PATH": str(Path(os.environ["STAND_IN"]).parent)}
        found = list(programs())
        self.assertTrue(found)
        for page, line, code in found:
            with self.subTest(f"{page}:{line}"):
                source = self.write("block.c", f'#line {line} "{page}"\n{code}')
                self.command(self.compile(source, "-std=c11"), "kernel.ptx", env=driver)


main()
