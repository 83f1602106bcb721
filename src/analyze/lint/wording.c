/* Phrases that several rules put in their messages. */
#include "analyze/lint/linter.h"

#include "isa/isa.h"

ptxi_phrase ptxi_name_register(const ptx_flow *flow, uint32_t reg) {
    ptxi_symbol_item name = ptxi_register_name(flow, reg);
    if (!name.symbol)
        return ptxi_phrase_of("the carry flag");
    const char *text = ptxi_name_of(name.symbol);
    if (name.symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER &&
        ptxi_special_info_of(name.symbol->special)->is_vector)
        return ptxi_phrase_of("%s.%c", text, "xyzw"[name.index % 4]);
    if (name.symbol->kind == PTX_SYMBOL_VARIABLE && name.symbol->variable->is_range)
        return ptxi_phrase_of("%s%u", text, name.index);
    return ptxi_phrase_of("%s", text);
}

ptxi_phrase ptxi_name_cause(const ptx_flow *flow, uint32_t value) {
    const ptxi_value *cause = &flow->values.items[value];
    if (cause->instruction == PTXI_NONE)
        return ptxi_name_register(flow, cause->reg);
    return ptxi_phrase_of("the result of %s",
                          ptxi_text_of(ptxi_statement_at(flow, cause->instruction)));
}

ptxi_phrase ptxi_name_witness(const ptxi_witness *witness) {
    ptxi_phrase who = {""};
    if (!witness)
        return who;
    const uint32_t *thread = witness->thread;
    if (witness->is_by_thread && (thread[1] || thread[2]))
        who = ptxi_phrase_of("for thread (%u, %u, %u), ", thread[0], thread[1], thread[2]);
    else if (witness->is_by_thread)
        who = ptxi_phrase_of("for thread %u, ", thread[0]);
    if (witness->loop == PTXI_NONE)
        return who;
    return ptxi_phrase_of("%sin iteration %u of its loop, ", who.text, witness->iteration + 1);
}
