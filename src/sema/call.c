#include "sema/call.h"

ptxi_call ptxi_call_of(const ptx_statement *instruction) {
    const ptx_operand *next = ptxi_operands(instruction);
    const ptx_operand *end = next + instruction->operand_count;
    ptxi_call call = {0};
    if (end - next > 1 && next->kind == PTX_OPERAND_LIST)
        call.results = next++;
    if (next < end)
        call.callee = next++;
    if (next < end && next->kind == PTX_OPERAND_LIST)
        call.arguments = next++;
    if (next < end)
        call.targets = next++;
    call.has_excess = next != end;
    return call;
}

const ptx_function *ptxi_called_function(const ptx_statement *instruction) {
    const ptx_symbol *callee = ptx_operand_symbol(ptxi_call_of(instruction).callee);
    return ptx_symbol_function(ptx_symbol_definition(callee));
}
