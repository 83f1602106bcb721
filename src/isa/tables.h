/* The tables generated from the ISA description. They refer to each other by index, so they need
 * no relocation. The generator writes members in the order given here. */
#ifndef PTXI_ISA_TABLES_H
#define PTXI_ISA_TABLES_H

#include "isa/isa.h"

#include <ptx/operand.h>

_Static_assert(PTXI_TARGET_LIMIT <= 64, "a set of targets is one word");
_Static_assert(PTXI_MAX_SLOTS <= 32 && PTXI_MAX_FORM_OPERANDS <= 32, "so are slots and operands");
_Static_assert(PTX_SURFREF < 29, "and so are holders");

/* Loops `row` over some rows of a table. */
#define PTXI_EACH_ROW(type, row, table, rows)                                                      \
    for (const type *(row) = (table) + (rows).first, *row##_end = (row) + (rows).count;            \
         (row) < row##_end; (row)++)

/* Likewise for operands. Forms share so many that their rows are of ptxi_words, and index them. */
#define PTXI_EACH_SPEC(spec, rows)                                                                 \
    for (size_t spec##_at = (rows).first, spec##_once = 1; spec##_once; spec##_once = 0)           \
        for (const ptxi_operand_spec *(spec);                                                      \
             spec##_at < (size_t)(rows).first + (rows).count &&                                    \
             ((spec) = &ptxi_operand_specs[ptxi_words[spec##_at]], true);                          \
             spec##_at++)

typedef struct ptxi_spelling {
    uint16_t text;
    uint16_t length;
} ptxi_spelling;

/* The spellings of one enum, and a hash table from them to its values. */
typedef struct ptxi_vocabulary {
    const uint16_t *buckets;
    const ptxi_spelling *spellings;
    uint16_t bucket_mask;
    uint16_t limit;
} ptxi_vocabulary;

typedef struct ptxi_modifier_info {
    uint32_t holders;
    uint32_t wider_holders;
    uint32_t undocumented_holders;
    uint16_t bits;
    uint16_t doubled;
    uint16_t count;
    uint16_t shape[3];
    uint8_t modifier_class;
    bool is_ordered;
    bool is_repeatable;
    bool is_ignorable;
    uint8_t type_kind;
    bool is_signed;
    uint8_t lanes;
} ptxi_modifier_info;

typedef struct ptxi_target_info {
    uint16_t version;
    uint16_t number;
    uint16_t family;
    uint16_t gpu; /* The number that -arch knows it by. */
    char suffix;
} ptxi_target_info;

typedef struct __attribute__((packed, aligned(4))) ptxi_slot {
    uint64_t filter; /* Bit (modifier % 64) for each member. */
    ptxi_rows members;
} ptxi_slot;

typedef struct ptxi_value_span {
    int64_t low;
    int64_t high;
    int64_t step;
} ptxi_value_span;

typedef struct ptxi_selector_pattern {
    ptx_selector selector;
    uint16_t free_digits; /* 0xF for each digit that may be anything below the limit. */
    uint8_t limit;
} ptxi_selector_pattern;

typedef enum ptxi_rule_kind {
    PTXI_RULE_NEEDS,
    PTXI_RULE_REMOVED,
    PTXI_RULE_REQUIRE,
    PTXI_RULE_UNDOCUMENTED,
    PTXI_RULE_EFFECT
} ptxi_rule_kind;

typedef struct ptxi_rule {
    uint32_t effects;
    ptxi_rows gates;
    ptxi_expression condition;
    uint16_t message;
    uint8_t kind;
    bool looks_at_operands;
} ptxi_rule;

typedef struct ptxi_form {
    uint64_t filter;         /* That of all its slots. */
    uint32_t required_slots; /* A bit for each. */
    ptxi_rows slots;
    ptxi_rows operands;
    /* Its rules, by when they are applied. */
    ptxi_rows modifier_rules; /* While a mnemonic is resolved. */
    ptxi_rows effect_rules;   /* Likewise. */
    ptxi_rows gate_rules;     /* Once for each mnemonic and header. */
    ptxi_rows operand_rules;  /* For each instruction. */
    ptxi_rows checks;         /* Of ptxi_words: places in PTXI_EACH_CHECK. */
    /* How many registers ptxas needs for it besides those in braces. 0 if that is not known. */
    ptxi_expression registers;
    ptxi_expression runs_if;
    uint8_t
        semantics; /* One more than its place in PTXI_EACH_SEMANTICS, or 0 if it does not run. */
} ptxi_form;

extern const char ptxi_strings[];
extern const uint16_t ptxi_words[];
extern const uint16_t ptxi_class_names[];
extern const uint16_t ptxi_versions[]; /* Newest first, then 0. */
extern const ptxi_vocabulary ptxi_opcode_vocabulary;
extern const ptxi_vocabulary ptxi_modifier_vocabulary;
extern const ptxi_vocabulary ptxi_target_vocabulary;
extern const ptxi_vocabulary ptxi_register_vocabulary;
extern const ptxi_modifier_info ptxi_modifiers[];
extern const ptxi_target_info ptxi_target_infos[];
extern const ptxi_special_info ptxi_specials[];
extern const ptxi_rows ptxi_opcode_forms[];
extern const ptxi_form ptxi_forms[];
extern const ptxi_slot ptxi_slots[];
extern const ptxi_operand_spec ptxi_operand_specs[];
extern const ptxi_value_span ptxi_value_spans[];
extern const ptxi_selector_pattern ptxi_selector_patterns[];
extern const ptxi_gate ptxi_gates[];
extern const ptxi_rule ptxi_rules[];

/* The text of ptx_explain, in which byte 1 stands for the name, and where each page begins. */
extern const char ptxi_manual[];
extern const uint32_t ptxi_opcode_pages[];
extern const uint32_t ptxi_register_pages[];

/* Where each form's summary begins in it. An opcode's are together, in the order of its forms. */
extern const uint32_t ptxi_summaries[];
extern const uint16_t ptxi_first_summaries[];

static inline const char *ptxi_text(uint16_t offset) {
    return ptxi_strings + offset;
}

static inline ptxi_needs ptxi_needs_of(ptxi_rows gates) {
    return (ptxi_needs){ptxi_gates + gates.first, gates.count};
}

#endif
