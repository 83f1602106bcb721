"""ptx-lsp, a language server for PTX. It needs the extra `libptx[lsp]`."""

import argparse
import importlib.util
import sys

from .. import __version__


def main() -> None:
    """Speaks the Language Server Protocol on standard input and output."""
    parser = argparse.ArgumentParser("ptx-lsp", description=main.__doc__)
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    parser.add_argument("--stdio", action="store_true", help="does nothing: some editors pass it")
    parser.parse_args()
    if not importlib.util.find_spec("pygls"):
        sys.exit("ptx-lsp needs pygls: pip install 'libptx[lsp]'")
    from .server import server

    server.start_io()
