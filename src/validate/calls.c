/* What a call may call: a function, or a register with a prototype or a list of targets. */
#include "validate/calls.h"

void ptxi_add_call_target(ptxi_validator *v, ptxi_node *table, const ptx_symbol *function) {
    const ptxi_node *target = ptxi_node_of(v, function);
    if (!table || !target || table->targets[1])
        return;
    if (!table->targets[0])
        table->targets[0] = target;
    else if (target->fingerprint != table->targets[0]->fingerprint)
        table->targets[1] = target;
}

/* The symbol of a plain name, or NULL once it is reported as something else. */
static const ptx_symbol *declared_name(ptxi_validator *v, const ptx_operand *operand,
                                       const char *rule) {
    const ptx_symbol *symbol = ptxi_named(operand);
    if (!symbol || operand->flags) {
        PTXI_ERROR(v, ptxi_span_here(v, operand), CALL_TARGET, "%s", rule);
        return NULL;
    }
    if (symbol->kind == PTX_SYMBOL_UNDECLARED)
        ptxi_report_undeclared(v, operand);
    return symbol->kind == PTX_SYMBOL_UNDECLARED || symbol->flags & PTXI_BROKEN ? NULL : symbol;
}

static void report_kind(ptxi_validator *v, const ptx_operand *operand, const char *rule) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    PTXI_ERROR(v, ptxi_span_here(v, operand), CALL_TARGET, "%s, but %s is %s", rule,
               ptxi_phrase_name(operand).text, ptxi_phrase_kind(symbol).text);
    ptxi_note_declaration(&v->report, symbol);
}

void ptxi_validate_call_targets(ptxi_validator *v) {
    static const char rule[] = ".calltargets lists functions";
    const ptx_statement *directive = v->report.statement;
    const ptx_operand *operands = ptxi_operands(directive);
    const ptx_symbol *label = ptxi_symbol_of(&operands[0]);
    ptxi_check_since(v, ptxi_statement_span(directive), PTX_ISA(2, 1), 20, ".calltargets");
    ptxi_validate_name(v, label);
    for (size_t i = 1; i < directive->operand_count; i++) {
        const ptx_symbol *symbol = declared_name(v, &operands[i], rule);
        if (symbol && symbol->kind == PTX_SYMBOL_FUNCTION)
            ptxi_add_call_target(v, ptxi_node_of(v, label), symbol);
        else if (symbol)
            report_kind(v, &operands[i], rule);
    }
}

/* ---- Indirect calls ---- */

static bool is_function_table(ptxi_validator *v, const ptx_operand *operand,
                              const ptxi_node *node) {
    const ptx_variable *variable = node->symbol->variable;
    if (variable->rank == 1 && node->targets[0] && !node->holds_data)
        return true;
    PTXI_ERROR(v, ptxi_span_here(v, operand), CALL_TARGET,
               "%s is not an array that is initialized with functions alone",
               ptxi_phrase_name(operand).text);
    ptxi_note_declaration(&v->report, node->symbol);
    PTXI_HELP(v, "name a .callprototype here instead");
    return false;
}

static void check_against_table(ptxi_validator *v, const ptxi_call *call, const ptxi_node *table) {
    for (size_t i = 0; i < PTXI_COUNT(table->targets) && table->targets[i]; i++)
        if (!ptxi_match_arguments(v, call, table->targets[i]))
            return;
}

static void check_against_targets(ptxi_validator *v, const ptxi_call *call) {
    static const char rule[] =
        "an indirect call ends with a .callprototype, a .calltargets list or a table of functions";
    const ptx_symbol *symbol = declared_name(v, call->targets, rule);
    if (!symbol)
        return;
    ptxi_node *node = ptxi_node_of(v, symbol);
    if (!node || symbol->kind == PTX_SYMBOL_FUNCTION) {
        report_kind(v, call->targets, rule);
    } else if (symbol->kind == PTX_SYMBOL_PROTOTYPE) {
        ptxi_match_arguments(v, call, node);
        ptxi_add_use(v, v->rules->user, node);
        if (node->result_count > 1 && !v->rules->abi_breaker.statement)
            v->rules->abi_breaker = ptxi_declaration_site(symbol);
    } else if (symbol->kind == PTX_SYMBOL_CALL_TARGETS ||
               is_function_table(v, call->targets, node)) {
        check_against_table(v, call, node);
    }
}

static void check_indirect_call(ptxi_validator *v, const ptxi_call *call,
                                const ptx_symbol *callee) {
    const ptx_variable *variable = callee->variable;
    ptxi_span span = ptxi_span_here(v, call->callee);
    unsigned bits = ptx_type_bits(variable->type);
    if (variable->vector || (bits != 32 && bits != 64) ||
        ptxi_family_of(variable->type) > PTXI_FAMILY_INTEGER) {
        PTXI_ERROR(v, span, CALL_TARGET,
                   "the address of a function is a 32- or 64-bit integer, but %s is %s",
                   ptxi_phrase_name(call->callee).text, ptxi_phrase_type(variable).text);
        ptxi_note_declaration(&v->report, callee);
    } else if (!call->targets) {
        PTXI_ERROR(v, span, CALL_TARGET, "a call through a register must say what it may call");
        PTXI_HELP(v, "add the label of a .callprototype as the last operand");
    } else {
        check_against_targets(v, call);
    }
    ptxi_remember_first(v, &v->rules->indirect_call, call->callee);
    ptxi_add_use(v, v->rules->user, &v->rules->any_target);
}

/* ---- Direct calls ---- */

static void check_direct_call(ptxi_validator *v, const ptxi_call *call, const ptx_symbol *callee) {
    ptxi_node *node = ptxi_node_of(v, callee);
    if (call->targets) {
        PTXI_ERROR(v, ptxi_span_here(v, call->targets), CALL_TARGET,
                   "only a call through a register has an operand here");
        PTXI_HELP(v, "put the arguments in parentheses, as in call %s, (a, b)",
                  ptxi_name_of(callee));
    } else if (node) {
        ptxi_match_arguments(v, call, node);
        ptxi_remember_first(v, &node->first_call, call->callee);
        ptxi_add_use(v, v->rules->user, node);
    }
}

/* False if something follows the operand that must be last. */
static bool take_apart(const ptx_statement *statement, ptxi_call *call) {
    const ptx_operand *next = ptxi_operands(statement);
    const ptx_operand *end = next + statement->operand_count;
    if (end - next > 1 && next->kind == PTX_OPERAND_LIST)
        call->results = next++;
    call->callee = next++;
    if (next < end && next->kind == PTX_OPERAND_LIST)
        call->arguments = next++;
    if (next < end)
        call->targets = next++;
    return next == end;
}

void ptxi_check_call(ptxi_validator *v, const ptxi_signature *signature) {
    static const char rule[] = "a call needs a .func, or a register that holds its address";
    (void)signature;
    ptxi_call call = {0};
    if (!take_apart(v->report.statement, &call)) {
        PTXI_ERROR(v, ptxi_span_here(v, call.targets), CALL_ARGUMENT,
                   "the results and the arguments of a call each go in parentheses");
        PTXI_HELP(v, "write it as in call (result), function, (a, b)");
        return;
    }
    const ptx_symbol *callee = declared_name(v, call.callee, rule);
    if (!callee)
        return;
    if (callee->kind == PTX_SYMBOL_FUNCTION && !ptxi_is_kernel(callee))
        check_direct_call(v, &call, callee);
    else if (ptxi_space_of(callee) == PTX_REG)
        check_indirect_call(v, &call, callee);
    else
        report_kind(v, call.callee, rule);
}
