#include "model/module.h"

ptx_module *ptxi_module_new(const ptx_allocator *allocator) {
    ptxi_arena arena;
    ptxi_arena_init(&arena, allocator);
    ptx_module *module = PTXI_NEW(&arena, ptx_module);
    if (!module)
        return NULL;
    module->arena = arena;
    ptxi_arena_init(&module->scratch, allocator);
    ptxi_list_init(&module->statements);
    return module;
}

void ptx_module_free(ptx_module *module) {
    if (!module)
        return;
    PTXI_ARRAY_FREE(&module->arena.allocator, &module->source.markers);
    PTXI_ARRAY_FREE(&module->arena.allocator, &module->source.origins);
    ptxi_arena_free(&module->scratch);
    ptxi_arena_free(&module->arena);
}

const ptx_statement *ptxi_first_directive(const ptxi_list *list, ptx_directive directive) {
    PTXI_EACH_STATEMENT (statement, list)
        if (ptxi_is_directive(statement, directive))
            return statement;
    return NULL;
}

static bool is_header(const ptx_statement *statement) {
    return ptxi_is_directive(statement, PTX_DIRECTIVE_VERSION) ||
           ptxi_is_directive(statement, PTX_DIRECTIVE_TARGET) ||
           ptxi_is_directive(statement, PTX_DIRECTIVE_ADDRESS_SIZE);
}

ptx_statement *ptxi_after_header(const ptx_module *module) {
    ptx_statement *after = module->statements.end.next;
    PTXI_EACH_STATEMENT (statement, &module->statements) {
        if (is_header(statement))
            after = statement->next;
        else if (statement->kind != PTX_STATEMENT_COMMENT &&
                 !ptxi_is_directive(statement, PTX_DIRECTIVE_LINE))
            break;
    }
    return after;
}

static const ptx_statement *header(const ptx_module *module, ptx_directive directive) {
    return module ? ptxi_first_directive(&module->statements, directive) : NULL;
}

ptx_isa_version ptx_module_version(const ptx_module *module) {
    const ptx_statement *version = header(module, PTX_DIRECTIVE_VERSION);
    return PTX_ISA(ptx_operand_bits(ptx_statement_operand(version, 0)),
                   ptx_operand_bits(ptx_statement_operand(version, 1)));
}

ptx_target ptx_module_target(const ptx_module *module) {
    const ptx_statement *directive = header(module, PTX_DIRECTIVE_TARGET);
    for (size_t i = 0; i < ptx_statement_operand_count(directive); i++) {
        ptx_target target = ptx_operand_target(ptx_statement_operand(directive, i));
        if (target)
            return target;
    }
    return PTX_TARGET_NONE;
}

unsigned ptx_module_address_size(const ptx_module *module) {
    const ptx_statement *directive = header(module, PTX_DIRECTIVE_ADDRESS_SIZE);
    return (unsigned)ptx_operand_bits(ptx_statement_operand(directive, 0));
}

ptx_location ptx_module_location_at(const ptx_module *module, uint32_t offset) {
    if (!module || !module->source.text || offset > module->source.length)
        return (ptx_location){0};
    ptx_location location = ptxi_locate(&module->source, (ptxi_span){ptxi_place_at(offset), 1});
    location.length = 0;
    return location;
}

const ptx_statement *ptx_module_statements(const ptx_module *module) {
    return module ? ptxi_list_first(&module->statements) : NULL;
}

const ptx_symbol *ptx_module_find_symbol(const ptx_module *module, const char *name) {
    const ptxi_name *found = module && name ? ptxi_find_name(module, name, strlen(name)) : NULL;
    return found ? ptx_symbol_definition(found->global) : NULL;
}

const ptx_function *ptx_module_find_function(const ptx_module *module, const char *name) {
    return ptx_symbol_function(ptx_module_find_symbol(module, name));
}
