/* Which form of its opcode an instruction is: the first signature of its mnemonic that its operands
 * fit. Versions and targets play no part. Every pass asks here, so they all get one answer. */
#ifndef PTXI_SEMA_FORM_FORM_H
#define PTXI_SEMA_FORM_FORM_H

#include "isa/match.h"
#include "sema/types.h"

typedef enum ptxi_fault {
    PTXI_FITS,
    PTXI_FAULT_SHAPE,        /* Another kind of operand belongs there. */
    PTXI_FAULT_TYPE,         /* Its type is `found`. */
    PTXI_FAULT_NOT_WRITABLE, /* A result that is not a plain register. */
    PTXI_FAULT_LITERAL,
    PTXI_FAULT_VALUE,
    PTXI_FAULT_SINK,
    PTXI_FAULT_PAIR,
    PTXI_FAULT_NO_PAIR,
    PTXI_FAULT_PAIR_PREDICATE,
    PTXI_FAULT_NOT,
    PTXI_FAULT_MINUS,
    PTXI_FAULT_SELECTOR,
    PTXI_FAULT_SPECIAL,
    PTXI_FAULT_SYMBOL, /* A name that is not a register's. */
    PTXI_FAULT_LENGTH, /* Its length is `found`. */
    PTXI_FAULT_MIXED,  /* An element differs from the ones before it, of type `found`. */
    PTXI_FAULT_BASE,
    PTXI_FAULT_ABSOLUTE,
    PTXI_FAULT_SPACE,
    PTXI_FAULT_UNIFIED,
    PTXI_FAULT_INDEX,
    PTXI_FAULT_RULE /* The operands fit, but `rule` does not hold. */
} ptxi_fault;

/* The outcome of matching an instruction's operands against a signature. */
typedef struct ptxi_match {
    /* Where they fit: what needs a closer look. */
    const ptx_operand *undocumented; /* One that only ptxas allows there, or NULL. */
    bool names_special;              /* Some operand is a special register. */
    bool names_symbol;               /* Some operand may name a variable in memory or a function. */

    /* Where they do not: the mismatch. */
    ptxi_fault fault;
    size_t index;               /* Of the instruction's operand. */
    const ptx_operand *operand; /* That one, or the part of it that is at fault. */
    const ptxi_expectation *expected;
    const ptxi_signature *signature;
    const ptxi_rule *rule;
    unsigned found;
} ptxi_match;

/* The holder bit of a literal. */
static inline uint32_t ptxi_literal_bit(const ptx_operand *literal) {
    return PTXI_HOLDS_INTEGER << (literal->kind - PTX_OPERAND_INTEGER);
}

bool ptxi_fit_operand(const ptxi_expectation *expected, const ptx_operand *operand,
                      ptxi_match *match);

/* Whether the operands meet the form's `require` rules. */
bool ptxi_fit_rules(const ptx_statement *instruction, const ptxi_signature *signature,
                    ptxi_match *match);

/* Settles the commonest operands with no call. False says only that they need a closer look. */
static inline bool ptxi_plainly_fits(const ptxi_expectation *expected, const ptx_operand *operand) {
    if (operand->kind == PTX_OPERAND_NAME)
        return !operand->flags && operand->symbol->register_bit & expected->plain_holders;
    if (ptxi_is_literal(operand))
        return ptxi_literal_bit(operand) & expected->plain_holders;
    if (operand->kind != PTX_OPERAND_ADDRESS || operand->flags & ~PTXI_FLAG_DETAIL)
        return false;
    const ptx_symbol *base = ptxi_symbol_of(operand);
    return expected->spec->shape == PTXI_SHAPE_ADDRESS && base &&
           base->register_bit & expected->holders & ~expected->spec->undocumented_holders;
}

/* The signature must have as many operands as the instruction. */
static inline bool ptxi_fit_signature(const ptx_statement *instruction,
                                      const ptxi_signature *signature, ptxi_match *match) {
    const ptx_operand *operands = ptxi_operands(instruction);
    size_t count = signature->count;
    match->undocumented = NULL;
    match->names_special = match->names_symbol = false;
    for (size_t i = 0; i < count; i++) {
        const ptxi_expectation *expected = &signature->operands[i];
        if (!ptxi_plainly_fits(expected, &operands[i]) &&
            !ptxi_fit_operand(expected, &operands[i], match)) {
            match->index = i;
            return false;
        }
    }
    return !signature->looks_at_operands || ptxi_fit_rules(instruction, signature, match);
}

/* The instruction's form, or NULL if it fits none. Inline, since validation is mostly this. */
static inline const ptxi_signature *ptxi_match_form(const ptx_statement *instruction,
                                                    ptxi_match *match) {
    const ptxi_signature *signature = instruction->mnemonic->signatures;
    while (signature && !(signature->count == instruction->operand_count &&
                          ptxi_fit_signature(instruction, signature, match)))
        signature = signature->next;
    return signature;
}

/* For an instruction that fits no form: the mismatch with the one that it comes closest to. Its
 * `signature` is NULL if no form has that many operands. */
ptxi_match ptxi_closest_mismatch(const ptx_statement *instruction);

/* The signature that an instruction most looks like, by the number and the shapes of its operands,
 * which need not be declared. NULL only if the mnemonic is illegal. */
const ptxi_signature *ptxi_likeliest_signature(const ptx_statement *instruction);

/* The instruction's form. For invalid code it is the one that the validator's message is about, so
 * the operands are as many as it expects, but may be of any kind. NULL if no form has that many. */
const ptxi_signature *ptxi_form_of(const ptx_statement *instruction);

/* What the validator looks at in an instruction, in any function under the same header. */
typedef enum ptxi_evidence {
    PTXI_BY_SHAPE,  /* The mnemonic, the types of its registers and the kinds of its literals. */
    PTXI_BY_VALUES, /* Those, and the values of its literals. */
    PTXI_BY_CONTEXT /* Other statements too. */
} ptxi_evidence;

ptxi_evidence ptxi_judged_by(const ptx_statement *instruction);

/* An instruction with its form. */
typedef struct ptxi_instance {
    const ptx_statement *instruction;
    const ptxi_signature *signature;
} ptxi_instance;

/* The operand that has a `number` in the description, or NULL if it is absent. */
const ptx_operand *ptxi_numbered_operand(const ptxi_instance *instance, unsigned number);

/* For evaluating the description's expressions on an instance, which must outlive the result. */
ptxi_binding ptxi_binding_of(const ptxi_instance *instance);

#endif
