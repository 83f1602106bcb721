"""These test the installed package: `make test-python` installs it first."""

from pathlib import Path

import pytest

DEMO = Path(__file__).parents[2] / "examples/demo"


@pytest.fixture
def scale():
    return (DEMO / "scale.ptx").read_text()


@pytest.fixture
def faulty():
    return (DEMO / "faulty.ptx").read_text()


@pytest.fixture
def racy():
    return (DEMO / "racy.ptx").read_text()


@pytest.fixture
def kernel():
    """Makes a module of one entry, k."""

    def make(parameters, body, before="", target="sm_90"):
        header = f".version 8.0\n.target {target}\n.address_size 64\n{before}"
        registers = ".reg .b32 %r<9>; .reg .b64 %rd<9>; .reg .pred %p<3>;"
        return f"{header}.visible .entry k({parameters})\n{{\n{registers}\n{body}\n}}\n"

    return make
