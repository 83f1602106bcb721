/* Queries about instructions. */
#include "model/statement.h"

static bool is_instruction(const ptx_statement *statement) {
    return statement && statement->kind == PTX_STATEMENT_INSTRUCTION;
}

/* Forms with one number of operands differ in where their lists and addresses stand. */
static bool has_shape(const ptx_statement *instruction, const ptxi_signature *signature) {
    for (size_t i = 0; i < signature->count; i++) {
        unsigned kind = ptxi_operands(instruction)[i].kind;
        unsigned shape = signature->operands[i].spec->shape;
        if ((kind == PTX_OPERAND_LIST) != (shape == PTXI_SHAPE_LIST) ||
            (kind == PTX_OPERAND_ADDRESS && shape == PTXI_SHAPE_VALUE))
            return false;
    }
    return true;
}

const ptxi_signature *ptxi_signature_of(const ptx_statement *instruction) {
    const ptxi_signature *signature = instruction->mnemonic->signatures;
    for (; signature; signature = signature->next)
        if (signature->count == instruction->operand_count &&
            (!signature->next || has_shape(instruction, signature)))
            return signature;
    return NULL;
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
        is_instruction(instruction) ? ptxi_signature_of(instruction) : NULL;
    return signature ? signature->effects : 0;
}

unsigned ptx_instruction_access(const ptx_statement *instruction, size_t index) {
    const ptxi_signature *signature =
        is_instruction(instruction) ? ptxi_signature_of(instruction) : NULL;
    return signature && index < signature->count ? signature->operands[index].spec->access : 0;
}
