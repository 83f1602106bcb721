/* What the independent texturing mode asks of instructions. */
#include "validate/rules.h"

static void report(ptxi_validator *v, const ptx_operand *operand, const char *fault) {
    PTXI_ERROR(v, ptxi_span_here(v, operand), TEXTURE_MODE, "in texmode_independent, %s", fault);
    PTXI_HELP(v, "name a .samplerref, as in [texture, sampler, {x, y}], or use the unified mode");
}

/* The second operand is the one in brackets. */
void ptxi_check_texture_mode(ptxi_validator *v, const ptxi_signature *signature) {
    if (!v->texmode_independent)
        return;
    const ptx_operand *source = &ptxi_operands(v->report.statement)[1];
    const ptxi_expectation *expected = &signature->operands[1];
    const ptx_operand *items = ptxi_has_items(source) ? source->items : source;
    if (expected->length == 2)
        report(v, source, "a fetch needs a sampler after its texture");
    for (size_t i = 0; i < expected->length; i++) {
        const ptx_variable *variable = ptx_symbol_variable(ptx_operand_symbol(&items[i]));
        if (expected->items[i].holders & ptxi_type_bit(PTX_SAMPLERREF) && variable &&
            variable->type == PTX_TEXREF)
            report(v, &items[i], "a .texref cannot stand for a sampler");
    }
}
