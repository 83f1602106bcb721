/* Checking one instruction against the signatures of its mnemonic. */
#include "validate/instruction/instruction.h"

/* Calls `visit` on each operand that names a symbol, and says whether any call returned true. */
static bool visit_names(ptxi_validator *v, const ptx_operand *operands, size_t count,
                        bool (*visit)(ptxi_validator *v, const ptx_operand *name)) {
    bool any = false;
    for (size_t i = 0; i < count; i++) {
        const ptx_operand *operand = &operands[i];
        if (ptxi_has_items(operand))
            any |= visit_names(v, operand->items, operand->count, visit);
        else if (ptxi_has_symbol(operand) && ptxi_symbol_of(operand))
            any |= visit(v, operand);
    }
    return any;
}

static bool report_if_undeclared(ptxi_validator *v, const ptx_operand *name) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    if (symbol->kind != PTX_SYMBOL_UNDECLARED && !(symbol->flags & PTXI_BROKEN))
        return false;
    ptxi_report_undeclared(v, name);
    return true;
}

static bool check_operand_gates(ptxi_validator *v, const ptx_operand *name) {
    const ptx_symbol *symbol = ptxi_symbol_of(name);
    ptxi_span span = ptxi_operand_span(v->report.statement, name);
    if (symbol->kind == PTX_SYMBOL_SPECIAL_REGISTER)
        ptxi_check_needs(v, span, ptxi_needs_of(ptxi_special_info_of(symbol->special)->gates), "%s",
                         ptxi_name_of(symbol));
    return false;
}

/* Explains the signature that the operands came closest to. */
static __attribute__((cold)) void report_no_fit(ptxi_validator *v) {
    const ptx_statement *instruction = v->report.statement;
    if (!instruction->mnemonic->signatures)
        ptxi_report_modifiers(v);
    if (visit_names(v, ptxi_operands(instruction), instruction->operand_count,
                    report_if_undeclared) ||
        !instruction->mnemonic->signatures)
        return;
    ptxi_match closest = ptxi_closest_mismatch(instruction);
    if (closest.signature)
        ptxi_report_mismatch(v, &closest);
    else
        ptxi_report_operand_count(v);
}

static void check_unusual_guard(ptxi_validator *v, const ptx_operand *guard) {
    const ptx_symbol *symbol = guard->kind == PTX_OPERAND_NAME ? ptxi_symbol_of(guard) : NULL;
    unsigned length = 0;
    if (symbol && report_if_undeclared(v, guard))
        return;
    if (symbol && !(guard->flags & ~PTX_FLAG_NOT) && ptxi_name_type(guard, &length) == PTX_PRED) {
        check_operand_gates(v, guard);
        return;
    }
    ptxi_error(&v->report, ptxi_operand_span(v->report.statement, guard), PTXI_CODE_GUARD,
               "the guard after @ must be a .pred register");
    if (symbol)
        ptxi_note_declaration(&v->report, symbol);
    ptxi_help(&v->report, "compute a predicate with setp, and guard with that");
}

static inline void check_guard(ptxi_validator *v, const ptx_operand *guard) {
    if (guard->kind != PTX_OPERAND_NAME || guard->flags & ~PTX_FLAG_NOT ||
        guard->symbol->register_bit != 1U << PTX_PRED)
        check_unusual_guard(v, guard);
}

static void run_named_checks(ptxi_validator *v, const ptxi_signature *signature) {
#define CHECK_FUNCTION(name) ptxi_check_##name,
    static void (*const checks[])(ptxi_validator *,
                                  const ptxi_signature *) = {PTXI_EACH_CHECK(CHECK_FUNCTION) NULL};
    PTXI_EACH_ROW (uint16_t, check, ptxi_words, signature->form->checks)
        checks[*check](v, signature);
}

/* The description gives the registers that ptxas needs besides those in braces. */
static void count_registers(ptxi_validator *v, const ptxi_signature *signature) {
    ptxi_instance instance = {v->report.statement, signature};
    ptxi_binding binding = ptxi_binding_of(&instance);
    uint64_t count = (uint64_t)ptxi_evaluate(signature->form->registers, &binding);
    for (size_t i = 0; i < signature->count; i++)
        count += signature->operands[i].length;
    ptxi_need_registers(v, count);
}

static void look_at_operands(ptxi_validator *v, const ptxi_signature *signature) {
    if (signature->form->operand_rules.count)
        ptxi_check_gate_rules(v, signature, signature->form->operand_rules);
    if (signature->form->registers)
        count_registers(v, signature);
    run_named_checks(v, signature);
}

/* A match remembers only one such operand, so each is fitted again. */
static void warn_of_operands(ptxi_validator *v, const ptxi_signature *signature) {
    const ptx_operand *operands = ptxi_operands(v->report.statement);
    for (size_t i = 0; i < signature->count; i++) {
        ptxi_match match = {0};
        ptxi_fit_operand(&signature->operands[i], &operands[i], &match);
        if (match.undocumented)
            ptxi_warn_of_undocumented_operand(v, match.undocumented);
    }
}

const ptxi_signature *ptxi_check_instruction(ptxi_validator *v, bool *names_symbol) {
    const ptx_statement *instruction = v->report.statement;
    const ptxi_mnemonic *mnemonic = instruction->mnemonic;
    if (instruction->flags & PTXI_GUARDED)
        check_guard(v, ptxi_guard(instruction));
    ptxi_match match;
    const ptxi_signature *signature = ptxi_match_form(instruction, &match);
    if (PTXI_UNLIKELY(!signature)) {
        report_no_fit(v);
        return NULL;
    }
    *names_symbol = match.names_symbol;
    if (PTXI_UNLIKELY(v->passed[mnemonic->id] != signature)) {
        if (!ptxi_check_gate_rules(v, signature, signature->form->gate_rules))
            return signature;
        v->passed[mnemonic->id] = signature;
        ptxi_warn_of_ignored_modifier(v);
    }
    if (PTXI_UNLIKELY(match.undocumented))
        warn_of_operands(v, signature);
    if (PTXI_UNLIKELY(match.names_special))
        visit_names(v, ptxi_operands(instruction), instruction->operand_count, check_operand_gates);
    if (signature->looks_at_operands)
        look_at_operands(v, signature);
    return signature;
}
