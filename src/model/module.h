/* The layout of a module. Passes include this for the whole model. */
#ifndef PTXI_MODEL_MODULE_H
#define PTXI_MODEL_MODULE_H

#include "model/symbol.h"

struct ptx_module {
    ptxi_arena arena; /* Holds the module too. Passes take their allocator from it. */
    ptxi_list statements;
    ptxi_source source;
    ptxi_name *names;
    struct ptxi_mnemonic_entry *mnemonics;
    ptx_symbol *specials[PTXI_SPECIAL_LIMIT];
    uint32_t symbol_count;
    uint32_t mnemonic_count;
    bool has_syntax_errors;
    bool is_abandoned; /* Reading stopped early, and said why. The rest is not worth judging. */
    bool has_byte_order_mark;
    bool
        is_being_built; /* A builder has started, and not completed it. It has_syntax_errors too. */
};

/* An empty module, or NULL without memory. */
ptx_module *ptxi_module_new(const ptx_allocator *allocator);

/* The module's record of a mnemonic, added if it is new. The opcode and modifiers must be values
 * of their enums, at most PTXI_MAX_MODIFIERS of them. NULL without memory. */
const ptxi_mnemonic *ptxi_intern_mnemonic(ptx_module *module, ptx_mnemonic words);

/* Likewise for one whose .const is followed by a bank number. */
const ptxi_mnemonic *ptxi_intern_banked_mnemonic(ptx_module *module, ptx_mnemonic words,
                                                 uint16_t bank);

/* The first directive of a kind in a list, or NULL. */
const ptx_statement *ptxi_first_directive(const ptxi_list *list, ptx_directive directive);

#endif
