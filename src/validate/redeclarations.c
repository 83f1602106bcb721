/* Names that are declared twice: duplicates, declarations with their definitions, and aliases. */
#include "validate/rules.h"

static const char *linkage_name(ptx_linkage linkage) {
    return linkage ? ptxi_linkage_name(linkage) : "internal";
}

static void report_duplicate(ptxi_validator *v, const ptx_symbol *symbol, const ptx_symbol *other) {
    bool is_range = ptxi_is_range(symbol);
    if (is_range == ptxi_is_range(other))
        PTXI_ERROR(v, ptxi_symbol_span(symbol), DUPLICATE, "%s%s is already %s",
                   ptxi_name_of(symbol), is_range ? "<>" : "",
                   symbol->owner ? "declared in this block" : "defined");
    else
        PTXI_ERROR(v, ptxi_symbol_span(symbol), DUPLICATE,
                   "%s is also declared by the range %s<%u>",
                   ptxi_name_of(is_range ? other : symbol), ptxi_name_of(is_range ? symbol : other),
                   (is_range ? symbol : other)->variable->range);
    ptxi_note_declaration(&v->report, other);
    PTXI_HELP(v, symbol->owner ? "rename one of them, or put each in braces of its own"
                               : "rename or remove one of them");
}

static void report_conflict(ptxi_validator *v, const ptx_symbol *symbol, const char *now,
                            const ptx_symbol *other, const char *before) {
    PTXI_ERROR(v, ptxi_symbol_span(symbol), CONFLICTING_DECLARATION,
               "%s is %s here, but was declared as %s", ptxi_name_of(symbol), now, before);
    ptxi_note_declaration(&v->report, other);
}

/* ---- Variables ---- */

static bool same_shape(const ptx_variable *a, const ptx_variable *b) {
    if (a->type != b->type || a->vector != b->vector || a->rank != b->rank)
        return false;
    for (size_t i = 1; i < a->rank; i++)
        if (a->dimensions[i] != b->dimensions[i])
            return false;
    return true;
}

static void redeclare_variable(ptxi_validator *v, const ptx_symbol *symbol, const ptxi_node *node) {
    const ptx_variable *now = symbol->variable;
    const ptx_variable *before = node->symbol->variable;
    bool defines = now->linkage != PTX_LINKAGE_EXTERN;
    uint64_t bytes = ptxi_storage_bytes(now);
    uint64_t bytes_before = ptxi_storage_bytes(before);
    if (defines && before->linkage != PTX_LINKAGE_EXTERN) {
        report_duplicate(v, symbol, node->symbol);
        return;
    }
    if (!same_shape(now, before) || (bytes && bytes_before && bytes != bytes_before)) {
        report_conflict(v, symbol, ptxi_phrase_type(now).text, node->symbol,
                        ptxi_phrase_type(before).text);
    } else if (now->linkage == PTX_LINKAGE_INTERNAL) {
        report_conflict(v, symbol, "internal", node->symbol, ".extern");
        PTXI_HELP(v, "make the definition .visible");
    }
}

/* ---- Functions ---- */

static const char *parameter_difference(const ptx_variable *a, const ptx_variable *b) {
    if (!same_shape(a, b) || ptx_variable_bytes(a) != ptx_variable_bytes(b))
        return "the type of a parameter";
    if (a->space != b->space)
        return "the state space of a parameter";
    if (ptxi_effective_alignment(a) != ptxi_effective_alignment(b))
        return "the alignment of a parameter";
    return NULL;
}

static ptxi_difference compare_lists(const ptxi_list *first, const ptxi_list *second,
                                     ptxi_parameter_rule *rule, ptxi_difference count) {
    const ptx_symbol *a = ptxi_first_parameter(first);
    const ptx_symbol *b = ptxi_first_parameter(second);
    for (; a && b; a = ptxi_next_parameter(a), b = ptxi_next_parameter(b)) {
        const char *what = rule(a->variable, b->variable);
        if (what)
            return (ptxi_difference){what, a, b};
    }
    return a || b ? count : (ptxi_difference){0};
}

static bool same_directive(const ptx_function *first, const ptx_function *second,
                           ptx_directive directive) {
    const ptx_statement *a = ptxi_first_directive(&first->directives, directive);
    const ptx_statement *b = ptxi_first_directive(&second->directives, directive);
    return !a == !b && ptxi_number_at(a, 0) == ptxi_number_at(b, 0);
}

ptxi_difference ptxi_compare_headings(const ptx_function *first, const ptx_function *second,
                                      ptxi_parameter_rule *rule) {
    ptxi_difference whole = {"the number of results", first->symbol, second->symbol};
    ptxi_difference found = compare_lists(&first->results, &second->results, rule, whole);
    whole.what = "the number of parameters";
    return found.what ? found : compare_lists(&first->parameters, &second->parameters, rule, whole);
}

ptxi_difference ptxi_compare_signatures(const ptx_function *first, const ptx_function *second) {
    ptxi_difference found = ptxi_compare_headings(first, second, parameter_difference);
    if (found.what || same_directive(first, second, PTX_DIRECTIVE_NORETURN))
        return found;
    return (ptxi_difference){".noreturn", first->symbol, second->symbol};
}

static ptxi_difference compare_declarations(const ptx_function *first, const ptx_function *second) {
    ptxi_difference found = ptxi_compare_signatures(first, second);
    if (found.what)
        return found;
    found = (ptxi_difference){NULL, first->symbol, second->symbol};
    if (!same_directive(first, second, PTX_DIRECTIVE_ABI_PRESERVE))
        found.what = ".abi_preserve";
    else if (!same_directive(first, second, PTX_DIRECTIVE_ABI_PRESERVE_CONTROL))
        found.what = ".abi_preserve_control";
    else if (first->unified && second->unified &&
             memcmp(first->unified, second->unified, 2 * sizeof(uint64_t)) != 0)
        found.what = "the identifier of .unified";
    return found;
}

/* A declaration that names no linkage inherits any but .extern. */
static bool linkages_agree(ptx_linkage first, ptx_linkage next) {
    return next == first || (next == PTX_LINKAGE_INTERNAL && first != PTX_LINKAGE_EXTERN);
}

static void redeclare_function(ptxi_validator *v, const ptx_symbol *symbol, const ptxi_node *node) {
    const ptx_symbol *other = node->symbol;
    const ptx_function *now = symbol->function;
    const ptx_function *before = other->function;
    if (before->has_body) {
        report_duplicate(v, symbol, other);
        if (!now->has_body)
            PTXI_HELP(v, "remove this declaration, or move it before the definition");
        return;
    }
    ptxi_difference difference = compare_declarations(before, now);
    if (!linkages_agree(before->linkage, now->linkage)) {
        report_conflict(v, symbol, linkage_name(now->linkage), other,
                        linkage_name(before->linkage));
        PTXI_HELP(v, before->linkage == PTX_LINKAGE_EXTERN
                         ? "a function that this module defines is not .extern; give both the "
                           "linkage of the definition"
                         : "give both the same linkage");
    } else if (difference.what) {
        PTXI_ERROR(v, ptxi_symbol_span(difference.second), CONFLICTING_DECLARATION,
                   "%s differs from its earlier declaration in %s", ptxi_name_of(symbol),
                   difference.what);
        PTXI_NOTE(v, ptxi_symbol_span(difference.first), "the earlier one is here");
    }
}

/* ---- Every declaration ---- */

static bool is_private_to_ptxas(const char *name) {
    return strcmp(name, "A7") == 0 || strcmp(name, "%stackend") == 0 ||
           strcmp(name, "%stackinit_entry") == 0;
}

static void check_not_reserved(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptxi_name *name = symbol->name;
    bool is_special = name->text[0] == '%' && ptxi_find_special(name->text, name->length);
    if (ptxi_is_range(symbol) || !(is_special || is_private_to_ptxas(name->text)))
        return;
    PTXI_ERROR(v, ptxi_symbol_span(symbol), RESERVED_NAME, "%s is %s", name->text,
               is_special ? "a special register" : "a name that ptxas keeps for itself");
    PTXI_HELP(v, "choose another name; only inside a function may this one be declared");
}

static void compare_with_earlier(ptxi_validator *v, const ptx_symbol *symbol) {
    const ptx_symbol *earlier = symbol->earlier;
    bool is_function = symbol->kind == PTX_SYMBOL_FUNCTION;
    const ptxi_node *node = ptxi_node_of(&v->rules->graph, symbol);
    if ((symbol->flags | earlier->flags) & PTXI_BROKEN)
        return;
    if ((symbol->owner && !is_function) || ptxi_is_range(symbol) || ptxi_is_range(earlier))
        report_duplicate(v, symbol, earlier);
    else if (symbol->kind != earlier->kind || ptxi_is_kernel(symbol) != ptxi_is_kernel(earlier))
        report_conflict(v, symbol, ptxi_phrase_kind(symbol).text, earlier,
                        ptxi_phrase_kind(earlier).text);
    else if (node && is_function)
        redeclare_function(v, symbol, node);
    else if (node)
        redeclare_variable(v, symbol, node);
}

void ptxi_validate_name(ptxi_validator *v, const ptx_symbol *symbol) {
    ptxi_mark(v, symbol, PTXI_MARK_DECLARED);
    if (!symbol->owner)
        check_not_reserved(v, symbol);
    if (symbol->earlier)
        compare_with_earlier(v, symbol);
}
