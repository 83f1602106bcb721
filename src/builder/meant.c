/* The caller's types, where PTX must declare others: a .bf16 lives in a .b16, and a func's narrow
 * integer travels as a word. */
#include "builder/value.h"

typedef struct ptxi_meant_type {
    UT_hash_handle hh;
    const ptx_symbol *symbol;
    ptx_modifier type;
} meant_type;

void ptxi_mean_type(ptx_builder *b, const ptx_symbol *symbol, ptx_modifier type) {
    if (!symbol || ptxi_meant_type(b, symbol) == type)
        return;
    ptxi_arena *table_arena = &b->module->arena;
    meant_type *entry =
        ptxi_arena_copy(table_arena, &(meant_type){.symbol = symbol, .type = type}, sizeof *entry);
    if (entry)
        HASH_ADD_PTR(b->workspace->meant_types, symbol, entry);
    (void)ptxi_allocated(b, entry && PTXI_WAS_ADDED(entry));
}

ptx_modifier ptxi_meant_type(const ptx_builder *b, const ptx_symbol *symbol) {
    const meant_type *entry = NULL;
    if (!ptx_symbol_variable(symbol))
        return PTX_MODIFIER_NONE;
    HASH_FIND_PTR(b->workspace->meant_types, &symbol, entry);
    return entry ? entry->type : symbol->variable->type;
}

ptx_modifier ptxi_type_of(const ptx_builder *b, ptx_value value) {
    ptx_modifier meant = ptxi_meant_type(b, ptx_value_symbol(b, value));
    return meant ? meant : ptx_value_type(b, value);
}
