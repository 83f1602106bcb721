#include "validate/validator.h"

ptxi_span ptxi_mnemonic_span(const ptxi_validator *v) {
    const ptx_statement *instruction = v->report.statement;
    const ptxi_mnemonic *mnemonic = instruction->mnemonic;
    const ptxi_source *source = &v->module->source;
    if (!ptxi_is_in_text(instruction->place))
        return ptxi_statement_span(instruction);
    size_t at = instruction->place - 1;
    bool is_spelled_so = at + mnemonic->length <= source->length &&
                         memcmp(source->text + at, mnemonic->text, mnemonic->length) == 0;
    return is_spelled_so ? (ptxi_span){ptxi_place_at(at), mnemonic->length}
                         : ptxi_statement_span(instruction);
}
