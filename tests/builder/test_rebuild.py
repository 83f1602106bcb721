"""The builder can say whatever the reader can: see rebuild.c."""

import os
import unittest
from pathlib import Path

from scripts import BUILD, ROOT, ToolTest, main

REBUILD = BUILD / "tests/builder/rebuild"


class Rebuild(ToolTest):
    def test_the_projects_own_modules(self):
        files = sorted(ROOT.glob("tests/builder/inputs/*.ptx"))
        self.assertIn(f"{len(files)} of {len(files)} ", self.command(REBUILD, *files).stdout)

    @unittest.skipUnless("PTX_CORPUS" in os.environ, "PTX_CORPUS is not set")
    def test_every_valid_module_of_the_corpus(self):
        files = sorted(Path(os.environ["PTX_CORPUS"]).resolve().rglob("*.ptx"))
        print(self.command(REBUILD, *files).stdout)


if __name__ == "__main__":
    main()
