/* The header of a linked module: the highest of its inputs'. */
#include "link/linker.h"

static const ptx_statement *directive_of(const ptxi_unit *unit, ptx_directive directive) {
    const ptx_statement *found = ptxi_first_directive(&unit->copier.source->statements, directive);
    return found ? found
                 : ptxi_first_directive(&unit->copier.source->statements, PTX_DIRECTIVE_TARGET);
}

static void report_conflict(ptxi_linker *l, const ptxi_unit *unit, const ptxi_unit *other,
                            ptx_directive directive, const char *own, const char *theirs) {
    ptxi_error(ptxi_report_in(l, unit), ptxi_statement_span(directive_of(unit, directive)),
               PTXI_CODE_LINK_HEADER,
               "this module has %s, so it cannot be linked with one that has %s", own, theirs);
    ptxi_note(ptxi_report_in(l, other), ptxi_statement_span(directive_of(other, directive)),
              "the other is here");
}

static bool has_keyword(const ptxi_unit *unit, ptx_keyword keyword) {
    const ptx_statement *target = directive_of(unit, PTX_DIRECTIVE_TARGET);
    for (size_t i = 0; i < ptx_statement_operand_count(target); i++)
        if (ptx_operand_keyword(ptx_statement_operand(target, i)) == keyword)
            return true;
    return false;
}

static ptx_target target_of(const ptxi_unit *unit) {
    return ptx_module_target(unit->copier.source);
}

/* sm_100a is above sm_100f, which is above sm_100. */
static unsigned rank_of(ptx_target target) {
    char suffix = ptxi_target_suffix(target);
    return 3 * ptx_target_number(target) + (suffix == 'a' ? 2 : suffix == 'f');
}

static void check_agreement(ptxi_linker *l, const ptxi_unit *unit, const ptxi_unit *highest) {
    static const char *const sizes[] = {"32-bit addresses", "64-bit addresses"};
    static const char *const modes[] = {"texmode_unified", "texmode_independent"};
    bool is_wide = ptx_module_address_size(unit->copier.source) == 64;
    bool is_independent = has_keyword(unit, PTX_KEYWORD_TEXMODE_INDEPENDENT);
    if (!ptx_target_runs_on(target_of(unit), target_of(highest)))
        report_conflict(l, unit, highest, PTX_DIRECTIVE_TARGET, ptx_target_name(target_of(unit)),
                        ptx_target_name(target_of(highest)));
    if (is_wide != (ptx_module_address_size(highest->copier.source) == 64))
        report_conflict(l, unit, highest, PTX_DIRECTIVE_ADDRESS_SIZE, sizes[is_wide],
                        sizes[!is_wide]);
    if (is_independent != has_keyword(highest, PTX_KEYWORD_TEXMODE_INDEPENDENT))
        report_conflict(l, unit, highest, PTX_DIRECTIVE_TARGET, modes[is_independent],
                        modes[!is_independent]);
}

void ptxi_link_headers(ptxi_linker *l) {
    const ptxi_unit *highest = l->units;
    ptx_isa_version version = l->b->copied_version;
    PTXI_EACH_UNIT(unit, l)
    highest = rank_of(target_of(unit)) > rank_of(target_of(highest)) ? unit : highest;
    PTXI_EACH_UNIT(unit, l)
    check_agreement(l, unit, highest);
    ptx_value target[] = {ptx_literal(PTX_OPERAND_TARGET, target_of(highest)),
                          ptx_literal(PTX_OPERAND_KEYWORD, PTX_KEYWORD_TEXMODE_INDEPENDENT)};
    ptx_emit_directive(
        l->b, PTX_DIRECTIVE_VERSION,
        PTXI_LIST(ptx_value, (ptx_int(PTX_ISA_MAJOR(version)), ptx_int(PTX_ISA_MINOR(version)))));
    ptx_emit_directive(l->b, PTX_DIRECTIVE_TARGET, target,
                       1 + has_keyword(highest, PTX_KEYWORD_TEXMODE_INDEPENDENT));
    if (ptx_module_address_size(highest->copier.source) == 64)
        ptx_emit_directive(l->b, PTX_DIRECTIVE_ADDRESS_SIZE, PTXI_LIST(ptx_value, (ptx_int(64))));
}
