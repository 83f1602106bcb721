"""What the manual shows in Python and for Neovim is run."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def blocks(language):
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]:
        text = page.read_text(encoding="utf-8")
        for block in re.finditer(rf"^```{language}\n(.*?)^```", text, re.M | re.S):
            yield pytest.param(block[1], id=f"{page.name}:{text.count(chr(10), 0, block.start())}")


@pytest.mark.parametrize("code", list(blocks("python")))
def test_each_program_succeeds(code, scale, tmp_path):
    (tmp_path / "kernel.ptx").write_text(scale)
    subprocess.run([sys.executable, "-c", code], cwd=tmp_path, check=True)


NEOVIM_SESSION = """
vim.cmd("edit kernel.ptx")
local function codes() return vim.tbl_map(function(d) return d.code end, vim.diagnostic.get(0)) end
vim.wait(60000, function() return #codes() > 0 end)
local found = vim.diagnostic.get(0)[1]
local place = { line = found.lnum, character = 0 }
local asked = { textDocument = { uri = vim.uri_from_bufnr(0) }, context = { diagnostics = {} },
                range = { start = place, ["end"] = place } }
local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/codeAction", asked, 60000))
vim.lsp.util.apply_workspace_edit(reply.result[1].edit, "utf-16")
vim.wait(60000, function() return #codes() == 0 end)
io.stdout:write(found.lnum, " ", found.col, " ", #codes())
vim.cmd("write")
"""


@pytest.mark.skipif(not shutil.which("nvim"), reason="Neovim is not installed")
@pytest.mark.parametrize("setup", list(blocks("lua")))
def test_neovim_shows_an_error_and_applies_its_fix(setup, scale, tmp_path):
    (tmp_path / "init.lua").write_text(setup)
    (tmp_path / "session.lua").write_text(NEOVIM_SESSION)
    (tmp_path / "kernel.ptx").write_text(scale.replace("ld.global", "ld.globl"))
    command = [
        "nvim",
        "--headless",
        "-n",
        "-i",
        "NONE",
        "-u",
        "init.lua",
        "+luafile session.lua",
        "+qa!",
    ]
    assert subprocess.check_output(command, cwd=tmp_path, text=True, timeout=200) == "17 2 0"
    assert (tmp_path / "kernel.ptx").read_text() == scale
