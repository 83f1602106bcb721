/* A sampler operand in the unified texturing mode, which has no samplers. */
#include "validate/validator.h"

/* ptxas miscounts the operands that follow one, which only the plainer fetches survive. */
static bool is_tolerated(ptx_mnemonic words) {
    return words.opcode != PTX_OP_TEX_LEVEL && words.opcode != PTX_OP_TEX_GRAD &&
           !ptxi_mnemonic_has(words, PTX_CUBE) && !ptxi_mnemonic_has(words, PTX_ACUBE);
}

void ptxi_check_stray_sampler(ptxi_validator *v, const ptxi_signature *signature) {
    const ptx_statement *fetch = v->report.statement;
    const ptx_operand *source = &ptxi_operands(fetch)[1];
    if (v->texmode_independent || signature->operands[1].length < 3)
        return;
    bool passes = is_tolerated(fetch->mnemonic->words);
    ptxi_diagnose(&v->report, passes ? PTX_SEVERITY_WARNING : PTX_SEVERITY_ERROR,
                  ptxi_operand_span(fetch, &source->items[1]), PTXI_CODE_TEXTURE_MODE,
                  "in texmode_unified, a fetch takes no sampler");
    ptxi_help(&v->report, "remove it, or add texmode_independent to .target");
}
