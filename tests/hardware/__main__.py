"""Run as `python3 tests/hardware`. The probes come from the generator's own parser."""

import sys
from pathlib import Path

if __name__ == "__main__":
    root = Path(__file__).resolve().parents[2]
    sys.path += [str(root / folder) for folder in ("src/isa", "tests", "tests/differential")]
    from contrast import main

    sys.exit(main())
