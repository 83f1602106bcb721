"""Every function of the public headers, given NULL, answers as <ptx/base.h> says.

The calls are written from the headers, so a new function is covered as soon as it is declared.
"""

import re

from scripts import ROOT, ToolTest, main, run

# A good argument of each type. Any other pointer is one that may be NULL, and a number is 1.
LIVE = {
    "ptx_diagnostics *": "live.list",
    "ptx_diagnostic *": '&(ptx_diagnostic){.code = "syntax", .message = ""}',
    "ptx_module *": "live.module",
    "ptx_builder *": "live.builder",
    "ptx_function *": "live.function",
    "ptx_statement *": "live.statement",
    "ptx_symbol *": "ptx_function_symbol(live.function)",
    "ptx_operand *": "ptx_statement_operand(live.statement, 0)",
    "ptx_flow *": "live.flow",
    "ptx_listing *": "live.listing",
    "ptx_signature *": "ptx_listing_at(live.listing, 0)",
    "ptx_device *": "live.device",
    "ptx_program *": "live.program",
    "ptx_launch_config *": "&live.config",
    "ptx_variable *": "&live.variable",
    "ptx_value": "live.value",
    "ptx_value *": "&live.value",
    "ptx_modifier": "PTX_U32",
    "ptx_modifier *": "(ptx_modifier[]){PTX_U32}",
    "ptx_mnemonic": "ptx_instruction_mnemonic(live.statement)",
    "ptx_writer": "(ptx_writer){discard, NULL}",
    "ptx_checksum *": "&(ptx_checksum){{0}}",
    "ptx_requirements *": "&(ptx_requirements)PTX_INIT(ptx_requirements)",
    "ptx_argument *": "&(ptx_argument)PTX_ARGUMENT(failures)",
    "ptx_device_address": "live.address",
    "ptx_device_address *": "&made.address",
    "char *": '"k"',
    "char **": "&made.text",
    "char *const *": '(const char *[]){"k"}',
    "ptx_diagnostics *const *": "(const ptx_diagnostics *[]){live.list}",
    "ptx_module *const *": "(const ptx_module *[]){live.module}",
    "void *": "(uint64_t[16]){0}",
    "uint32_t *": "&(uint32_t){0}",
    "ptx_tensor_layout *": "&(ptx_tensor_layout){.size = sizeof(ptx_tensor_layout), .rank = 1, "
    ".address = live.address, .dimensions = {16}, .box = {16}}",
    # Not the default, which would reach for a real driver.
    "ptx_device_options *": "&(ptx_device_options){.size = sizeof(ptx_device_options), "
    '.driver_path = getenv("STAND_IN")}',
}
STRUCTS = {"ptx_value", "ptx_mnemonic", "ptx_writer"}

# What must hold of the answer to nothing but zeros, by its type, and then the exceptions by name.
ANSWERS = {
    "void": "({}, true)",
    "ptx_status": "{} == PTX_ERROR_ARGUMENT",
    "ptx_value": "!{}.opaque_handle",
    "ptx_indices": "!{}.count",
    "ptx_location": "!{}.line",
    "ptx_mnemonic": "!{}.opcode",
    "ptx_writer": '!{}.write(NULL, "x", 1)',
}
EXCEPTIONS = {
    "check": "{} != PTX_OK",  # No bytes are an empty text, which is invalid.
    r"status_message|library_version|isa_newest_version|code_at|lint_rule_at": "{} != 0",
    r"sink|u?int|float|double": "{}.opaque_handle != 0",
    r"flow_(instruction_block|block_first|(post_)?dominator|definition|use|reader"
    r"|value_(register|block|instruction|source))": "{} == PTX_NO_INDEX",
}
# Where NULL in any other place leaves a call that is right, or one that takes nothing from it.
OPTIONAL = {"options", "read_options", "diagnostics", "allocator", "length", "values"}
ALSO_OPTIONAL = {
    ("ptx_diagnostics_print", "list"),
    ("ptx_print_json_string", "text"),
    ("ptx_print_list", "list"),
}


def declarations():
    """Each function, as its result type, its name, and the type and name of each parameter."""
    text = "".join(path.read_text() for path in sorted(ROOT.glob("include/ptx/*.h")))
    for result, name, listed in re.findall(
        r"^PTX_API ([^(]*?) ?(\w+)\((.*?)\);", text, re.M | re.S
    ):
        words = [] if listed == "void" else [" ".join(p.split()) for p in listed.split(",")]
        pairs = [re.fullmatch(r"(?:const )?(.*?) ?(\w+)", word).groups() for word in words]
        yield result, name, pairs


def zero(kind):
    return f"({kind}){{0}}" if kind in STRUCTS else "0"


def good(kind):
    made = re.fullmatch(r"(ptx_\w+) \*\*", kind)
    return f"&made.{made[1]}" if made else LIVE.get(kind, "NULL" if "*" in kind else "1")


def call(name, parameters, replaced):
    arguments = [replaced.get(i, good(kind)) for i, (kind, _) in enumerate(parameters)]
    return f"{name}({', '.join(arguments)})"


def answer(result, name):
    for pattern, holds in EXCEPTIONS.items():
        if re.fullmatch(f"ptx_({pattern})", name):
            return holds
    return ANSWERS.get(result, "!{}")


def with_all_zero(result, name, parameters):
    zeros = {i: zero(kind) for i, (kind, _) in enumerate(parameters)}
    yield answer(result, name).format(call(name, parameters, zeros))


def with_one_null(result, name, parameters):
    for i, (kind, parameter) in enumerate(parameters):
        if kind == "ptx_device_options *" or ("*" not in kind and kind not in STRUCTS):
            continue
        is_optional = parameter in OPTIONAL or (name, parameter) in ALSO_OPTIONAL
        is_needed = not is_optional and (result == "ptx_status" or i == 0)
        holds = answer(result, name) if is_needed else "((void){}, true)"
        yield holds.format(call(name, parameters, {i: zero(kind)}))


def with_an_index_out_of_range(result, name, parameters):
    for i, (kind, parameter) in enumerate(parameters):
        is_index = kind in ("uint32_t", "size_t") and not re.search(
            "count|length|bytes|threads", parameter
        )
        if is_index and result not in ("void", "ptx_value", "ptx_builder *"):
            holds = "!{}" if name.endswith("_at") and "*" in result else answer(result, name)
            yield holds.format(call(name, parameters, {i: "UINT32_MAX"}))


def with_an_incomplete_module(result, name, parameters):
    if ("ptx_module *", "module") in parameters and not name.endswith("_free"):
        text = call(name, parameters, {}).replace("live.module", "live.edited")
        opened = 'ptx_module_find_function(live.edited, "k")'
        text = text.replace("live.function", opened)
        yield "((void){}, true)".format(
            text.replace("live.statement", f"ptx_function_body({opened})")
        )


class Null(ToolTest):
    def check(self, write_calls):
        calls = [text for declaration in declarations() for text in write_calls(*declaration)]
        self.assertGreater(len(calls), 10)
        body = "".join(f"    EXPECT({text});\n" for text in calls)
        source = (
            f'#include "null_fixture.h"\nint main(void) {{\n{body}    return failures != 0;\n}}\n'
        )
        program = self.compile(self.write("calls.c", source), f"-I{ROOT}/tests/embedding")
        done = run(program)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr[-2000:])

    def test_every_argument_is_zero(self):
        self.check(with_all_zero)

    def test_each_argument_in_turn_is_null(self):
        self.check(with_one_null)

    def test_each_index_is_out_of_range(self):
        self.check(with_an_index_out_of_range)

    def test_a_builder_is_still_open(self):
        self.check(with_an_incomplete_module)


if __name__ == "__main__":
    main()
