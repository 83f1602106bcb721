"""check, lint, format and the facts of the ISA agree with ptxtool."""

import json
import pickle
import subprocess

import libptx
import pytest
from libptx._calls import number
from libptx._native import ffi, lib


def ptxtool(*arguments, text):
    return subprocess.run(["ptxtool", *arguments, "-"], input=text, text=True, capture_output=True)


def test_a_valid_module_has_no_diagnostics(scale):
    assert libptx.check(scale) == libptx.check(scale.encode(), "sm_90") == []


def test_diagnostics_are_those_of_ptxtool(faulty):
    found = libptx.check(faulty, name="<stdin>")
    keys = ["severity", "code", "line", "column", "message", "help", "function"]
    wanted = json.loads(ptxtool("check", "--format=json", text=faulty).stdout)["diagnostics"]
    assert [[getattr(d, k) for k in keys] for d in found] == [[d[k] for k in keys] for d in wanted]
    assert ptxtool("check", text=faulty).stderr.startswith(f"{found[0]}\n")
    assert f"{found[0].severity}" == str(found[0].severity) == "error"
    assert pickle.loads(pickle.dumps(found)) == found


def test_the_options_count(scale):
    assert [d.severity for d in libptx.check(scale, arch="sm_70")] == ["error"]
    assert libptx.check(scale, max_version="6.5") and not libptx.check(scale, max_version=(7, 0))


@pytest.mark.parametrize("options", [{"arch": "sm_9"}, {"max_version": "8"}, {"name": "a\0"}])
def test_a_bad_option_is_refused(scale, options):
    with pytest.raises(ValueError):
        libptx.check(scale, **options)


@pytest.mark.parametrize("text", ["", "\0\0", b"\xff\xfe", "\udcff", ".version 7.0 é"])
def test_any_text_gets_a_diagnostic(text):
    assert "error" in str(libptx.check(text)[0])


def test_what_is_not_text_is_refused(tmp_path):
    with pytest.raises(TypeError, match="str or bytes"):
        libptx.check(tmp_path)


def test_lint(kernel, faulty):
    text = kernel("", "st.global.u32 [%rd1], 0;")
    assert [d.code for d in libptx.lint(text)] == ["uninitialized-register"]
    assert libptx.lint(text, disable="uninitialized-register") == []
    only = libptx.lint(text, enable=["block-size-missing"], disable=["all"])
    assert [d.code for d in only] == ["block-size-missing"]
    assert libptx.lint(faulty) == libptx.check(faulty)
    with pytest.raises(libptx.Error, match="no-such-rule"):
        libptx.lint(text, enable=["no-such-rule"])


def test_format(scale):
    assert libptx.format(scale) == ptxtool("fmt", text=scale).stdout
    with pytest.raises(libptx.InvalidError) as raised:
        libptx.format(scale.replace("ret;", "ret"))
    assert pickle.loads(pickle.dumps(raised.value)).diagnostics[0].line == 19


def test_explain():
    assert "add" in libptx.explain("add.u32")
    with pytest.raises(KeyError):
        libptx.explain("frobnicate")


def test_next_words_follow_the_target():
    assert "wgmma" in libptx.next_words("", "sm_90a")
    assert "wgmma" not in libptx.next_words("", "sm_80")
    assert {"bulk", "ca"} <= set(libptx.next_words("cp.async", "sm_90"))
    assert "bulk" not in libptx.next_words("cp.async", "sm_80")
    assert "f32" in libptx.next_words("add.rn") and "s32" not in libptx.next_words("add.rn")


@pytest.mark.parametrize(
    ("kind", "name_of"),
    [
        (libptx.Opcode, lib.ptx_opcode_name),
        (libptx.Modifier, lib.ptx_modifier_name),
        (libptx.Target, lib.ptx_target_name),
        (libptx.SpecialRegister, lib.ptx_special_register_name),
    ],
)
def test_each_member_has_its_c_value(kind, name_of):
    assert [ffi.string(name_of(number(kind, each))).decode() for each in kind] == list(kind)
    assert not name_of(len(kind) + 1)
