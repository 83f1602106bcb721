"""Run as `python3 tests/differential`. The cases come from the generator's own parser."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).resolve().parents[2] / "src" / "isa"))
    from compare import main

    sys.exit(main())
