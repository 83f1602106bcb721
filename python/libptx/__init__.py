"""Build, check and run NVIDIA PTX, with no GPU and no CUDA install."""

from ._calls import decode
from ._native import lib
from .arrays import TensorMap
from .builder import Builder
from .device import Device, DeviceMemory
from .diagnostics import (
    Diagnostic,
    Error,
    InvalidError,
    LaunchError,
    Location,
    NoDeviceError,
    Replacement,
)
from .enums import (
    Access,
    Directive,
    Effect,
    FunctionKind,
    Linkage,
    MemoryKind,
    Modifier,
    ModifierClass,
    Opcode,
    OperandKind,
    Severity,
    SpecialRegister,
    StatementKind,
    SymbolKind,
    Target,
    TensorType,
)
from .isa import explain, modifiers_of, next_words
from .model import Function, Instruction, MemoryOperand, Operand, Statement, Symbol, Variable
from .module import Editor, Module, link
from .program import Kernel, Program
from .text import check, format, lint, run
from .values import Value

__version__ = decode(lib.ptx_library_version())
__all__ = [
    "Access", "Builder", "Device", "DeviceMemory", "Diagnostic", "Directive", "Editor", "Effect",
    "Error", "Function", "FunctionKind", "Instruction", "InvalidError", "Kernel", "LaunchError",
    "Linkage", "Location", "MemoryKind", "MemoryOperand", "Modifier", "ModifierClass", "Module",
    "NoDeviceError", "Opcode", "Operand", "OperandKind", "Program", "Replacement", "Severity",
    "SpecialRegister", "Statement", "StatementKind", "Symbol", "SymbolKind", "Target", "TensorMap",
    "TensorType", "Value", "Variable", "check", "explain", "format", "link", "lint",
    "modifiers_of", "next_words", "run",
]  # fmt: skip
del decode, lib
