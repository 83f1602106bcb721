/* The headers of entries, funcs and call prototypes, up to their directives. */
#include "validate/rules.h"

#include <inttypes.h>

/* The most bytes of kernel parameters, as the ISA has grown. */
enum {
    FIRST_PARAMETER_LIMIT = 256,
    SECOND_PARAMETER_LIMIT = 4352,
    PARAMETER_LIMIT = 32764
};

/* ---- Kernels ---- */

void ptxi_validate_parameter_size(ptxi_validator *v, const ptx_function *kernel) {
    ptxi_parameter_walk inputs = ptxi_walk_inputs(kernel, v->rules->declared_version);
    while (ptxi_next_placed_parameter(&inputs))
        continue;
    uint64_t bytes = inputs.end;
    ptxi_span span = ptxi_return_to(v, ptxi_declaration_site(kernel->symbol));
    bool is_large = bytes > SECOND_PARAMETER_LIMIT;
    if (bytes > PARAMETER_LIMIT) {
        PTXI_ERROR(v, span, PARAMETER_SIZE,
                   "the parameters of %s take %" PRIu64 " bytes, %" PRIu64 " over the limit of %d",
                   ptxi_name_of(kernel->symbol), bytes, bytes - PARAMETER_LIMIT, PARAMETER_LIMIT);
        PTXI_HELP(v, "put the data in global memory, and pass its address");
    } else if (bytes > FIRST_PARAMETER_LIMIT) {
        ptxi_check_since(v, span, is_large ? PTX_ISA(8, 1) : PTX_ISA(1, 5), is_large ? 70 : 0,
                         "a kernel with over %d bytes of parameters (this has %" PRIu64 ")",
                         is_large ? SECOND_PARAMETER_LIMIT : FIRST_PARAMETER_LIMIT, bytes);
    }
}

static void check_pointer_attribute(ptxi_validator *v, const ptx_symbol *parameter) {
    const ptx_variable *variable = parameter->variable;
    ptxi_span span = ptxi_symbol_span(parameter);

    if (variable->has_bank)
        ptxi_validate_bank_number(v, span, variable->bank);
    if (variable->is_pointer)
        ptxi_check_since(v, span, PTX_ISA(2, 2), 0, "the attribute .ptr");
    if (variable->pointee_space == PTX_CONST)
        ptxi_remember_first(v, &v->rules->const_pointer, NULL);
}

static bool check_kernel_parameter(ptxi_validator *v, const ptx_symbol *parameter) {
    const char *name = ptxi_name_of(parameter);
    ptxi_span span = ptxi_symbol_span(parameter);
    check_pointer_attribute(v, parameter);
    if (parameter->variable->space != PTX_PARAM) {
        PTXI_ERROR(v, span, PARAMETER, "the parameters of a kernel are in .param, but %s is %s",
                   name, ptxi_phrase_kind(parameter).text);
        PTXI_HELP(v, "declare it .param, and read it with ld.param");
        return false;
    }
    if (ptxi_is_unsized(parameter->variable))
        PTXI_ERROR(v, span, ARRAY_SIZE, "%s is a parameter of a kernel, so it needs a size", name);
    return true;
}

/* ---- Funcs and prototypes ---- */

static void check_unsized(ptxi_validator *v, const ptx_symbol *parameter, bool is_result) {
    ptxi_span span = ptxi_symbol_span(parameter);
    if (is_result || ptxi_next_parameter(parameter))
        PTXI_ERROR(v, span, ARRAY_SIZE, "%s needs a size: only the last input may go without",
                   ptxi_name_of(parameter));
    else if (parameter->variable->space != PTX_PARAM)
        PTXI_ERROR(v, span, ARRAY_SIZE, "%s needs a size, since it is not in .param",
                   ptxi_name_of(parameter));
    else
        ptxi_check_since(v, span, PTX_ISA(6, 0), 30, "an array parameter without a size");
}

static bool check_func_parameter(ptxi_validator *v, const ptx_function *function,
                                 const ptx_symbol *parameter, bool is_result) {
    const ptx_variable *variable = parameter->variable;
    const char *name = ptxi_name_of(parameter);
    ptxi_span span = ptxi_symbol_span(parameter);
    if (function->kind == PTX_FUNCTION_FUNC && strcmp(name, "_") == 0) {
        PTXI_ERROR(v, span, PARAMETER, "a parameter of a .func needs a name");
        PTXI_HELP(v, "`_` is for the parameters of a .callprototype");
    }
    if (function->kind == PTX_FUNCTION_FUNC && (variable->is_pointer || variable->pointee_align))
        PTXI_ERROR(v, span, PARAMETER,
                   "only a parameter of a kernel can have .ptr or .align after its type");
    if (ptxi_is_unsized(variable))
        check_unsized(v, parameter, is_result);
    if (variable->space == PTX_PARAM)
        return ptxi_check_since(v, span, PTX_ISA(2, 0), 20, "a .param parameter of a .func");
    if (variable->space != PTX_REG)
        PTXI_ERROR(v, span, PARAMETER, "a parameter is in .reg or .param, but %s is %s", name,
                   ptxi_phrase_kind(parameter).text);
    return variable->space == PTX_REG;
}

static void check_several_results(ptxi_validator *v, const ptx_function *function) {
    const ptx_symbol *first = ptxi_first_parameter(&function->results);
    if (!first || !ptxi_next_parameter(first))
        return;
    PTXI_EACH_PARAMETER (result, &function->results) {
        if (result->variable->space == PTX_PARAM) {
            PTXI_ERROR(v, ptxi_symbol_span(result), PARAMETER,
                       "a function with several results must return them all in .reg");
            PTXI_HELP(v, "return one .param array of bytes that holds them all");
            return;
        }
    }
    if (function->kind == PTX_FUNCTION_FUNC)
        ptxi_remember_first(v, &v->rules->abi_breaker, NULL);
}

/* ---- All of them ---- */

static bool is_impossible_vector(const ptx_variable *variable) {
    return variable->vector &&
           (variable->type == PTX_PRED ||
            variable->vector * ptx_type_bits(variable->type) > PTXI_WIDEST_VECTOR);
}

static void check_list(ptxi_validator *v, const ptx_function *function, const ptxi_list *list) {
    bool is_result = list == &function->results;
    PTXI_EACH_PARAMETER (parameter, list) {
        v->report.statement = parameter->statement;
        ptxi_mark(v, parameter, is_result ? PTXI_MARK_RESULT : PTXI_MARK_INPUT);
        ptxi_span span = ptxi_symbol_span(parameter);
        ptxi_validate_alignment(v, span, parameter->variable->align);
        ptxi_validate_alignment(v, span, parameter->variable->pointee_align);
        if (parameter->variable->is_managed || parameter->variable->unified)
            PTXI_ERROR(v, span, PARAMETER, "a parameter can have no .attribute");
        bool has_legal_space = function->kind == PTX_FUNCTION_ENTRY
                                   ? check_kernel_parameter(v, parameter)
                                   : check_func_parameter(v, function, parameter, is_result);
        /* Without a body ptxas makes no variables of them, and judges only their vectors. */
        if (function->has_body)
            ptxi_validate_name(v, parameter);
        if (has_legal_space && (function->has_body || is_impossible_vector(parameter->variable)))
            ptxi_validate_type(v, parameter);
    }
}

void ptxi_validate_parameters(ptxi_validator *v, const ptx_function *function) {
    const char *name = ptxi_name_of(function->symbol);
    ptxi_span span = ptxi_symbol_span(function->symbol);
    ptxi_validate_linkage(v, span, function->linkage);
    if (function->has_body && function->linkage == PTX_LINKAGE_EXTERN) {
        PTXI_ERROR(v, span, LINKAGE, "%s is .extern, so it cannot have a body", name);
        PTXI_HELP(v, "make it .visible to define it here");
    }
    if (function->unified)
        ptxi_validate_unified(v, span);
    if (function->kind == PTX_FUNCTION_PROTOTYPE)
        ptxi_check_since(v, span, PTX_ISA(2, 1), 20, ".callprototype");
    if (function->kind == PTX_FUNCTION_ENTRY) {
        if (ptxi_first_parameter(&function->parameters))
            ptxi_check_since(v, span, PTX_ISA(1, 4), 0, "a kernel's parameter list");
        if (ptxi_first_parameter(&function->results))
            PTXI_ERROR(v, span, PARAMETER, "%s is a kernel, so it can have no results", name);
    }
    check_several_results(v, function);
    check_list(v, function, &function->results);
    check_list(v, function, &function->parameters);
}
