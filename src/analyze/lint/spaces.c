/* address-space: an address of one kind where another is expected. */
#include "analyze/lint/linter.h"

#include "isa/isa.h"

/* The window of a kernel's parameters lies inside that of global memory. */
static bool is_within_global(const ptxi_number *address) {
    return address->space == PTX_PARAM && address->flags & PTXI_NUMBER_GENERIC;
}

/* `expected` is a state space, or 0 for a generic address. A global address is its own generic
 * one on every GPU, and compilers rely on that. */
static bool is_mismatch(const ptxi_number *address, ptx_modifier expected) {
    if (!address->space || (address->space == PTX_GLOBAL && (!expected || expected == PTX_GLOBAL)))
        return false;
    if (is_within_global(address) && expected == PTX_GLOBAL)
        return false;
    return address->flags & PTXI_NUMBER_GENERIC ? expected != 0 : expected != address->space;
}

static void report_mismatch(ptxi_linter *l, const ptxi_access *access) {
    const ptxi_number *address = &access->address;
    const char *own = ptx_modifier_name(address->space);
    const char *expected = ptx_modifier_name(access->space);
    bool is_generic = address->flags & PTXI_NUMBER_GENERIC;
    ptxi_finding(l, PTXI_CODE_ADDRESS_SPACE, ptxi_access_span(l->flow, access),
                 "%s expects a %s%s address, but this is %s.%s %s", ptxi_text_of(access->statement),
                 expected ? "." : "generic", expected ? expected : "",
                 is_generic ? "the generic address of " : "a ", own,
                 is_generic ? "memory" : "address");
    if (address->origin != access->instruction)
        ptxi_note(&l->report, ptxi_instruction_span(l->flow, address->origin),
                  "the address is %s here", is_generic ? "made generic" : "taken");
    ptxi_note_callee(l, access);
}

bool ptxi_lint_access_space(ptxi_linter *l, const ptxi_access *access) {
    const ptxi_number *address = &access->address;
    if (!is_mismatch(address, access->space))
        return false;
    if (!ptxi_wants(l, PTXI_CODE_ADDRESS_SPACE, ptxi_statement_at(l->flow, access->instruction)))
        return true;
    report_mismatch(l, access);
    const char *own = ptx_modifier_name(address->space);
    if (!access->space)
        ptxi_help(&l->report, "add .%s to the instruction, or convert the address with cvta.%s",
                  own, own);
    else if (access->space == address->space)
        ptxi_help(&l->report, "use the address from before the cvta, or convert it with cvta.to.%s",
                  own);
    else
        ptxi_help(&l->report, "the data is in .%s memory, so access it there", own);
    return true;
}

static void check_conversion(ptxi_linter *l, uint32_t instruction, bool to_generic) {
    const ptx_flow *flow = l->flow;
    const ptx_statement *statement = ptxi_statement_at(flow, instruction);
    ptx_modifier space = ptxi_base_space(ptx_instruction_modifier(statement, PTX_CLASS_SPACE, 0));
    ptxi_access source = {.operand = &ptxi_operands(statement)[1],
                          .statement = statement,
                          .instruction = instruction,
                          .space = (uint16_t)(to_generic ? space : 0)};
    source.address = ptxi_operand_number(flow, flow->numbers, instruction, source.operand);
    /* Taking the address of a func's parameter puts it on the stack. */
    const ptx_symbol *variable = ptxi_variable_of(&source.address);
    if (space == PTX_PARAM && variable && !source.address.space &&
        ptxi_space_of(variable) == PTX_PARAM)
        source.address.space = PTX_LOCAL;
    if (!is_mismatch(&source.address, source.space)) {
        if (!source.address.space || source.address.space == space ||
            (space == PTX_GLOBAL && is_within_global(&source.address)))
            return;
        source.space = (uint16_t)space;
    }
    if (!ptxi_wants(l, PTXI_CODE_ADDRESS_SPACE, statement))
        return;
    report_mismatch(l, &source);
    const char *own = ptx_modifier_name(source.address.space);
    ptxi_help(&l->report, "cvta.%s makes a .%s address generic, once; cvta.to.%s is the reverse",
              own, own, own);
}

void ptxi_lint_conversions(ptxi_linter *l) {
    const ptx_flow *flow = l->flow;
    for (uint32_t instruction = 0; instruction < flow->instruction_count; instruction++) {
        ptx_opcode opcode = ptxi_statement_at(flow, instruction)->mnemonic->words.opcode;
        if ((opcode == PTX_OP_CVTA || opcode == PTX_OP_CVTA_TO) &&
            ptxi_is_reachable(flow, flow->instructions[instruction].block))
            check_conversion(l, instruction, opcode == PTX_OP_CVTA);
    }
}
