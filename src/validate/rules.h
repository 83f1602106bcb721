/* What the rules for headers, declarations, functions and calls share. validate.c walks the module
 * once and calls them; what needs the whole module is judged afterwards, from a graph of uses. */
#ifndef PTXI_VALIDATE_RULES_H
#define PTXI_VALIDATE_RULES_H

#include "support/phrase.h"
#include "validate/validator.h"

/* A place to come back to once the walk is over. */
typedef struct ptxi_site {
    const ptx_function *function;
    const ptx_statement *statement; /* NULL if there is no such place. */
    const ptx_operand *operand;     /* NULL for the statement itself. */
} ptxi_site;

/* What a function asks of the kernels that reach it. */
typedef struct ptxi_resources {
    ptxi_site cta_group[2]; /* A use of .cta_group::1, and one of .cta_group::2. */
    ptxi_site lowering;     /* The setmaxnreg.dec with the greatest count. */
    ptxi_site spilling;     /* The pragma that spills to shared memory. */
    uint64_t lowered_to;
    uint64_t raised_to;
} ptxi_resources;

typedef struct ptxi_edge {
    struct ptxi_node *user;
    struct ptxi_node *used;
    struct ptxi_edge *next_use;
    struct ptxi_edge *next_user;
} ptxi_edge;

/* A function, a prototype, a list of call targets or a variable that outlives a thread. All the
 * declarations of a name share one. */
typedef struct ptxi_node {
    const ptx_symbol *symbol; /* Its definition, or else the declaration that says most. */
    struct ptxi_node *next;   /* In the order of declaration. */
    ptxi_edge *uses;
    ptxi_edge *users;
    struct ptxi_node *next_found; /* In the search that `search` numbers. */
    uint32_t search;
    uint32_t unfinished_uses;
    struct ptxi_node *next_in_memory;
    uint64_t bytes;       /* Of a variable. */
    uint64_t fingerprint; /* Of a function: calls fit alike those that have the same. */
    uint32_t result_count;
    uint32_t parameter_count;
    ptxi_site first_call;
    ptxi_site first_address;
    const ptx_statement *alias;
    ptxi_resources *resources;
    /* As a table of call targets: its first function, and the first with another signature. */
    const struct ptxi_node *targets[2];
    bool holds_data;      /* Its initializer has something that is not a function. */
    bool is_referenced;   /* An instruction names it. */
    bool needs_resources; /* It, or something that it uses, has `resources` or is .shared. */
} ptxi_node;

/* What the walk has learnt of a symbol. */
enum {
    PTXI_MARK_DECLARED = 1, /* The walk has passed its declaration. */
    PTXI_MARK_INPUT = 2,
    PTXI_MARK_RESULT = 4,
    PTXI_MARK_REPORTED = 8,
    PTXI_MARK_BLOCK_MEMORY = 16 /* A kernel with .minperctamemory. */
};

typedef enum ptxi_header_stage {
    PTXI_BEFORE_VERSION,
    PTXI_BEFORE_TARGET,
    PTXI_AFTER_TARGET,
    PTXI_AFTER_HEADER,
    PTXI_HEADER_BROKEN /* Its order has been reported, or cannot be judged. */
} ptxi_header_stage;

/* Which operands of a signature may name memory or a function. */
typedef struct ptxi_reference_mask {
    const ptxi_signature *signature;
    uint32_t operands;
} ptxi_reference_mask;

typedef PTXI_ARRAY(ptxi_site) ptxi_sites;

typedef struct ptxi_module_rules {
    uint8_t *marks;                       /* By symbol id. */
    ptxi_node **nodes;                    /* By symbol id. */
    ptxi_reference_mask *reference_masks; /* By mnemonic id. */
    size_t hint_effort;                   /* Statements searched so far, for undeclared names. */

    ptxi_header_stage stage;
    ptx_isa_version declared_version; /* Set even while requirements are being found. */
    unsigned address_size;
    ptx_keyword texture_mode;
    ptxi_site debug_option;
    bool reported_narrow_address;

    ptxi_node *first_node;
    ptxi_node **last_link;
    ptxi_node *user;      /* The function or variable whose text is being walked. */
    ptxi_node any_target; /* Uses each function whose address is taken. */
    uint32_t search_count;

    uint64_t parameter_bytes; /* Of the kernel that is being walked. */
    ptxi_site abi_breaker;    /* The first declaration that rules out the calling convention. */
    ptxi_site indirect_call;
    ptxi_site const_pointer;    /* A kernel parameter that is .ptr.const. */
    ptxi_site const_conversion; /* A cvta.const. */

    bool has_section;
    bool has_dwarf_line;
    struct ptxi_number_set *files;
    struct ptxi_number_set *locations;
    ptxi_sites unindexed_locations;
    ptxi_sites inlined_locations;
} ptxi_module_rules;

/* ---- Reporting ---- */

#define PTXI_ERROR(v, span, code, ...)                                                             \
    ptxi_error(&(v)->report, (span), PTXI_CODE_##code, __VA_ARGS__)
#define PTXI_NOTE(v, ...) ptxi_note(&(v)->report, __VA_ARGS__)
#define PTXI_HELP(v, ...) ptxi_help(&(v)->report, __VA_ARGS__)

/* The place that the walk has reached. `operand` may be NULL. */
static inline ptxi_site ptxi_here(const ptxi_validator *v, const ptx_operand *operand) {
    return (ptxi_site){v->report.function, v->report.statement, operand};
}

static inline void ptxi_remember_first(const ptxi_validator *v, ptxi_site *site,
                                       const ptx_operand *operand) {
    if (!site->statement)
        *site = ptxi_here(v, operand);
}

/* The span of an operand, of a declaration's name, or of a statement's first word. */
ptxi_span ptxi_site_span(ptxi_site site);

static inline ptxi_span ptxi_span_here(const ptxi_validator *v, const ptx_operand *operand) {
    return ptxi_site_span(ptxi_here(v, operand));
}

/* Makes a site the current place, and returns its span. */
ptxi_span ptxi_return_to(ptxi_validator *v, ptxi_site site);
ptxi_site ptxi_declaration_site(const ptx_symbol *symbol);

/* ptxi_check_removed, for what is gone from a version on, whatever the target. */
bool ptxi_check_before(ptxi_validator *v, ptxi_span span, ptx_isa_version version,
                       const char *feature, const char *advice);

/* For what only today's toolchain refuses. */
static inline ptx_severity ptxi_toolchain_severity(const ptxi_validator *v) {
    return v->options.arch ? PTX_SEVERITY_ERROR : PTX_SEVERITY_WARNING;
}

ptxi_phrase ptxi_phrase_name(const ptx_operand *operand);   /* %r7 */
ptxi_phrase ptxi_phrase_type(const ptx_variable *variable); /* .v2.b32[4] */
ptxi_phrase ptxi_phrase_kind(const ptx_symbol *symbol);     /* a .shared variable */

static inline const char *ptxi_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

/* ---- Facts about declarations ---- */

enum {
    PTXI_WIDEST_VECTOR = 128 /* Bits. */
};

static inline bool ptxi_is_opaque(ptx_modifier type) {
    return type == PTX_TEXREF || type == PTX_SAMPLERREF || type == PTX_SURFREF;
}

/* ptxas takes [0] for []. */
static inline bool ptxi_is_unsized(const ptx_variable *variable) {
    return variable->rank && (variable->dimensions[0] == PTX_UNSIZED || !variable->dimensions[0]);
}

static inline bool ptxi_is_kernel(const ptx_symbol *symbol) {
    return symbol->kind == PTX_SYMBOL_FUNCTION && symbol->function->kind == PTX_FUNCTION_ENTRY;
}

/* The symbol that an operand names, or NULL if it is not a name. */
static inline const ptx_symbol *ptxi_named(const ptx_operand *operand) {
    return operand->kind == PTX_OPERAND_NAME ? ptxi_symbol_of(operand) : NULL;
}

static inline bool ptxi_is_offset(const ptx_operand *operand) {
    return operand->flags & PTXI_FLAG_DETAIL && operand->detail->has_offset;
}

static inline uint64_t ptxi_number_at(const ptx_statement *directive, size_t index) {
    return ptx_operand_bits(ptx_statement_operand(directive, index));
}

/* The first variable at or after a statement of a parameter list, or NULL. */
static inline const ptx_symbol *ptxi_parameter_from(const ptx_statement *statement) {
    while (statement->kind && statement->kind != PTX_STATEMENT_VARIABLE)
        statement = statement->next;
    return statement->kind ? statement->symbol : NULL;
}

static inline const ptx_symbol *ptxi_next_parameter(const ptx_symbol *parameter) {
    return ptxi_parameter_from(parameter->statement->next);
}

#define PTXI_EACH_PARAMETER(parameter, list)                                                       \
    for (const ptx_symbol *(parameter) = ptxi_parameter_from((list)->end.next); (parameter);       \
         (parameter) = ptxi_next_parameter(parameter))

/* What kind of value a type holds. Vectors and packed types count as plain bits. */
typedef enum ptxi_family {
    PTXI_FAMILY_BITS,
    PTXI_FAMILY_INTEGER,
    PTXI_FAMILY_FLOAT,
    PTXI_FAMILY_OTHER
} ptxi_family;

/* ---- variables.c ---- */

ptxi_family ptxi_family_of(ptx_modifier type);

/* A declared alignment below that of the type has no effect. */
uint32_t ptxi_effective_alignment(const ptx_variable *variable);

/* The bytes that a variable takes in its space: none for a texture, a sampler or a surface. */
uint64_t ptxi_storage_bytes(const ptx_variable *variable);

/* Where `bytes` end if they are placed after `end` others. It saturates. */
uint64_t ptxi_place_after(uint64_t end, uint32_t alignment, uint64_t bytes);

/* A variable at module scope or in a body. */
void ptxi_validate_variable(ptxi_validator *v, const ptx_symbol *symbol);

/* The parts of that which hold for the parameters of a definition too. */
void ptxi_validate_type(ptxi_validator *v, const ptx_symbol *symbol);
void ptxi_validate_alignment(ptxi_validator *v, ptxi_span span, uint32_t alignment);
void ptxi_validate_bank_number(ptxi_validator *v, ptxi_span span, uint32_t bank);
void ptxi_validate_linkage(ptxi_validator *v, ptxi_span span, ptx_linkage linkage);
void ptxi_validate_unified(ptxi_validator *v, ptxi_span span);

/* ---- header.c ---- */

/* Each statement at module scope in turn, and then the end of the list. */
void ptxi_validate_header_order(ptxi_validator *v);
void ptxi_validate_version(ptxi_validator *v);
void ptxi_validate_target(ptxi_validator *v);
void ptxi_validate_address_size(ptxi_validator *v);
void ptxi_finish_header(ptxi_validator *v);

/* Reports, once in a module, something that makes its addresses 32 bits wide. */
void ptxi_report_narrow_address(ptxi_validator *v, ptxi_span span, const char *cause);

/* ---- redeclarations.c ---- */

/* Records that the walk has reached a declaration, and compares it with earlier ones. */
void ptxi_validate_name(ptxi_validator *v, const ptx_symbol *symbol);
void ptxi_validate_alias(ptxi_validator *v);

/* The first way in which two functions' signatures differ. `what` is NULL if there is none. */
typedef struct ptxi_difference {
    const char *what;
    const ptx_symbol *first; /* The parameters that differ, or else the functions. */
    const ptx_symbol *second;
} ptxi_difference;
ptxi_difference ptxi_compare_signatures(const ptx_function *first, const ptx_function *second);

/* ---- The other rules, each for report.statement or for the symbol that it declares ---- */

void ptxi_validate_initializer(ptxi_validator *v, const ptx_symbol *symbol);
void ptxi_validate_parameters(ptxi_validator *v, const ptx_function *function);
void ptxi_add_kernel_parameter(ptxi_validator *v, const ptx_symbol *parameter);
void ptxi_validate_parameter_size(ptxi_validator *v, const ptx_function *kernel);
void ptxi_validate_function_directives(ptxi_validator *v, const ptx_function *function);
void ptxi_validate_pragma(ptxi_validator *v, bool is_in_body);
void ptxi_validate_branch_targets(ptxi_validator *v);
void ptxi_validate_call_targets(ptxi_validator *v);
void ptxi_validate_debug_directive(ptxi_validator *v);
void ptxi_validate_section_label(ptxi_validator *v, const ptx_symbol *label);

/* The operands of an instruction that name memory or functions: a bit of `operands` for each. */
uint32_t ptxi_reference_operands(const ptxi_signature *signature);
void ptxi_validate_references(ptxi_validator *v, const ptxi_signature *signature,
                              uint32_t operands);

/* Adds a function to a table that an indirect call may name. */
void ptxi_add_call_target(ptxi_validator *v, ptxi_node *table, const ptx_symbol *function);

/* ---- Once the walk is over ---- */

void ptxi_finish_debug(ptxi_validator *v);
void ptxi_finish_linking(ptxi_validator *v);
void ptxi_finish_abi(ptxi_validator *v);
void ptxi_finish_memory_limits(ptxi_validator *v);
void ptxi_finish_kernels(ptxi_validator *v);

/* Whether each function is compiled on its own, whether or not a kernel reaches it. */
static inline bool ptxi_is_compiled_apart(const ptxi_validator *v) {
    return v->options.relocatable || v->rules->debug_option.statement;
}

/* ---- graph.c ---- */

/* NULL for a symbol that has no node, as after a failed allocation. */
static inline ptxi_node *ptxi_node_of(const ptxi_validator *v, const ptx_symbol *symbol) {
    return v->rules->nodes[symbol->id];
}

/* Gives a symbol a node of its own. NULL without memory. */
ptxi_node *ptxi_add_node(ptxi_validator *v, const ptx_symbol *symbol);

/* Either node may be NULL. */
void ptxi_add_use(ptxi_validator *v, ptxi_node *user, ptxi_node *used);

/* Records that report.statement takes the address of a function. */
void ptxi_add_function_address(ptxi_validator *v, const ptx_operand *operand);

/* Those of the function that is being walked. NULL without memory. */
ptxi_resources *ptxi_resources_here(ptxi_validator *v);

/* A set of nodes that is also a queue: follow next_found from `first` while adding. Starting a
 * search ends the one before. */
typedef struct ptxi_search {
    ptxi_node *first;
    ptxi_node *last;
    uint32_t number;
} ptxi_search;

ptxi_search ptxi_start_search(ptxi_validator *v);
void ptxi_search_add(ptxi_search *search, ptxi_node *node);

static inline bool ptxi_search_has(const ptxi_search *search, const ptxi_node *node) {
    return node->search == search->number;
}

#define PTXI_EACH_NODE(node, v)                                                                    \
    for (ptxi_node * (node) = (v)->rules->first_node; (node); (node) = (node)->next)
#define PTXI_EACH_FOUND(node, search)                                                              \
    for (ptxi_node * (node) = (search)->first; (node); (node) = (node)->next_found)

/* ---- memory_limits.c ---- */

/* `reached` is a kernel, and then all that it uses. */
void ptxi_validate_shared_size(ptxi_validator *v, const ptxi_search *reached);

#endif
