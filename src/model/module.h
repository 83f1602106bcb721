/* The layout of a module. Passes include this for the whole model. */
#ifndef PTXI_MODEL_MODULE_H
#define PTXI_MODEL_MODULE_H

#include "model/symbol.h"

struct ptx_module {
    ptxi_arena arena;   /* Holds the module too. Passes take their allocator from it. */
    ptxi_arena scratch; /* The working memory of its latest builder. */
    ptxi_list statements;
    ptxi_source source;
    ptxi_name *names;
    struct ptxi_mnemonic_entry *mnemonics;
    struct ptxi_file_entry *files_by_number;
    struct ptxi_file_entry *files_by_name;
    struct ptxi_workspace *workspace; /* What its builders hand on to each other, or NULL. */
    ptx_symbol *specials[PTXI_SPECIAL_LIMIT];
    uint64_t highest_file_number;
    uint32_t symbol_count;
    uint32_t mnemonic_count;
    uint32_t last_order; /* The greatest ptx_symbol.order. */
    bool has_syntax_errors;
    bool is_abandoned; /* Reading stopped early, and said why. The rest is not worth judging. */
    bool has_byte_order_mark;
    bool has_pragmas;    /* There is, or has been, a .pragma at module scope. */
    bool is_being_built; /* A builder has started and not finished. It has_syntax_errors too. */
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

/* The first statement after .version, .target and .address_size, or the end of the module. */
ptx_statement *ptxi_after_header(const ptx_module *module);

/* ---- files.c: the index of .file directives ---- */

/* Indexes a directive that has joined the module. False without memory. */
bool ptxi_add_file(ptx_module *module, const ptx_statement *file);

/* Forgets one that has been unlinked. */
void ptxi_remove_file(ptx_module *module, const ptx_statement *file);

/* The earliest .file with a number or a name, or NULL. */
const ptx_statement *ptxi_file_numbered(const ptx_module *module, uint64_t number);
const ptx_statement *ptxi_file_named(const ptx_module *module, const char *name);

static inline const char *ptxi_file_name(const ptx_statement *file) {
    return ptx_operand_string(ptx_statement_operand(file, 1));
}

#endif
