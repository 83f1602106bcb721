/* What is true of each directive: its name, where it stands, what it takes and what it needs. */
#ifndef PTXI_SEMA_DIRECTIVES_H
#define PTXI_SEMA_DIRECTIVES_H

#include "model/symbol.h"

/* Where a statement stands. */
typedef enum ptxi_context {
    PTXI_IN_MODULE = 1 << 0,
    PTXI_IN_BODY = 1 << 1,
    PTXI_IN_SECTION = 1 << 2,
    PTXI_ON_ENTRY = 1 << 3, /* These three: after a function's parameters, and before any body. */
    PTXI_ON_FUNC = 1 << 4,
    PTXI_ON_PROTOTYPE = 1 << 5,
    PTXI_ON_CALLEE = PTXI_ON_FUNC | PTXI_ON_PROTOTYPE,
    PTXI_ON_FUNCTION = PTXI_ON_ENTRY | PTXI_ON_CALLEE
} ptxi_context;

/* What one operand of a directive may be. */
typedef enum ptxi_term {
    PTXI_TERM_NONE,
    PTXI_TERM_INTEGER,
    PTXI_TERM_U64,
    PTXI_TERM_U32,
    PTXI_TERM_VERSION_PART,
    PTXI_TERM_STRING,
    PTXI_TERM_SOURCE_TEXT,
    PTXI_TERM_STRING_OR_U32,
    PTXI_TERM_NAME,
    PTXI_TERM_ADDRESS, /* A name, perhaps with an offset. */
    PTXI_TERM_DIFFERENCE,
    PTXI_TERM_SECTION,
    PTXI_TERM_TARGET /* A target, or a keyword that may follow one. */
} ptxi_term;

enum {
    PTXI_MOST_TERMS = 7,
    PTXI_MOST_SYNTAXES = 3,
    PTXI_DIRECTIVE_LIMIT = PTX_DIRECTIVE_METADATA_SECTION + 1
};

/* One list of operands that a directive takes. */
typedef struct ptxi_syntax {
    uint8_t terms[PTXI_MOST_TERMS];
    uint8_t count;
    uint8_t optional; /* How many of the last terms may be left out. */
    uint8_t repeated; /* How many of the last terms may be written again, as a group. */
} ptxi_syntax;

typedef struct ptxi_directive_info {
    const char *name;
    unsigned contexts;
    const char *usage;                        /* What it takes, in words. */
    ptxi_syntax syntaxes[PTXI_MOST_SYNTAXES]; /* Alternatives. Only the first may be empty. */
    ptx_isa_version version;                  /* The first that has it, or 0. */
    uint8_t sm;                               /* The number of the first target that has it. */
    uint8_t greatest;                         /* The limit on its values, or 0 for none. */
    bool is_positive;                         /* No value may be 0. */
    bool is_unique;                           /* A function has at most one. */
    bool has_semicolon;
} ptxi_directive_info;

/* For a value that is no directive, every member is 0. */
const ptxi_directive_info *ptxi_directive_info_of(ptx_directive directive);

/* The directive with that spelling, dot included, or 0. */
ptx_directive ptxi_find_directive(const char *text, size_t length);

/* The context of the directives that follow a function's parameters. */
static inline ptxi_context ptxi_context_on(const ptx_function *function) {
    return (ptxi_context)(PTXI_ON_ENTRY << (function->kind - PTX_FUNCTION_ENTRY));
}

/* Whether it stands only after a function's parameters, as .maxntid does. */
static inline bool ptxi_is_function_directive(ptx_directive directive) {
    unsigned contexts = ptxi_directive_info_of(directive)->contexts;
    return contexts && !(contexts & ~(unsigned)PTXI_ON_FUNCTION);
}

/* Whether it is .branchtargets or .calltargets, whose first operand is its own label. */
static inline bool ptxi_is_target_list(ptx_directive directive) {
    return directive == PTX_DIRECTIVE_BRANCHTARGETS || directive == PTX_DIRECTIVE_CALLTARGETS;
}

#endif
