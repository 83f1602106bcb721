/* The public queries about instructions. */
#include "sema/form/form.h"
#include "sema/memory.h"

static bool is_instruction(const ptx_statement *statement) {
    return statement && statement->kind == PTX_STATEMENT_INSTRUCTION;
}

ptx_mnemonic ptx_instruction_mnemonic(const ptx_statement *instruction) {
    return is_instruction(instruction) ? instruction->mnemonic->words : (ptx_mnemonic){0};
}

ptx_opcode ptx_instruction_opcode(const ptx_statement *instruction) {
    return ptx_instruction_mnemonic(instruction).opcode;
}

ptx_modifier ptx_instruction_modifier(const ptx_statement *instruction,
                                      ptx_modifier_class modifier_class, size_t nth) {
    ptx_mnemonic words = ptx_instruction_mnemonic(instruction);
    for (size_t i = 0; i < words.modifier_count; i++)
        if (ptx_modifier_class_of(words.modifiers[i]) == modifier_class && nth-- == 0)
            return words.modifiers[i];
    return PTX_MODIFIER_NONE;
}

bool ptx_instruction_has(const ptx_statement *instruction, ptx_modifier modifier) {
    return ptxi_mnemonic_has(ptx_instruction_mnemonic(instruction), modifier);
}

const ptx_operand *ptx_instruction_guard(const ptx_statement *instruction) {
    return is_instruction(instruction) ? ptxi_guard(instruction) : NULL;
}

unsigned ptx_instruction_effects(const ptx_statement *instruction) {
    const ptxi_signature *signature =
        is_instruction(instruction) ? ptxi_form_of(instruction) : NULL;
    return signature ? signature->effects : 0;
}

unsigned ptx_instruction_access(const ptx_statement *instruction, size_t index) {
    const ptxi_signature *signature =
        is_instruction(instruction) ? ptxi_form_of(instruction) : NULL;
    return signature && index < signature->count ? signature->operands[index].spec->access : 0;
}

bool ptx_instruction_memory(const ptx_statement *instruction, size_t index,
                            ptx_memory_operand *memory) {
    const ptxi_signature *signature =
        is_instruction(instruction) ? ptxi_form_of(instruction) : NULL;
    if (!signature || index >= signature->count)
        return false;
    ptx_memory_operand found = ptxi_memory_of(instruction, signature, index);
    return found.kind && ptxi_fill_sized(memory, &found, sizeof found);
}
