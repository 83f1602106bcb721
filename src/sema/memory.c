#include "sema/memory.h"

#include "sema/form/form.h"

enum {
    MBARRIER_BYTES = 8
};

uint32_t ptxi_data_bytes(ptx_mnemonic words) {
    uint32_t bits = 0;
    uint32_t length = 1;
    for (size_t i = 0; i < words.modifier_count; i++) {
        const ptxi_modifier_info *info = &ptxi_modifiers[words.modifiers[i]];
        bits = bits ? bits : info->bits;
        length = info->modifier_class == PTX_CLASS_VECTOR ? info->count : length;
    }
    return bits / 8 * length;
}

static uint64_t bytes_of(const ptxi_memory_spec *spec, const ptxi_binding *binding,
                         const ptx_operand *size) {
    if (spec->size_operand)
        return ptx_operand_bits(size);
    if (spec->bytes)
        return (uint64_t)ptxi_evaluate(spec->bytes, binding);
    if (spec->kind == PTX_MEMORY_MBARRIER)
        return MBARRIER_BYTES;
    bool moves_its_type = spec->kind == PTX_MEMORY_DATA || spec->kind == PTX_MEMORY_IMAGE;
    return moves_its_type ? ptxi_data_bytes(binding->words) : 0;
}

ptx_memory_operand ptxi_memory_of(const ptx_statement *instruction, const ptxi_signature *signature,
                                  size_t index) {
    const ptxi_expectation *expected = &signature->operands[index];
    const ptxi_memory_spec *spec = &expected->spec->memory;
    ptx_memory_operand memory = {.size = sizeof memory, .kind = (ptx_memory_kind)spec->kind};
    if (!spec->kind)
        return memory;
    ptxi_instance instance = {instruction, signature};
    ptxi_binding binding = ptxi_binding_of(&instance);
    memory.space = spec->kind == PTX_MEMORY_TENSOR ? PTX_GLOBAL : (ptx_modifier)expected->space;
    memory.access = expected->spec->access & (PTX_ACCESS_LOAD | PTX_ACCESS_STORE);
    if (spec->size_operand)
        memory.size_operand = ptxi_numbered_operand(&instance, spec->size_operand - 1U);
    if (memory.access || spec->size_operand)
        memory.bytes = bytes_of(spec, &binding, memory.size_operand);
    memory.alignment =
        (uint32_t)(spec->alignment ? (uint64_t)ptxi_evaluate(spec->alignment, &binding)
                                   : memory.bytes);
    memory.is_masked = ptxi_holds(spec->masked, &binding);
    return memory;
}
