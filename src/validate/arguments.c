#include "validate/arguments.h"

typedef struct argument {
    const ptx_operand *operand;
    const ptx_symbol *parameter;
    const ptx_symbol *function;
    const char *role; /* "argument" or "result" */
    size_t number;    /* From 1. */
} argument;

/* ---- Types ---- */

/* In a call, vectors and packed types count as plain bits. */
static ptx_type_kind passed_kind(const ptx_variable *variable) {
    return variable->vector || variable->type == PTX_F16X2 ? PTX_TYPE_BITS
                                                           : ptxi_scalar_kind(variable->type);
}

static bool literal_fits(const ptx_operand *literal, const ptx_variable *formal) {
    if (formal->rank)
        return false;
    if (formal->vector || formal->type == PTX_F16X2)
        return literal->kind == PTX_OPERAND_FLOAT32 && ptx_variable_bytes(formal) == sizeof(float);
    ptx_type_kind kind = ptxi_scalar_kind(formal->type);
    return kind == PTX_TYPE_BITS ||
           kind == (literal->kind == PTX_OPERAND_INTEGER ? PTX_TYPE_INTEGER : PTX_TYPE_FLOAT);
}

static bool is_array_of_packs(const ptx_variable *variable) {
    return variable->rank && (variable->vector || variable->type == PTX_F16X2);
}

static bool variable_fits(const ptx_variable *actual, const ptx_variable *formal) {
    if (actual->rank != formal->rank || (actual->type == PTX_PRED) != (formal->type == PTX_PRED))
        return false;
    if (!ptxi_is_unsized(formal) && ptx_variable_bytes(actual) != ptx_variable_bytes(formal))
        return false;
    if (is_array_of_packs(actual) || is_array_of_packs(formal))
        return false;
    ptx_type_kind given = passed_kind(actual);
    ptx_type_kind wanted = passed_kind(formal);
    if (given == PTX_TYPE_BITS || wanted == PTX_TYPE_BITS)
        return true;
    return formal->rank ? actual->type == formal->type : given == wanted;
}

/* ---- One argument ---- */

static void report(ptxi_validator *v, const argument *a, const char *wanted, const char *found) {
    const ptx_symbol *symbol = ptxi_named(a->operand);
    PTXI_ERROR(v, ptxi_span_here(v, a->operand), CALL_ARGUMENT,
               "%s %zu of %s must be %s, but %s is %s", a->role, a->number,
               ptxi_name_of(a->function), wanted,
               symbol ? ptxi_phrase_name(a->operand).text : "this", found);
    if (symbol)
        ptxi_note_declaration(&v->report, symbol);
    PTXI_NOTE(v, ptxi_symbol_span(a->parameter), "the parameter is declared here");
}

static void report_alignment(ptxi_validator *v, const argument *a, uint32_t given,
                             uint32_t wanted) {
    ptxi_phrase must = {0};
    ptxi_phrase is = {0};
    ptxi_say(&must, "aligned to exactly %u", wanted);
    ptxi_say(&is, "aligned to %u", given);
    report(v, a, must.text, is.text);
    PTXI_HELP(v, "declare both with the same .align");
}

static void check_variable(ptxi_validator *v, const argument *a, const ptx_symbol *symbol) {
    const ptx_variable *formal = a->parameter->variable;
    ptx_modifier space = ptxi_space_of(symbol);
    if (space != PTX_REG && space != PTX_PARAM) {
        report(v, a, "a register or a .param variable", ptxi_phrase_kind(symbol).text);
        PTXI_HELP(v, "pass it through a register");
    } else if (space == PTX_PARAM &&
               ptxi_marks_of(v, symbol) & (PTXI_MARK_INPUT | PTXI_MARK_RESULT)) {
        report(v, a, "a variable of the body", "one of the caller's own parameters");
        PTXI_HELP(v, "copy it through a register with ld.param and st.param");
    } else if (!variable_fits(symbol->variable, formal)) {
        report(v, a, ptxi_phrase_type(formal).text, ptxi_phrase_type(symbol->variable).text);
        if (is_array_of_packs(formal) || is_array_of_packs(symbol->variable))
            PTXI_HELP(v, "no array of vectors or of .f16x2 can be passed; declare both as .b8");
    } else {
        uint32_t given = ptxi_effective_alignment(symbol->variable);
        uint32_t wanted = ptxi_effective_alignment(formal);
        if (given != wanted)
            report_alignment(v, a, given, wanted);
    }
}

static void check_argument(ptxi_validator *v, const argument *a, bool is_result) {
    const ptx_operand *operand = a->operand;
    const ptx_variable *formal = a->parameter->variable;
    const ptx_symbol *symbol = ptxi_named(operand);
    if (symbol && symbol->kind == PTX_SYMBOL_UNDECLARED) {
        ptxi_report_undeclared(v, operand);
    } else if (symbol && !operand->flags) {
        check_variable(v, a, symbol);
    } else if (is_result) {
        if (operand->kind != PTX_OPERAND_SINK)
            report(v, a, "a register, a .param variable or `_`", "none of those");
    } else if (!ptxi_is_literal(operand)) {
        report(v, a, "a plain name or a number", "an expression or a sink");
    } else if (!literal_fits(operand, formal)) {
        report(v, a, ptxi_phrase_type(formal).text,
               operand->kind == PTX_OPERAND_INTEGER ? "an integer" : "a floating-point number");
    } else {
        ptxi_check_float_literal(v, operand, operand->kind, ptxi_bits_of(operand), formal->type);
    }
}

/* ---- A list ---- */

static void report_count(ptxi_validator *v, const ptx_operand *list, const ptxi_node *callee,
                         bool is_result, const ptx_symbol *missing) {
    const ptx_function *function = callee->symbol->function;
    size_t wanted = ptxi_count_parameters(is_result ? &function->results : &function->parameters);
    PTXI_ERROR(v, ptxi_span_here(v, list), CALL_COUNT, "%s has %zu %s%s, but this call %s %zu",
               ptxi_name_of(callee->symbol), wanted, is_result ? "result" : "parameter",
               ptxi_plural(wanted), is_result ? "takes" : "passes", ptx_operand_count(list));
    ptxi_note_declaration(&v->report, callee->symbol);
    if (missing && is_result)
        PTXI_HELP(v, "to drop a result, write `_` for it, as in call (_), f");
    else if (missing)
        PTXI_HELP(v, "nothing is passed for the %s named %s",
                  ptxi_phrase_type(missing->variable).text, ptxi_name_of(missing));
}

static void check_list(ptxi_validator *v, const ptx_operand *list, const ptxi_node *callee,
                       bool is_result) {
    const ptx_function *function = callee->symbol->function;
    const ptxi_list *formals = is_result ? &function->results : &function->parameters;
    size_t count = ptx_operand_count(list);
    const ptx_symbol *rest = ptxi_first_parameter(formals);
    size_t paired = 0;
    for (; rest && paired < count; paired++)
        rest = ptxi_next_parameter(rest);
    bool may_omit = rest && ptxi_is_unsized(rest->variable) && !ptxi_next_parameter(rest);
    if (paired < count || (rest && !may_omit)) {
        report_count(v, list, callee, is_result, rest);
        return;
    }
    argument a = {.parameter = ptxi_first_parameter(formals),
                  .function = callee->symbol,
                  .role = is_result ? "result" : "argument"};
    for (; a.number < count; a.parameter = ptxi_next_parameter(a.parameter)) {
        a.operand = &list->items[a.number++];
        check_argument(v, &a, is_result);
    }
}

bool ptxi_match_arguments(ptxi_validator *v, const ptxi_call *call, const ptxi_node *callee) {
    size_t errors = v->report.error_count;
    check_list(v, call->results, callee, true);
    check_list(v, call->arguments, callee, false);
    return errors == v->report.error_count;
}
