/* Which definition each external name means, and whether the other modules agree with it. */
#include "link/linker.h"
#include "sema/layout.h"
#include "validate/rules.h"

#include <inttypes.h>

ptxi_external *ptxi_find_external(const ptxi_linker *l, const char *name) {
    ptxi_external *found = NULL;
    HASH_FIND_STR(l->externals, name, found);
    return found;
}

/* ---- Choosing ---- */

static uint64_t bytes_of(const ptxi_node *node) {
    return ptx_variable_bytes(ptx_symbol_variable(node->symbol));
}

/* Of declarations, one with a size says more, and one that is called is sure to be checked. */
static bool wins(const ptxi_node *node, ptxi_strength strength, const ptxi_external *known) {
    if (strength != known->strength || strength == PTXI_WEAKLY_DEFINED || strength == PTXI_DEFINED)
        return strength > known->strength;
    return bytes_of(node) > bytes_of(known->node) ||
           (node->latest_edge_in && !known->node->latest_edge_in && !bytes_of(known->node));
}

static bool offer(ptxi_linker *l, ptxi_unit *unit, ptxi_node *node) {
    ptxi_arena *table_arena = &l->arena;
    const ptxi_name *name = node->symbol->name;
    ptxi_strength strength = ptxi_strength_of(node->symbol);
    ptxi_external *known = ptxi_find_external(l, name->text);
    if (!known && (known = PTXI_NEW(table_arena, ptxi_external)))
        HASH_ADD_KEYPTR(hh, l->externals, name->text, name->length, known);
    if (!known || !PTXI_WAS_ADDED(known))
        return false;
    if (!known->node || wins(node, strength, known)) {
        known->unit = unit;
        known->node = node;
        known->strength = strength;
    }
    for (const ptx_symbol *each = name->global; each; each = each->later)
        if (ptx_variable_alignment(ptx_symbol_variable(each)) > known->alignment)
            known->alignment = ptx_variable_alignment(each->variable);
    return ptxi_symbol_map_put(&unit->externals, node->symbol, known);
}

/* ---- Comparing ---- */

/* The calling convention tells floats from the rest, and structs from scalars. */
static const char *parameter_difference(const ptx_variable *a, const ptx_variable *b) {
    if (ptx_variable_bytes(a) != ptx_variable_bytes(b))
        return "the size of a parameter";
    if (a->rank != b->rank || a->vector != b->vector ||
        ptx_type_bits(a->type) != ptx_type_bits(b->type) ||
        ptxi_is_float(a->type) != ptxi_is_float(b->type))
        return "the type of a parameter";
    return ptxi_effective_alignment(a) == ptxi_effective_alignment(b)
               ? NULL
               : "the alignment of a parameter";
}

static ptxi_phrase variable_difference(const ptx_variable *own, const ptx_variable *chosen,
                                       bool may_be_smaller) {
    uint64_t bytes = ptx_variable_bytes(own);
    if (own->space != chosen->space)
        return ptxi_phrase_of("is .%s here, but .%s", ptx_modifier_name(own->space),
                              ptx_modifier_name(chosen->space));
    if (own->is_managed != chosen->is_managed)
        return ptxi_phrase_of("is %s", own->is_managed ? ".managed here, but not"
                                                       : "not .managed here, but is");
    if (bytes && bytes != ptx_variable_bytes(chosen) && !may_be_smaller)
        return ptxi_phrase_of("has %" PRIu64 " bytes here, but %" PRIu64, bytes,
                              ptx_variable_bytes(chosen));
    return (ptxi_phrase){0};
}

static bool indexes(const ptx_statement *statement, const ptxi_name *name) {
    for (size_t i = 0; i < statement->operand_count; i++) {
        const ptx_operand *operand = ptxi_operands(statement) + i;
        if (operand->kind == PTX_OPERAND_ELEMENT && ptxi_symbol_of(operand->items)->name == name)
            return true;
    }
    return false;
}

/* Types may differ, unless the module counts in elements, as table[1] does. */
static bool counts_other_elements(const ptxi_unit *unit, const ptx_symbol *own,
                                  const ptx_variable *chosen) {
    if (ptx_type_bits(own->variable->type) == ptx_type_bits(chosen->type) &&
        own->variable->vector == chosen->vector && own->variable->rank == chosen->rank)
        return false;
    for (const ptx_function *f = ptx_module_functions(unit->copier.source); f;
         f = ptx_function_next(f))
        PTXI_EACH_STATEMENT (statement, &f->body)
            if (indexes(statement, own->name))
                return true;
    return false;
}

static void report_mismatch(ptxi_linker *l, const ptxi_unit *unit, const ptx_symbol *own,
                            const ptxi_external *known, const ptx_symbol *other, const char *how) {
    ptxi_error(ptxi_report_in(l, unit), ptxi_symbol_span(own), PTXI_CODE_CONFLICTING_DECLARATION,
               "%s %s in another module", ptxi_name_of(known->node->symbol), how);
    ptxi_note(ptxi_report_in(l, known->unit), ptxi_symbol_span(other), "that one is here");
    ptxi_help(&l->report, "declare it alike in both, as from one header");
}

/* As for nvlink, a declaration that nothing uses may differ. */
static void compare_functions(ptxi_linker *l, const ptxi_unit *unit, const ptxi_node *node,
                              const ptxi_external *known) {
    ptxi_difference difference = ptxi_compare_headings(
        node->symbol->function, known->node->symbol->function, parameter_difference);
    if (difference.what && (node->latest_edge_in || ptxi_is_definition(node->symbol)))
        report_mismatch(l, unit, difference.first, known, difference.second,
                        ptxi_phrase_of("differs in %s from its prototype", difference.what).text);
}

static void compare_variables(ptxi_linker *l, const ptxi_unit *unit, const ptx_symbol *own,
                              const ptxi_external *known) {
    const ptx_symbol *chosen = known->node->symbol;
    ptxi_phrase how = variable_difference(own->variable, chosen->variable,
                                          known->strength == PTXI_COMMONLY_DEFINED &&
                                              ptxi_strength_of(own) == PTXI_COMMONLY_DEFINED);
    if (!*how.text && counts_other_elements(unit, own, chosen->variable))
        how =
            ptxi_phrase_of("is indexed as %s here, but is %s", ptxi_phrase_type(own->variable).text,
                           ptxi_phrase_type(chosen->variable).text);
    if (*how.text)
        report_mismatch(l, unit, own, known, chosen, how.text);
}

static void compare(ptxi_linker *l, const ptxi_unit *unit, const ptxi_node *node,
                    const ptxi_external *known) {
    const ptx_symbol *own = node->symbol;
    const ptx_symbol *chosen = known->node->symbol;
    if (ptxi_strength_of(own) == PTXI_DEFINED) {
        ptxi_error(ptxi_report_in(l, unit), ptxi_symbol_span(own), PTXI_CODE_DUPLICATE,
                   "%s is already defined in another module", ptxi_name_of(own));
        ptxi_note(ptxi_report_in(l, known->unit), ptxi_symbol_span(chosen), "it is defined here");
        ptxi_help(&l->report,
                  "remove one, make one .weak, or take .visible off to keep them apart");
    } else if (own->kind != chosen->kind || ptxi_is_kernel(own) != ptxi_is_kernel(chosen)) {
        report_mismatch(l, unit, own, known, chosen,
                        ptxi_phrase_of("is %s here, but %s", ptxi_phrase_kind(own).text,
                                       ptxi_phrase_kind(chosen).text)
                            .text);
    } else if (own->kind == PTX_SYMBOL_FUNCTION) {
        compare_functions(l, unit, node, known);
    } else {
        compare_variables(l, unit, own, known);
    }
}

/* The driver's own functions may be declared with no linkage. */
static bool is_external(const ptxi_node *node) {
    return ptxi_is_global(node->symbol) &&
           (ptxi_linkage_of_name(node->symbol) || !ptxi_strength_of(node->symbol));
}

void ptxi_resolve_externals(ptxi_linker *l) {
    PTXI_EACH_UNIT(unit, l)
    PTXI_EACH_NODE (node, &unit->copier.graph)
        if (is_external(node) && !offer(l, unit, node)) {
            l->report.out_of_memory = true;
            return;
        }
    PTXI_EACH_UNIT(unit, l)
    PTXI_EACH_NODE (node, &unit->copier.graph) {
        const ptxi_external *known = ptxi_external_of(unit, node);
        if (known && known->node != node)
            compare(l, unit, node, known);
    }
}
