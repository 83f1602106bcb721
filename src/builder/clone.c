/* Operands and symbols from a walk, for use in new statements. */
#include "sema/clone.h"
#include "builder/value.h"

bool ptxi_is_own_symbol(ptx_builder *b, const ptx_symbol *symbol) {
    return ptxi_require(b, symbol, ARGUMENT, "the symbol is NULL") &&
           ptxi_require(b,
                        ptxi_find_name(b->module, symbol->name->text, symbol->name->length) ==
                            symbol->name,
                        VALUE, "%s belongs to another module", ptxi_name_of(symbol));
}

ptx_value ptx_symbol_value(ptx_builder *b, const ptx_symbol *symbol) {
    if (!symbol || !ptxi_is_own_symbol(b, symbol))
        return PTXI_NO_VALUE;
    return ptxi_name_value(b, (ptx_symbol *)symbol, 0);
}

static ptx_symbol *keep_if_own(void *builder, ptx_symbol *symbol) {
    return ptxi_is_own_symbol(builder, symbol) ? symbol : NULL;
}

static unsigned depth_of(const ptx_operand *operand) {
    unsigned deepest = 0;
    for (size_t i = 0; ptxi_has_items(operand) && i < operand->count; i++) {
        unsigned depth = depth_of(&operand->items[i]);
        deepest = depth > deepest ? depth : deepest;
    }
    return deepest + ptxi_has_items(operand);
}

ptx_value ptx_operand_value(ptx_builder *b, const ptx_operand *operand) {
    if (!operand || !ptxi_is_live(b))
        return PTXI_NO_VALUE;
    ptxi_cloner cloner = {.module = b->module, .map = keep_if_own, .context = b};
    ptx_operand copy = ptxi_clone_operand(&cloner, operand);
    return ptxi_allocated(b, !cloner.failed) ? ptxi_value_of(b, copy, depth_of(&copy))
                                             : PTXI_NO_VALUE;
}
