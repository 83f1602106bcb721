/* The layout of names, symbols and functions. */
#ifndef PTXI_MODEL_SYMBOL_H
#define PTXI_MODEL_SYMBOL_H

#include "model/statement.h"
#include "support/table.h"

/* An identifier, stored once in its module, so that equal names are equal pointers. */
typedef struct ptxi_name {
    UT_hash_handle hh;
    ptx_symbol *global; /* Its first declaration at module scope. */
    /* Cached results of walking its declarations. An edit may leave them stale, so each use checks
     * that the symbol still has this name. */
    const ptx_symbol *definition;
    ptx_symbol *latest;
    ptx_symbol *debug; /* What debug directives mean by it: these have a scope of their own. */
    /* Its innermost bindings while names are being resolved, and otherwise 0: see sema/scope.c. */
    uint32_t bindings[4];
    uint32_t length;
    char text[]; /* At least eight bytes of it can be read, since the arena pads its blocks. */
} ptxi_name;

enum {
    PTXI_BROKEN = 1 /* Its declaration had a syntax error: report nothing more about it. */
};

struct ptx_symbol {
    /* 1 << type for a scalar .reg variable, else 0: most operand checks are one AND with this. */
    uint32_t register_bit;
    unsigned kind : 4;
    unsigned flags : 1;
    /* The place of its statement among the declarations at module scope, from 1. 0 in a function,
     * and until the builder that declared it has finished. */
    unsigned order : 27;
    ptxi_name *name;
    union {
        ptx_variable *variable;       /* VARIABLE */
        ptx_function *function;       /* FUNCTION, PROTOTYPE */
        ptx_special_register special; /* SPECIAL_REGISTER */
        const ptx_statement *section; /* LABEL: the .section that holds it, if one does. */
    };
    ptx_statement *statement;
    ptx_function *owner;
    /* The earlier declaration of this name in the same scope, if any, and the next one. Whether
     * that is legal is for the validator. Operands refer to the latest one before them. Where %r1
     * and %r<9> collide, the second has the first as `earlier`, and `later` is not set. */
    ptx_symbol *earlier;
    ptx_symbol *later;
    ptxi_place place; /* Of the name. */
    uint32_t id;
};

struct ptx_function {
    ptx_symbol *symbol;
    ptx_function_kind kind;
    ptx_linkage linkage;
    const uint64_t *unified;
    const ptx_statement *alias; /* In a first declaration: the module's .alias that defines it. */
    ptxi_list results;          /* The sentinel of each list has the function's symbol. */
    ptxi_list parameters;
    ptxi_list directives;
    ptxi_list body; /* Without its outer braces. */
    ptxi_place end; /* Of the closing brace or the semicolon. */
    bool has_body;
    bool is_damaged; /* Statements are missing from it, because of syntax errors. */
};

static inline const char *ptxi_name_of(const ptx_symbol *symbol) {
    return symbol->name->text;
}

static inline ptxi_span ptxi_symbol_span(const ptx_symbol *symbol) {
    return (ptxi_span){symbol->place, symbol->name->length};
}

static inline bool ptxi_is_range(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_VARIABLE && symbol->variable->is_range;
}

/* The state space of a variable, or 0 for any other symbol. */
static inline ptx_modifier ptxi_space_of(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_VARIABLE ? symbol->variable->space : PTX_MODIFIER_NONE;
}

static inline bool ptxi_is_kernel(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_FUNCTION && symbol->function->kind == PTX_FUNCTION_ENTRY;
}

/* Whether a symbol is one of the declarations that its name's `global` leads to. */
static inline bool ptxi_is_global(const ptx_symbol *symbol) {
    return !symbol->owner && !ptxi_is_range(symbol) &&
           (symbol->kind == PTX_SYMBOL_VARIABLE || symbol->kind == PTX_SYMBOL_FUNCTION);
}

/* Whether it is a function with a body, or a variable that is not .extern. */
bool ptxi_is_definition(const ptx_symbol *symbol);

/* The linkage of a function or a variable. */
ptx_linkage ptxi_linkage_of(const ptx_symbol *symbol);

/* The first variable at or after a statement of a parameter list, or NULL. */
static inline const ptx_symbol *ptxi_parameter_from(const ptx_statement *statement) {
    while (statement->kind && statement->kind != PTX_STATEMENT_VARIABLE)
        statement = statement->next;
    return statement->kind ? statement->symbol : NULL;
}

static inline const ptx_symbol *ptxi_first_parameter(const ptxi_list *list) {
    return ptxi_parameter_from(list->end.next);
}

static inline const ptx_symbol *ptxi_next_parameter(const ptx_symbol *parameter) {
    return ptxi_parameter_from(parameter->statement->next);
}

#define PTXI_EACH_PARAMETER(parameter, list)                                                       \
    for (const ptx_symbol *(parameter) = ptxi_first_parameter(list); (parameter);                  \
         (parameter) = ptxi_next_parameter(parameter))

size_t ptxi_count_parameters(const ptxi_list *list);

/* ".visible", or NULL for internal linkage. */
const char *ptxi_linkage_name(ptx_linkage linkage);

/* The name with this text, added if it is new. NULL without memory. */
ptxi_name *ptxi_intern(ptx_module *module, const char *text, size_t length);
ptxi_name *ptxi_find_name(const ptx_module *module, const char *text, size_t length);

/* Each of these makes a symbol that no statement declares yet, or returns NULL without memory. */
ptx_symbol *ptxi_symbol_new(ptx_module *module, ptx_symbol_kind kind, ptxi_name *name,
                            ptxi_place place);
/* Copies *variable, but not what it points to. */
ptx_symbol *ptxi_variable_new(ptx_module *module, ptxi_name *name, ptxi_place place,
                              const ptx_variable *variable);
ptx_symbol *ptxi_function_new(ptx_module *module, ptxi_name *name, ptxi_place place,
                              ptx_function_kind kind);

/* The module's one symbol for a special register. NULL without memory. */
ptx_symbol *ptxi_special_symbol(ptx_module *module, ptx_special_register special);

/* Records a module-scope declaration under its name, after any earlier ones. */
void ptxi_declare_global(ptx_symbol *symbol);
ptx_symbol *ptxi_latest_global(const ptxi_name *name);

/* Makes ptx_symbol_definition quick for each name, until that is declared again. */
void ptxi_remember_definitions(ptx_module *module);

#endif
