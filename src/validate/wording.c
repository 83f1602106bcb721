/* Places and phrases for the messages of the module rules. */
#include "validate/rules.h"

#include <inttypes.h>

ptxi_span ptxi_site_span(ptxi_site site) {
    if (site.operand)
        return ptxi_operand_span(site.statement, site.operand);
    const ptx_symbol *symbol = ptx_statement_symbol(site.statement);
    return symbol ? ptxi_symbol_span(symbol) : ptxi_statement_span(site.statement);
}

ptxi_span ptxi_return_to(ptxi_validator *v, ptxi_site site) {
    v->report.function = site.function;
    v->report.statement = site.statement;
    return ptxi_site_span(site);
}

ptxi_site ptxi_declaration_site(const ptx_symbol *symbol) {
    const ptx_function *function = symbol->owner ? symbol->owner : ptx_symbol_function(symbol);
    return (ptxi_site){function, symbol->statement, NULL};
}

bool ptxi_check_before(ptxi_validator *v, ptxi_span span, ptx_isa_version version,
                       const char *feature, const char *advice) {
    ptxi_gate gone = {.targets = ptxi_targets_from(0), .version = version};
    return ptxi_check_removed(v, span, gone, advice, "%s", feature);
}

ptxi_phrase ptxi_phrase_name(const ptx_operand *operand) {
    const ptx_symbol *symbol = ptxi_symbol_of(operand);
    ptxi_phrase phrase = {0};
    ptxi_say(&phrase, "%.*s", (int)sizeof phrase.text, ptxi_name_of(symbol));
    if (ptxi_is_range(symbol))
        ptxi_say(&phrase, "%" PRIu32, operand->index);
    return phrase;
}

ptxi_phrase ptxi_phrase_type(const ptx_variable *variable) {
    ptxi_phrase phrase = {0};
    if (variable->vector)
        ptxi_say(&phrase, ".v%u", variable->vector);
    ptxi_say(&phrase, ".%s", ptx_modifier_name(variable->type));
    for (size_t i = 0; i < variable->rank && i < sizeof phrase.text; i++) {
        if (variable->dimensions[i] == PTX_UNSIZED)
            ptxi_say(&phrase, "[]");
        else
            ptxi_say(&phrase, "[%" PRIu64 "]", variable->dimensions[i]);
    }
    return phrase;
}

ptxi_phrase ptxi_phrase_kind(const ptx_symbol *symbol) {
    static const char *const kinds[] = {
        [PTX_SYMBOL_NONE] = "nothing",
        [PTX_SYMBOL_VARIABLE] = "a register",
        [PTX_SYMBOL_FUNCTION] = "a function",
        [PTX_SYMBOL_LABEL] = "a label",
        [PTX_SYMBOL_SPECIAL_REGISTER] = "a special register",
        [PTX_SYMBOL_PROTOTYPE] = "a .callprototype",
        [PTX_SYMBOL_BRANCH_TARGETS] = "a .branchtargets list",
        [PTX_SYMBOL_CALL_TARGETS] = "a .calltargets list",
        [PTX_SYMBOL_SECTION] = "a section",
        [PTX_SYMBOL_UNDECLARED] = "undeclared",
    };
    ptxi_phrase phrase = {0};
    ptx_modifier space = ptxi_space_of(symbol);
    if (space && space != PTX_REG)
        ptxi_say(&phrase, "a .%s variable", ptx_modifier_name(space));
    else
        ptxi_say(&phrase, "%s", ptxi_is_kernel(symbol) ? "a kernel" : kinds[symbol->kind]);
    return phrase;
}
