"""Run as `python3 tests/differential`. The cases come from the generator's own parser."""

import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parents[2]
    sys.path += [str(root / "src" / "isa"), str(root / "tests")]
    from compare import main

    sys.exit(main())
