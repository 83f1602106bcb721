/* What a call may call: a function, or a register with a prototype or a list of targets. */
#include "validate/arguments.h"

static uint64_t mix_parameters(uint64_t fingerprint, const ptxi_list *list) {
    PTXI_EACH_PARAMETER (parameter, list) {
        const ptx_variable *variable = parameter->variable;
        uint64_t facts[] = {variable->type, variable->vector, variable->rank,
                            ptx_variable_bytes(variable), ptxi_effective_alignment(variable)};
        for (size_t i = 0; i < PTXI_COUNT(facts); i++)
            fingerprint = ptxi_mix(fingerprint, facts[i]);
    }
    return ptxi_mix(fingerprint, ptxi_count_parameters(list) + 1);
}

static uint64_t fingerprint_of(ptxi_validator *v, ptxi_node *node) {
    const ptx_function *function = node->symbol->function;
    ptxi_node_notes *notes = ptxi_notes_on(v, node);
    if (notes && !notes->fingerprint)
        notes->fingerprint =
            mix_parameters(mix_parameters(0, &function->results), &function->parameters);
    return notes ? notes->fingerprint : 0;
}

void ptxi_add_call_target(ptxi_validator *v, ptxi_node *table, const ptx_symbol *function) {
    ptxi_node *target = ptxi_node_of(&v->rules->graph, function);
    ptxi_node_notes *notes = ptxi_notes_on(v, table);
    if (!notes || !target || notes->targets[1])
        return;
    if (!notes->targets[0])
        notes->targets[0] = target;
    else if (fingerprint_of(v, target) != fingerprint_of(v, notes->targets[0]))
        notes->targets[1] = target;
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
    ptxi_check_directive_since(v);
    ptxi_validate_name(v, label);
    for (size_t i = 1; i < directive->operand_count; i++) {
        const ptx_symbol *symbol = declared_name(v, &operands[i], rule);
        if (symbol && symbol->kind == PTX_SYMBOL_FUNCTION)
            ptxi_add_call_target(v, ptxi_intern_node(&v->rules->graph, label), symbol);
        else if (symbol)
            report_kind(v, &operands[i], rule);
    }
}

/* ---- Indirect calls ---- */

static bool is_function_table(ptxi_validator *v, const ptx_operand *operand,
                              const ptxi_node *node) {
    const ptx_variable *variable = node->symbol->variable;
    const ptxi_node_notes *notes = node->data;
    if (variable->rank == 1 && notes && notes->targets[0] && !notes->holds_data)
        return true;
    PTXI_ERROR(v, ptxi_span_here(v, operand), CALL_TARGET,
               "%s is not an array that is initialized with functions alone",
               ptxi_phrase_name(operand).text);
    ptxi_note_declaration(&v->report, node->symbol);
    PTXI_HELP(v, "name a .callprototype here instead");
    return false;
}

static void check_against_table(ptxi_validator *v, const ptxi_call *call, const ptxi_node *table) {
    const ptxi_node_notes *notes = table->data;
    for (size_t i = 0; notes && i < PTXI_COUNT(notes->targets) && notes->targets[i]; i++)
        if (!ptxi_match_arguments(v, call, notes->targets[i]))
            return;
}

static void check_against_targets(ptxi_validator *v, const ptxi_call *call) {
    static const char rule[] =
        "an indirect call ends with a .callprototype, a .calltargets list or a table of functions";
    const ptx_symbol *symbol = declared_name(v, call->targets, rule);
    if (!symbol)
        return;
    ptxi_node *node = ptxi_node_of(&v->rules->graph, symbol);
    if (!node || symbol->kind == PTX_SYMBOL_FUNCTION) {
        report_kind(v, call->targets, rule);
    } else if (symbol->kind == PTX_SYMBOL_PROTOTYPE) {
        ptxi_match_arguments(v, call, node);
        if (ptxi_count_parameters(&symbol->function->results) > 1 &&
            !v->rules->abi_breaker.statement)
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
    if (variable->vector || (bits != 32 && bits != 64) || !ptxi_as_integer(variable->type)) {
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
}

/* ---- Direct calls ---- */

static void check_direct_call(ptxi_validator *v, const ptxi_call *call, const ptx_symbol *callee) {
    ptxi_node *node = ptxi_node_of(&v->rules->graph, callee);
    if (call->targets) {
        PTXI_ERROR(v, ptxi_span_here(v, call->targets), CALL_TARGET,
                   "only a call through a register has an operand here");
        PTXI_HELP(v, "put the arguments in parentheses, as in call %s, (a, b)",
                  ptxi_name_of(callee));
    } else if (node) {
        ptxi_match_arguments(v, call, node);
    }
}

void ptxi_check_call(ptxi_validator *v, const ptxi_signature *signature) {
    static const char rule[] = "a call needs a .func, or a register that holds its address";
    (void)signature;
    ptxi_call call = ptxi_call_of(v->report.statement);
    if (call.has_excess) {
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
