"""Seeded random modules. Each choice is usually a sound one, and now and then an odd one."""

from __future__ import annotations

import random
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from case import Module

ODDITY = 0.025
HEADERS = "9.0:80 9.0:90 9.2:90a 9.0:100a 8.8:120 8.7:120a 8.3:89 8.0:86 7.5:75 6.5:70"
OLD_HEADERS = "1.3:10 1.4:13 2.0:20 2.3:20 3.1:30 4.0:35 5.0:60 6.0:52 7.0:90 8.9:80 9.0:13"
OTHER_TYPES = "pred b8 u8 s16 b16 f16 f16x2 b128 v2.b32 v4.f32 v4.b64 v2.pred texref samplerref"
PLAIN_TYPES = "b32 u32 s32 f32 b64 u64 f64"
REGISTERS = ".reg .b32 %r<4>;\n.reg .b64 %rd<4>;\n.reg .pred %p<2>;"


@dataclass(frozen=True)
class Variable:
    space: str
    type: str
    name: str
    align: str = ""
    shape: str = ""

    def __str__(self) -> str:
        return f".{self.space} {self.align}.{self.type} {self.name}{self.shape}"


@dataclass(frozen=True)
class Function:
    kind: str
    name: str
    linkage: str = ""
    results: list[Variable] = field(default_factory=list)
    parameters: list[Variable] = field(default_factory=list)

    def signature(self, name: str) -> str:
        results = f"({', '.join(map(str, self.results))}) " if self.results else ""
        return f"{results}{name}({', '.join(map(str, self.parameters))})"

    def __str__(self) -> str:
        return f"{self.linkage}.{self.kind} {self.signature(self.name)}"


class Writer:
    def __init__(self, seed: str) -> None:
        self.random = random.Random(seed)
        self.names = ["nowhere"]
        self.variables: list[Variable] = []
        self.functions: list[Function] = []
        self.target = ""

    def is_odd(self) -> bool:
        return self.random.random() < ODDITY

    def pick(self, usual: str, odd: str = "") -> str:
        """One of some alternatives, split by `|` if there is one and else by spaces."""
        choices = odd if odd and self.is_odd() else usual
        return self.random.choice(choices.split("|" if "|" in choices else " "))

    def some(self, write: Callable[[], str], most: int, separator: str = "\n") -> str:
        return separator.join(write() for _ in range(self.random.randint(1, most)))

    def new_name(self, stem: str) -> str:
        if self.is_odd():
            return self.random.choice([*self.names, "%tid", "%r1"])
        self.names.append(f"{stem}{len(self.names)}")
        return self.names[-1]

    def mention(self, fitting: list[str], otherwise: str) -> str:
        return self.random.choice(self.names if self.is_odd() else fitting or [otherwise])

    # Variables

    def variable(self, space: str, shapes: str) -> Variable:
        align = self.pick("||.align 8 |.align 16 ", ".align 1 |.align 12 |.align 256 ")
        shape = self.pick(shapes, "[]|[0]|[1]")
        return Variable(
            space, self.pick(PLAIN_TYPES, OTHER_TYPES), self.new_name("v"), align, shape
        )

    def value(self, type_name: str) -> str:
        names = [v.name for v in self.variables if v.space in ("global", "const")]
        name = self.mention(names + [f.name for f in self.functions], "7")
        odd = f"1|1.5|{name}|0xff00({name})|0xf0(1)|{{1}}|generic({name})+4"
        if type_name == "u64":
            return self.pick(f"1|-1|{name}", odd)
        return self.pick("1.5 0f3F800000" if type_name[0] == "f" else "0 255 -1", odd)

    def initializer(self, variable: Variable, depth: int) -> str:
        if depth == 0:
            return self.value(variable.type)
        most = 4 if self.is_odd() else 2
        return "{" + self.some(lambda: self.initializer(variable, depth - 1), most, ", ") + "}"

    def storage(self, spaces: str, linkages: str = "|") -> str:
        space = self.pick(spaces, "reg local param shared tex")
        variable = self.variable(space, "|" if space == "reg" else "||[2]|[2][2]|[4000]|[6144]")
        if self.variables and self.random.random() < 2 * ODDITY:
            variable = self.random.choice(self.variables)
        linkage = self.pick(linkages)
        text = linkage + str(variable)
        may_have_value = variable.space in ("global", "const") and linkage != ".extern "
        if self.is_odd() or (may_have_value and self.random.random() < 0.6):
            text += " = " + self.initializer(variable, variable.shape.count("[") + self.is_odd())
        self.variables.append(variable)
        return text + ";"

    def module_variable(self) -> str:
        return self.storage("global global const shared", "||||.visible |.extern |.weak |.common ")

    def opaque(self) -> str:
        odd = "num_samples = 2|memory_layout = 1|filter_mode = linear|1"
        fields = self.some(lambda: self.pick("width = 4|channel_order = 1", odd), 2, ", ")
        kind = self.pick("texref surfref", "samplerref u32")
        return f".{self.pick('global', 'const')} .{kind} {self.new_name('t')} = {{{fields}}};"

    # Bodies

    def altered(self, variable: Variable) -> Variable:
        other = self.variable(self.pick("param reg", "local"), "|[2]")
        part = self.pick("space type align shape")
        changed = replace(variable, **{part: getattr(other, part)})
        return changed if self.random.random() < 4 * ODDITY else variable

    def call(self) -> str:
        callees = [f for f in self.functions if f.kind == "func" or self.is_odd()]
        callee = self.random.choice(callees or [Function("func", "")])
        lists = [
            [replace(self.altered(v), name=f"a{v.name}") for v in formals if not self.is_odd()]
            for formals in (callee.results, callee.parameters)
        ]
        lines = [f"{variable};" for variable in lists[0] + lists[1]]
        results, arguments = (
            ", ".join(self.pick(v.name, odd) for v in actuals)
            for actuals, odd in zip(lists, ("_ %r1 %rd1", "1 1.0 %r1 %rd1 %p1"), strict=True)
        )
        way = self.pick("direct direct prototype list table") if callee.name else "prototype"
        declarations = {
            "prototype": f"how: .callprototype {callee.signature('_')};",
            "list": f"how: .calltargets {self.mention([callee.name], '')};",
            "table": f".global .u64 how[] = {{{self.mention([callee.name], '')}}};",
        }
        operands = [f"({results})"] if results else []
        operands += [callee.name if way == "direct" else "%rd1", f"({arguments})"]
        if way != "direct":
            lines.append(declarations[way])
            operands.append("how")
        return "{\n" + "\n".join(lines) + f"\ncall {', '.join(operands)};\n}}"

    def access(self) -> str:
        memory = [v for v in self.variables if v.space != "reg"]
        if not memory:
            return "add.s32 %r1, %r2, 1;"
        variable = self.random.choice(memory)
        space, name = variable.space, variable.name
        load, store = f"ld.{space}.b32 %r1, [{name}];", f"st.{space}.b32 [{name}], %r1;"
        odd = f"{store}|@%p1 {load}|mov.u32 %r1, {name};|ld.{space}.b32 %r1, [%r2];"
        return self.pick(f"{load}|mov.u64 %rd1, {name};", odd)

    def branch(self) -> str:
        label = self.new_name("L")
        target = self.mention([label], "")
        table = f"{{\ntable: .branchtargets {target};\nbrx.idx %r1, table;\n}}"
        return self.pick(f"@%p1 bra {target};|{table}") + self.pick(
            f"\n{label}:|\n{label}:", f"|\n{{\n{label}:\n}}"
        )

    def annotation(self) -> str:
        odd = "frequency 0|frequency 8|used_bytes_mask|used_bytes_mask 3|enable_smem_spilling"
        inlined = f".loc 1 5 1, function_name .debug_str, inlined_at 1 {self.pick('4', '3')} 1"
        return self.pick(f'.pragma "{self.pick("nounroll other", odd)}";|.loc 1 4 1\n{inlined}')

    def special(self) -> str:
        if self.target == "100a":
            return f"tcgen05.relinquish_alloc_permit.cta_group::{self.pick('1 1 2')}.sync.aligned;"
        if self.target == "90a":
            return f"setmaxnreg.{self.pick('inc dec')}.sync.aligned.u32 {self.pick('64 96 168')};"
        return f"mov.u64 %rd1, {self.mention([f.name for f in self.functions], '0')};"

    def local_variable(self) -> str:
        return self.storage("reg local shared shared")

    def statement(self) -> str:
        kinds = [self.call, self.call, self.access, self.access, self.local_variable]
        return self.random.choice([*kinds, self.branch, self.annotation, self.special])()

    # Functions

    def directives(self, function: Function) -> str:
        if function.kind == "func":
            return self.pick("|", " .noreturn| .abi_preserve 8| .abi_preserve_control 12")
        odd = " .maxntid 0| .reqntid 32| .maxnctapersm 1| .maxclusterrank 2| .blocksareclusters"
        size = self.pick("| .maxntid 256| .reqntid 128, 3| .maxnreg 128| .reqntid 640", odd)
        return size + self.pick("|| .minnctapersm 2", odd + "| .reqnctapercluster 2")

    def definition(self, function: Function) -> str:
        outer = list(self.variables)
        self.variables += function.parameters + (function.results if self.is_odd() else [])
        body = self.some(self.statement, 4)
        self.variables = outer
        return f"{function}{self.directives(function)}\n{{\n{REGISTERS}\n{body}\nret;\n}}"

    def parameters(self, spaces: str, counts: str) -> list[Variable]:
        chosen = [self.pick(spaces, "local reg") for _ in range(int(self.pick(counts, "2")))]
        return [self.variable(space, "|" if space == "reg" else "||[2]") for space in chosen]

    def func(self) -> str:
        linkage = self.pick("|||.visible |.weak |.extern ")
        lists = self.parameters("param reg", "0 1"), self.parameters("param reg", "0 1 2")
        function = Function("func", self.new_name("f"), linkage, *lists)
        self.functions.append(function)
        other = replace(
            function,
            linkage=self.pick(f"{linkage}|{linkage}", "|.visible |.extern "),
            parameters=[self.altered(parameter) for parameter in function.parameters],
        )
        if (linkage == ".extern ") != self.is_odd():
            return f"{function};"
        alias = replace(other, name=self.new_name("g"))
        before = self.pick(f"||{other};\n")
        after = self.pick(f"|||\n{alias};\n.alias {alias.name}, {function.name};", f"|\n{other};")
        return before + self.definition(function) + after

    def kernel(self) -> str:
        parameters = self.parameters("param", "0 1 2")
        if self.random.random() < 4 * ODDITY:
            parameters.append(self.variable("param", "[60]|[1088]|[4095]|[8191]"))
        function = Function("entry", self.new_name("k"), self.pick("|.visible "), [], parameters)
        self.functions.append(function)
        return self.definition(function)

    # Modules

    def section(self) -> str:
        name = self.mention(self.names, "")
        odd = f".b8 256|.b16 -1|.b8 {name}|.b32 {name}-{name}|{name}:"
        data = self.some(lambda: self.pick(f".b8 1, 255|.b64 {name}|.b32 {name}+4", odd), 3)
        return f'.file {self.pick("1 2 3 4")} "a.cu"\n.section .debug_info\n{{\n{data}\n}}'

    def item(self) -> str:
        kinds = [self.module_variable, self.func] * 3
        return self.random.choice([*kinds, self.kernel, self.opaque, self.section])()

    def module(self) -> Module:
        header = self.pick(HEADERS if self.random.random() < 0.8 else OLD_HEADERS)
        version, self.target = header.split(":")
        option = self.pick("|", ", debug|, texmode_independent|, map_f64_to_f32|, sm_75")
        lines = [f".version {version}", f".target sm_{self.target}{option}"]
        if float(version) >= 2.3 or self.is_odd():
            lines.append(".address_size " + self.pick("64", "32"))
        lines += [self.some(self.item, 3), self.kernel(), ""]
        own = self.target if int(self.target.rstrip("a")) >= 75 else "75"
        arch = self.pick(own, "75 90 90a 100f 121")
        return Module("\n".join(lines), f"sm_{arch}", self.random.random() < 0.3)


def random_module(seed: int, index: int) -> Module:
    return Writer(f"{seed}:{index}").module()
