/* Operands that name memory or a function: how parameters may be used, whose address may be taken,
 * and how wide an address is. */
#include "validate/rules.h"

uint32_t ptxi_reference_operands(const ptxi_signature *signature) {
    uint32_t operands = 0;
    for (unsigned i = 0; i < signature->count; i++) {
        const ptxi_operand_spec *spec = signature->operands[i].spec;
        if (spec->shape == PTXI_SHAPE_ADDRESS || spec->attributes & (PTXI_SYMBOL | PTXI_SPECIAL))
            operands |= 1U << i;
    }
    return operands;
}

/* ---- Parameters ---- */

static void report_parameter(ptxi_validator *v, const ptx_operand *name, const char *fault,
                             const char *help) {
    PTXI_ERROR(v, ptxi_span_here(v, name), PARAMETER_ACCESS, "%s is %s",
               ptxi_phrase_name(name).text, fault);
    ptxi_note_declaration(&v->report, ptxi_symbol_of(name));
    PTXI_HELP(v, "%s", help);
}

static void check_parameter_access(ptxi_validator *v, const ptx_operand *name,
                                   const ptxi_expectation *expected) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    unsigned role = ptxi_marks_of(v, symbol) & (PTXI_MARK_INPUT | PTXI_MARK_RESULT);
    unsigned access = expected->spec->access;
    bool is_kernel_input = role && ptx_function_kind_of(symbol->owner) == PTX_FUNCTION_ENTRY;
    if (role == PTXI_MARK_INPUT && access & PTX_ACCESS_STORE)
        report_parameter(v, name, "an input parameter, so it cannot be written",
                         "load it into a register, or copy it to .local, and change the copy");
    else if (role == PTXI_MARK_RESULT && access & PTX_ACCESS_LOAD)
        report_parameter(v, name, "a result, so it cannot be read",
                         "keep the value in a register until it is stored");
    else if (!role && v->report.statement->flags & PTXI_GUARDED)
        report_parameter(v, name, "passed in a call, so access to it cannot be guarded",
                         "remove the guard, or branch around the whole call sequence");
    else if (!role && expected->space == PTX_PARAM_ENTRY)
        report_parameter(v, name, "passed in a call, so it is not in .param::entry",
                         "write .param or .param::func");
    else if (is_kernel_input && expected->space == PTX_PARAM_FUNC)
        report_parameter(v, name, "a parameter of a kernel, so it is not in .param::func",
                         "write .param or .param::entry");
}

static void check_parameter_address(ptxi_validator *v, const ptx_operand *name) {
    unsigned marks = ptxi_marks_of(v, ptxi_symbol_of(name));
    if (marks & PTXI_MARK_RESULT)
        ptxi_check_since(v, ptxi_span_here(v, name), PTX_ISA(6, 0), 30, "the address of a result");
    else if (!(marks & PTXI_MARK_INPUT))
        report_parameter(v, name, "passed in a call, so it has no address",
                         "reach it by name with ld.param and st.param, or use a .local variable");
}

/* ---- Addresses ---- */

static void check_function_address(ptxi_validator *v, const ptx_operand *name) {
    ptxi_span span = ptxi_span_here(v, name);
    if (ptxi_is_kernel(ptxi_symbol_of(name)))
        ptxi_check_since(v, span, PTX_ISA(3, 1), 35, "the address of a kernel");
    else
        ptxi_check_since(v, span, PTX_ISA(2, 1), 0, "the address of a function");
}

static void check_block_memory(ptxi_validator *v, const ptx_operand *name,
                               ptx_special_register special) {
    const ptx_function *function = v->report.function;
    if ((special != PTX_SREG_PERCTAMEMORYOFFSET && special != PTX_SREG_PERCTAMEMORYSIZE) ||
        ptx_function_kind_of(function) != PTX_FUNCTION_ENTRY ||
        ptxi_marks_of(v, function->symbol) & PTXI_MARK_BLOCK_MEMORY)
        return;
    PTXI_ERROR(v, ptxi_span_here(v, name), DIRECTIVE_CONFLICT,
               "a kernel that reads %s needs .minperctamemory", ptxi_phrase_name(name).text);
    PTXI_HELP(v, "add it after the kernel's parameters, with the bytes that each block needs");
}

static void check_named(ptxi_validator *v, const ptx_operand *operand, const ptx_operand *name,
                        const ptxi_expectation *expected) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    ptx_modifier space = ptxi_space_of(symbol);
    bool is_access = expected->spec->shape == PTXI_SHAPE_ADDRESS;
    if (symbol->kind == PTX_SYMBOL_FUNCTION) {
        check_function_address(v, name);
    } else if (symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER) {
        check_block_memory(v, name, symbol->special);
    } else if (space == PTX_PARAM && is_access) {
        check_parameter_access(v, name, expected);
    } else if (space == PTX_PARAM && operand == name && !ptxi_has_offset(name)) {
        check_parameter_address(v, name);
    }
    if (space == PTX_GLOBAL && !is_access && ptx_type_bits(expected->type) == 32 &&
        !ptxi_has_offset(name))
        ptxi_report_narrow_address(v, ptxi_span_here(v, name),
                                   "this takes a global address as 32 bits");
}

static bool is_narrow_base(const ptx_symbol *base, const ptxi_expectation *expected) {
    const uint32_t narrow = 1U << PTX_B32 | 1U << PTX_U32 | 1U << PTX_S32;
    return base->register_bit & narrow && expected->spec->attributes & PTXI_WIDE &&
           (!expected->space || expected->space == PTX_GLOBAL);
}

static void check_register_base(ptxi_validator *v, const ptx_operand *operand,
                                const ptx_symbol *base, const ptxi_expectation *expected) {
    if (PTXI_UNLIKELY(is_narrow_base(base, expected)))
        ptxi_report_narrow_address(v, ptxi_span_here(v, operand),
                                   "this address is in a 32-bit register");
    if (PTXI_UNLIKELY(expected->space == PTX_PARAM_FUNC) &&
        ptx_function_kind_of(v->report.function) == PTX_FUNCTION_ENTRY) {
        PTXI_ERROR(v, ptxi_span_here(v, operand), PARAMETER_ACCESS,
                   "in a kernel, a register cannot hold an address in .param::func");
        PTXI_HELP(v, "write .param or .param::entry");
    }
}

void ptxi_validate_references(ptxi_validator *v, const ptxi_signature *signature,
                              uint32_t operands) {
    const ptx_statement *instruction = v->report.statement;
    if (PTXI_UNLIKELY(instruction->mnemonic->bank))
        ptxi_validate_bank_number(v, ptxi_statement_span(instruction),
                                  instruction->mnemonic->bank - 1);
    for (; operands; operands &= operands - 1) {
        int i = __builtin_ctz(operands);
        const ptx_operand *operand = &ptxi_operands(instruction)[i];
        const ptx_operand *name = operand->kind == PTX_OPERAND_ELEMENT ? operand->items : operand;
        const ptx_symbol *symbol = ptxi_has_symbol(name) ? ptxi_symbol_of(name) : NULL;
        if (!symbol)
            continue;
        if (!symbol->register_bit)
            check_named(v, operand, name, &signature->operands[i]);
        else
            check_register_base(v, operand, symbol, &signature->operands[i]);
    }
}

void ptxi_check_address_conversion(ptxi_validator *v, const ptxi_signature *signature) {
    if (ptx_type_bits(signature->operands[0].type) == 32)
        ptxi_report_narrow_address(v, ptxi_span_here(v, NULL),
                                   "this converts a generic address as 32 bits");
    if (ptxi_mnemonic_has(v->report.statement->mnemonic->words, PTX_CONST))
        ptxi_remember_first(v, &v->rules->const_conversion, NULL);
}
