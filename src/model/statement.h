/* The layout of statements, and the lists that hold them. */
#ifndef PTXI_MODEL_STATEMENT_H
#define PTXI_MODEL_STATEMENT_H

#include "isa/signature.h"
#include "model/operand.h"
#include "model/source.h"

#include <ptx/model.h>

/* A distinct opcode and modifier sequence. Each is resolved against the ISA once per module. */
typedef struct ptxi_mnemonic {
    ptx_mnemonic words;
    const ptxi_signature *signatures; /* The forms that it fits. NULL if it is illegal. */
    const char *text;                 /* "ld.global.f32", padded to whole words by the arena. */
    uint32_t length;
    uint32_t id;     /* Counts from 0 in each module. */
    uint32_t bank;   /* One more than N for ld.const[N], which ISA 2.2 removed. Otherwise 0. */
    bool has_floats; /* Among its types. */
} ptxi_mnemonic;

enum {
    PTXI_GUARDED = 1,      /* The guard is stored after the operands. */
    PTXI_BLANK_BEFORE = 2, /* A blank line stood before it. */
    PTXI_SAME_LINE = 4,    /* A comment that trails the statement before it. */
    PTXI_CONTINUED = 8,    /* A variable that followed a comma in the previous declaration. */
    /* Only within ptx_format: instructions, and labels after them, that were not read. It has no
     * mnemonic, and its one operand is their text. */
    PTXI_SKIMMED = 16
};

struct ptx_statement {
    ptx_statement *next;
    ptx_statement *previous;
    union {
        const ptxi_mnemonic *mnemonic; /* INSTRUCTION */
        ptx_symbol *symbol;            /* LABEL, VARIABLE, FUNCTION */
        const char *comment;           /* COMMENT */
        struct {                       /* DIRECTIVE */
            ptx_directive directive;
            uint32_t text_length; /* 0 unless it was read. Most directives have no terminator. */
        };
    };
    ptxi_place place; /* Of its first word. That of a guarded instruction is its opcode. */
    unsigned kind : 4;
    unsigned flags : 6;
    unsigned operand_count : 22;
};

enum {
    PTXI_MAX_OPERANDS = (1 << 22) - 1,
    PTXI_MAX_INSTRUCTION_OPERANDS = 32 /* Several times what any instruction takes. */
};

/* Operands follow their statement in memory. */
static inline ptx_operand *ptxi_operands(const ptx_statement *statement) {
    return (ptx_operand *)(statement + 1);
}

static inline ptx_operand *ptxi_guard(const ptx_statement *statement) {
    return statement->flags & PTXI_GUARDED ? ptxi_operands(statement) + statement->operand_count
                                           : NULL;
}

/* How many operands it stores, which includes its guard. */
static inline size_t ptxi_stored_count(const ptx_statement *statement) {
    return (size_t)statement->operand_count + (statement->flags & PTXI_GUARDED);
}

/* The value of an integer operand, or 0 if the statement or the operand is missing. */
static inline uint64_t ptxi_number_at(const ptx_statement *statement, size_t index) {
    return ptx_operand_bits(ptx_statement_operand(statement, index));
}

/* Where the operands of a .loc with inlined_at are. */
enum {
    PTXI_LOC_FUNCTION_NAME = 3,
    PTXI_LOC_INLINED_AT = 4
};

static inline bool ptxi_is_directive(const ptx_statement *statement, ptx_directive directive) {
    return statement->kind == PTX_STATEMENT_DIRECTIVE && statement->directive == directive;
}

/* A ring through a sentinel of kind NONE, so that a statement can be edited without its list. */
typedef struct ptxi_list {
    ptx_statement end;
} ptxi_list;

#define PTXI_EACH_STATEMENT(statement, list)                                                       \
    for (ptx_statement * (statement) = (list)->end.next; (statement)->kind;                        \
         (statement) = (statement)->next)

static inline void ptxi_list_init(ptxi_list *list) {
    list->end = (ptx_statement){.next = &list->end, .previous = &list->end};
}

static inline const ptx_statement *ptxi_list_first(const ptxi_list *list) {
    return list->end.next->kind ? list->end.next : NULL;
}

static inline void ptxi_insert_before(ptx_statement *position, ptx_statement *statement) {
    statement->next = position;
    statement->previous = position->previous;
    position->previous->next = statement;
    position->previous = statement;
}

static inline void ptxi_append(ptxi_list *list, ptx_statement *statement) {
    ptxi_insert_before(&list->end, statement);
}

static inline void ptxi_unlink(ptx_statement *statement) {
    statement->previous->next = statement->next;
    statement->next->previous = statement->previous;
}

/* Whether a statement that was in a list has been unlinked. It keeps its own links. */
static inline bool ptxi_is_removed(const ptx_statement *statement) {
    return statement->previous->next != statement;
}

/* Moves the whole of a list to before a position in another. */
static inline void ptxi_move_statements(ptxi_list *list, ptx_statement *position) {
    while (list->end.next->kind) {
        ptx_statement *first = list->end.next;
        ptxi_unlink(first);
        ptxi_insert_before(position, first);
    }
}

/* A statement in no list, whose payload and operands the caller fills. NULL without memory. */
static inline ptx_statement *ptxi_statement_new(ptxi_arena *arena, ptx_statement_kind kind,
                                                ptxi_place place, unsigned flags,
                                                size_t operand_count) {
    size_t stored = operand_count + (flags & PTXI_GUARDED);
    ptx_statement *statement =
        ptxi_arena_take(arena, sizeof *statement + stored * sizeof(ptx_operand));
    if (statement)
        *statement = (ptx_statement){
            .place = place, .kind = kind, .flags = flags, .operand_count = operand_count};
    return statement;
}

/* The text of a statement's first word, and of one of its operands, however nested. */
static inline ptxi_span ptxi_statement_span(const ptx_statement *statement) {
    return (ptxi_span){statement->place, 0};
}
ptxi_span ptxi_operand_span(const ptx_statement *statement, const ptx_operand *operand);

#endif
