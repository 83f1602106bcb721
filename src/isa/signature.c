/* Works out, once for each mnemonic, everything about its operands that the modifiers decide. */
#include "isa/match.h"

#include <string.h>

typedef struct resolver {
    ptxi_arena *arena;
    const ptxi_signature **link; /* Where the next signature goes. */
} resolver;

static void set_holders(ptxi_expectation *expected, const ptxi_binding *binding) {
    const ptxi_operand_spec *spec = expected->spec;
    uint32_t holders = spec->shape == PTXI_SHAPE_ADDRESS ? PTXI_HOLDS_ADDRESS : 0;
    PTXI_EACH_ROW (uint16_t, choice, ptxi_words, spec->types) {
        uint16_t type = (uint16_t)ptxi_evaluate(*choice, binding);
        expected->type = expected->type ? expected->type : type;
        holders |= ptxi_modifiers[type].holders;
        holders |= spec->attributes & PTXI_WIDER ? ptxi_modifiers[type].wider_holders : 0;
    }
    expected->holders = (holders | spec->added_holders) & ~spec->removed_holders;
}

uint32_t ptxi_undocumented_holders(const ptxi_expectation *expected) {
    const ptxi_operand_spec *spec = expected->spec;
    return spec->undocumented_holders |
           (ptxi_modifiers[expected->type].undocumented_holders & ~spec->added_holders);
}

static uint32_t plain_holders(const ptxi_expectation *expected) {
    const ptxi_operand_spec *spec = expected->spec;
    bool is_scalar =
        spec->shape == PTXI_SHAPE_VALUE ||
        (spec->shape == PTXI_SHAPE_VECTOR && expected->length == 1 && spec->attributes & PTXI_BARE);
    if (!is_scalar || spec->attributes & (PTXI_PAIRED | PTXI_SELECTED))
        return 0;
    return expected->holders & ~ptxi_undocumented_holders(expected) & ~PTXI_HOLDS_OPAQUE &
           ~(spec->values.count ? PTXI_HOLDS_LITERAL : 0);
}

static bool expect_all(ptxi_arena *arena, ptxi_rows operands, const ptxi_binding *binding,
                       ptxi_expectation *expected) {
    PTXI_EACH_SPEC (spec, operands) {
        if (!ptxi_is_present(spec, binding->present))
            continue;
        *expected = (ptxi_expectation){.spec = spec};
        if (spec->shape == PTXI_SHAPE_VECTOR) {
            expected->length = (uint16_t)ptxi_evaluate(spec->argument, binding);
        } else if (spec->shape == PTXI_SHAPE_ADDRESS && spec->argument) {
            expected->space = (uint16_t)ptxi_evaluate(spec->argument, binding);
        } else if (spec->shape == PTXI_SHAPE_TUPLE) {
            expected->length = (uint16_t)ptxi_count_present(spec->items, binding->present);
            ptxi_expectation *items = ptxi_arena_take(arena, expected->length * sizeof *items);
            if (!items || !expect_all(arena, spec->items, binding, items))
                return false;
            expected->items = items;
        }
        set_holders(expected, binding);
        expected->plain_holders = plain_holders(expected);
        expected++;
    }
    return true;
}

/* Returns true, which stops the search, when memory runs out. */
static bool add_signature(const ptxi_candidate *candidate, void *context) {
    resolver *state = context;
    const ptxi_form *form = candidate->form;
    size_t count = ptxi_count_present(form->operands, candidate->binding.present);
    ptxi_signature *signature =
        ptxi_arena_take(state->arena, sizeof *signature + count * sizeof signature->operands[0]);
    if (!signature)
        return true;
    *signature = (ptxi_signature){.form = form,
                                  .effects = ptxi_effects_of(candidate),
                                  .present = candidate->binding.present,
                                  .count = (uint8_t)count,
                                  .looks_at_operands = form->operand_rules.count ||
                                                       form->checks.count || form->registers};
    memcpy(signature->slots, candidate->binding.slots, sizeof signature->slots);
    *state->link = signature;
    state->link = &signature->next;
    return !expect_all(state->arena, form->operands, &candidate->binding, signature->operands);
}

bool ptxi_resolve(ptxi_arena *arena, ptx_mnemonic words, const ptxi_signature **signatures) {
    resolver state = {arena, signatures};
    *signatures = NULL;
    return !ptxi_find_candidate(words, add_signature, &state);
}
