/* The one walk over a module. */
#include "validate/rules.h"

#include "support/misuse.h"
#include "validate/appended.h"

static void walk_function(ptxi_validator *v, const ptx_function *function);

void ptxi_mark(ptxi_validator *v, const ptx_symbol *symbol, unsigned marks) {
    uint8_t *item = ptxi_symbol_map_item(&v->rules->marks, symbol);
    v->report.out_of_memory |= !item;
    if (item)
        *item |= (uint8_t)marks;
}

static void add_to_graph(ptxi_validator *v, const ptx_function *function,
                         const ptx_statement *statement) {
    ptxi_graph_add(&v->rules->graph, function, statement);
}

static void visit_instruction(ptxi_validator *v, const ptx_statement *instruction) {
    bool names_symbol = false;
    const ptxi_signature *signature = ptxi_check_instruction(v, &names_symbol);
    if (!signature)
        return;
    if (names_symbol)
        add_to_graph(v, v->report.function, instruction);
    ptxi_reference_mask *mask = &v->rules->reference_masks[instruction->mnemonic->id];
    if (PTXI_UNLIKELY(mask->signature != signature))
        *mask = (ptxi_reference_mask){signature, ptxi_reference_operands(signature)};
    if (mask->operands)
        ptxi_validate_references(v, signature, mask->operands);
}

static void visit_directive(ptxi_validator *v, const ptx_statement *directive) {
    switch (directive->directive) {
    case PTX_DIRECTIVE_VERSION:
        ptxi_validate_version(v);
        break;
    case PTX_DIRECTIVE_TARGET:
        ptxi_validate_target(v);
        break;
    case PTX_DIRECTIVE_ADDRESS_SIZE:
        ptxi_validate_address_size(v);
        break;
    case PTX_DIRECTIVE_PRAGMA:
        ptxi_validate_pragma(v, v->report.function != NULL);
        break;
    case PTX_DIRECTIVE_METADATA_SECTION:
        ptxi_validate_metadata(v);
        break;
    case PTX_DIRECTIVE_ALIAS:
        ptxi_validate_alias(v);
        break;
    case PTX_DIRECTIVE_BRANCHTARGETS:
        ptxi_validate_branch_targets(v);
        break;
    case PTX_DIRECTIVE_CALLTARGETS:
        ptxi_validate_call_targets(v);
        break;
    default:
        ptxi_validate_debug_directive(v);
    }
    add_to_graph(v, v->report.function, directive);
}

/* Recursion stops at two levels: a function inside a body has none of its own. */
static void visit_declaration(ptxi_validator *v, const ptx_statement *statement) {
    const ptx_symbol *symbol = statement->symbol;
    if (statement->kind == PTX_STATEMENT_VARIABLE) {
        ptxi_validate_variable(v, symbol);
        add_to_graph(v, v->report.function, statement);
    } else if (statement->kind == PTX_STATEMENT_FUNCTION) {
        walk_function(v, symbol->function);
    } else if (v->report.function) {
        ptxi_validate_name(v, symbol);
    } else {
        ptxi_validate_section_label(v, symbol);
    }
}

static void visit(ptxi_validator *v, const ptx_statement *statement) {
    switch (statement->kind) {
    case PTX_STATEMENT_INSTRUCTION:
        visit_instruction(v, statement);
        break;
    case PTX_STATEMENT_DIRECTIVE:
        visit_directive(v, statement);
        break;
    case PTX_STATEMENT_LABEL:
    case PTX_STATEMENT_VARIABLE:
    case PTX_STATEMENT_FUNCTION:
        visit_declaration(v, statement);
        break;
    default:
        break;
    }
}

static void walk_body(ptxi_validator *v, const ptx_function *function) {
    PTXI_EACH_STATEMENT (statement, &function->body) {
        v->report.statement = statement;
        if (PTXI_LIKELY(statement->kind == PTX_STATEMENT_INSTRUCTION))
            visit_instruction(v, statement);
        else
            visit(v, statement);
    }
    if (function->kind == PTX_FUNCTION_ENTRY)
        ptxi_validate_parameter_size(v, function);
}

static void walk_function(ptxi_validator *v, const ptx_function *function) {
    const ptx_function *enclosing = v->report.function;
    if (!enclosing)
        v->report.function = function;
    ptxi_validate_name(v, function->symbol);
    add_to_graph(v, enclosing, function->symbol->statement);
    if (!(function->symbol->flags & PTXI_BROKEN)) {
        ptxi_validate_parameters(v, function);
        ptxi_validate_function_directives(v, function);
    }
    if (function->has_body && !enclosing)
        walk_body(v, function);
    v->report.function = enclosing;
}

static void visit_at_module_scope(ptxi_validator *v, const ptx_statement *statement) {
    v->report.statement = statement;
    ptxi_validate_header_order(v);
    visit(v, statement);
}

static void walk_module(ptxi_validator *v) {
    const ptx_statement *end = &v->module->statements.end;
    const ptx_statement *stop = v->part ? ptxi_after_header(v->module) : end;
    for (const ptx_statement *statement = end->next; statement != stop; statement = statement->next)
        visit_at_module_scope(v, statement);
    for (size_t i = 0; v->part && i < v->part->count; i++)
        visit_at_module_scope(v, v->part->items[i]);
    visit_at_module_scope(v, end);
}

static void judge_whole_module(ptxi_validator *v) {
    ptxi_finish_header(v);
    ptxi_finish_memory_limits(v);
    ptxi_finish_kernels(v);
    if (v->module->has_syntax_errors)
        return; /* What seems to be missing may be in the text that could not be read. */
    ptxi_finish_aliases(v);
    ptxi_finish_debug(v);
    ptxi_finish_linking(v);
    ptxi_finish_abi(v);
}

/* The rules that join code which is not joined by references. */
static void note_module_wide_rules(ptxi_validator *v) {
    const ptxi_module_rules *rules = v->rules;
    v->constrains_module = rules->abi_breaker.statement || rules->const_pointer.statement ||
                           rules->const_conversion.statement || rules->debug_option.statement ||
                           rules->has_target_in_body;
    v->depends_on_module |= rules->indirect_call.statement || rules->graph.any_target.edges ||
                            rules->inlined_locations.count;
}

void ptxi_apply_rules(ptxi_validator *v) {
    const ptx_module *module = v->module;
    size_t mnemonics = (size_t)module->mnemonic_count + 1;
    ptxi_module_rules rules = {
        .reference_masks = ptxi_arena_zeroed(&v->scratch, mnemonics, sizeof(ptxi_reference_mask)),
        .stage = module->has_syntax_errors ? PTXI_HEADER_BROKEN : PTXI_BEFORE_VERSION};
    v->passed = (const ptxi_signature **)ptxi_arena_zeroed(&v->scratch, mnemonics,
                                                           sizeof(ptxi_signature *));
    if (!rules.reference_masks || !v->passed ||
        !ptxi_graph_init(&rules.graph, module, &v->scratch) ||
        !ptxi_symbol_map_init(&rules.marks, module, &v->scratch, sizeof(uint8_t))) {
        v->report.out_of_memory = true;
        return;
    }
    v->rules = &rules;
    walk_module(v);
    if (!v->demands && !v->report.out_of_memory && !rules.graph.out_of_memory)
        judge_whole_module(v);
    note_module_wide_rules(v);
    v->report.out_of_memory |= rules.graph.out_of_memory;
    PTXI_ARRAY_FREE(&v->scratch.allocator, &rules.unindexed_locations);
    PTXI_ARRAY_FREE(&v->scratch.allocator, &rules.inlined_locations);
    v->rules = NULL;
}

ptx_status ptxi_validate_whole(const ptx_module *module, const ptx_validate_options *options,
                               ptx_diagnostics *diagnostics, bool *is_extensible) {
    ptxi_validator v = {.report = {.module = module, .list = diagnostics}, .module = module};
    *is_extensible = false;
    if (!module || !PTXI_TAKE_OPTIONS(diagnostics, ptx_validate_options, &v.options, options))
        return PTX_ERROR_ARGUMENT;
    if (v.options.arch && !ptx_target_name(v.options.arch))
        return ptxi_misuse(diagnostics, "the arch is %d, not a ptx_target such as PTX_SM_80",
                           (int)v.options.arch);
    if (module->is_being_built) {
        (void)ptxi_misuse(diagnostics,
                          "the module is incomplete until ptx_builder_finish completes it");
        return PTX_ERROR_INVALID;
    }
    if (module->is_abandoned)
        return PTX_ERROR_INVALID;
    ptxi_arena_init(&v.scratch, &module->arena.allocator);
    ptxi_apply_rules(&v);
    ptxi_arena_free(&v.scratch);
    v.report.error_count += module->has_syntax_errors;
    ptx_status status = ptxi_report_status(&v.report);
    *is_extensible = status == PTX_OK && !v.report.warning_count && !v.constrains_module;
    return status;
}

ptx_status ptx_validate(const ptx_module *module, const ptx_validate_options *options,
                        ptx_diagnostics *diagnostics) {
    bool is_extensible = false;
    return ptxi_validate_whole(module, options, diagnostics, &is_extensible);
}
