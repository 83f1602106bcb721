/* What the rules for headers, declarations, functions and calls share. validate.c walks the module
 * once and calls them; what needs the whole module is judged afterwards, from the reference graph.
 */
#ifndef PTXI_VALIDATE_RULES_H
#define PTXI_VALIDATE_RULES_H

#include "sema/layout.h"
#include "sema/types.h"
#include "support/phrase.h"
#include "validate/validator.h"

/* What a function asks of the kernels that reach it. */
typedef struct ptxi_resources {
    ptxi_site cta_group[2]; /* A use of .cta_group::1, and one of .cta_group::2. */
    ptxi_site lowering;     /* The setmaxnreg.dec with the greatest count. */
    ptxi_site hungriest;    /* The instruction that needs the most registers. */
    ptxi_site spilling;     /* The pragma that spills to shared memory. */
    uint64_t lowered_to;
    uint64_t raised_to;
    uint64_t registers_needed;
} ptxi_resources;

/* What the validator keeps in the `data` of a node of the reference graph. */
typedef struct ptxi_node_notes {
    ptxi_resources *resources;
    uint64_t fingerprint; /* Of a function: any call fits all or none of those that share one. */
    /* As a table of call targets: its first function, and the first with another signature. */
    ptxi_node *targets[2];
    bool holds_data; /* Its initializer has something that is not a function. */
} ptxi_node_notes;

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
    ptxi_graph graph;
    ptxi_symbol_map marks;
    ptxi_reference_mask *reference_masks; /* By mnemonic id. */
    size_t hint_count;                    /* Undeclared names that have been searched for, */
    size_t hint_effort;                   /* and the statements that those searches looked at. */

    ptxi_header_stage stage;
    ptx_isa_version declared_version; /* Set even while requirements are being found. */
    unsigned address_size;
    ptx_keyword texture_mode;
    ptxi_site debug_option;
    bool reported_narrow_address;

    bool has_target_in_body;
    ptxi_site abi_breaker; /* The first declaration that rules out the calling convention. */
    ptxi_site indirect_call;
    ptxi_site const_pointer;    /* A kernel parameter that is .ptr.const. */
    ptxi_site const_conversion; /* A cvta.const. */

    bool has_section;
    bool has_dwarf_line;
    const ptx_statement *metadata; /* The .metadata_section, or a trace.mark that implied one. */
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

/* The PTXI_MARK_* bits of a symbol. */
static inline unsigned ptxi_marks_of(const ptxi_validator *v, const ptx_symbol *symbol) {
    const uint8_t *marks = ptxi_symbol_map_find(&v->rules->marks, symbol);
    return marks ? *marks : 0;
}

void ptxi_mark(ptxi_validator *v, const ptx_symbol *symbol, unsigned marks);

/* The notes on a node, made if need be. NULL for NULL, and without memory. */
ptxi_node_notes *ptxi_notes_on(ptxi_validator *v, ptxi_node *node);

/* Those of the function that is being walked. NULL without memory. */
ptxi_resources *ptxi_resources_here(ptxi_validator *v);

/* ---- variables.c ---- */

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

/* Records that the walk has reached a declaration, and compares it with earlier ones. It must come
 * before the graph has the declaration. */
void ptxi_validate_name(ptxi_validator *v, const ptx_symbol *symbol);
void ptxi_validate_alias(ptxi_validator *v);
void ptxi_validate_metadata(ptxi_validator *v);

/* The first way in which two functions' signatures differ. `what` is NULL if there is none. */
typedef struct ptxi_difference {
    const char *what;
    const ptx_symbol *first; /* The parameters that differ, or else the functions. */
    const ptx_symbol *second;
} ptxi_difference;
ptxi_difference ptxi_compare_signatures(const ptx_function *first, const ptx_function *second);

/* Likewise for the results and parameters alone, by a rule that says in what two differ, or NULL.
 */
typedef const char *ptxi_parameter_rule(const ptx_variable *a, const ptx_variable *b);
ptxi_difference ptxi_compare_headings(const ptx_function *first, const ptx_function *second,
                                      ptxi_parameter_rule *rule);

/* ---- The other rules, each for report.statement or for the symbol that it declares ---- */

void ptxi_validate_initializer(ptxi_validator *v, const ptx_symbol *symbol);
void ptxi_validate_parameters(ptxi_validator *v, const ptx_function *function);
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

void ptxi_finish_aliases(ptxi_validator *v);
void ptxi_finish_debug(ptxi_validator *v);
void ptxi_finish_linking(ptxi_validator *v);
void ptxi_finish_abi(ptxi_validator *v);
void ptxi_finish_memory_limits(ptxi_validator *v);
void ptxi_finish_kernels(ptxi_validator *v);

/* Whether each function is compiled on its own, whether or not a kernel reaches it. */
static inline bool ptxi_is_compiled_apart(const ptxi_validator *v) {
    return v->options.relocatable || v->rules->debug_option.statement;
}

/* ---- memory_limits.c, registers.c: for a kernel, given all that it reaches ---- */

void ptxi_validate_shared_size(ptxi_validator *v, const ptx_symbol *kernel,
                               const ptxi_footprints *footprints, uint64_t bytes);
void ptxi_validate_registers(ptxi_validator *v, const ptx_symbol *kernel,
                             const ptxi_resources *resources);

#endif
