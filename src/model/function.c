/* Queries about functions. */
#include "model/module.h"

static const ptx_function *function_from(const ptx_statement *statement) {
    for (; statement->kind; statement = statement->next)
        if (statement->kind == PTX_STATEMENT_FUNCTION &&
            statement->symbol->kind == PTX_SYMBOL_FUNCTION)
            return statement->symbol->function;
    return NULL;
}

const ptx_function *ptx_module_functions(const ptx_module *module) {
    return module ? function_from(module->statements.end.next) : NULL;
}

const ptx_function *ptx_function_next(const ptx_function *function) {
    const ptx_statement *statement = function ? function->symbol->statement : NULL;
    return statement ? function_from(statement->next) : NULL;
}

ptx_function_kind ptx_function_kind_of(const ptx_function *function) {
    return function ? function->kind : PTX_FUNCTION_NONE;
}

const char *ptx_function_name(const ptx_function *function) {
    return function ? ptxi_name_of(function->symbol) : NULL;
}

const ptx_symbol *ptx_function_symbol(const ptx_function *function) {
    return function ? function->symbol : NULL;
}

ptx_linkage ptx_function_linkage(const ptx_function *function) {
    return function ? function->linkage : PTX_LINKAGE_INTERNAL;
}

bool ptx_function_is_defined(const ptx_function *function) {
    return function && function->has_body;
}

const uint64_t *ptx_function_unified(const ptx_function *function) {
    return function ? function->unified : NULL;
}

const ptx_statement *ptx_function_results(const ptx_function *function) {
    return function ? ptxi_list_first(&function->results) : NULL;
}

const ptx_statement *ptx_function_parameters(const ptx_function *function) {
    return function ? ptxi_list_first(&function->parameters) : NULL;
}

const ptx_statement *ptx_function_directives(const ptx_function *function) {
    return function ? ptxi_list_first(&function->directives) : NULL;
}

const ptx_statement *ptx_function_body(const ptx_function *function) {
    return function ? ptxi_list_first(&function->body) : NULL;
}
