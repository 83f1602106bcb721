#include "isa/wording.h"

#include <string.h>

ptx_target ptxi_lowest_target(ptxi_targets targets) {
    ptx_target target = ptxi_next_target(PTX_TARGET_NONE);
    while (target && !ptxi_has_target(targets, target))
        target = ptxi_next_target(target);
    return target;
}

ptxi_phrase ptxi_list_targets(ptxi_targets targets) {
    ptxi_phrase list = {0};
    ptx_target lowest = ptxi_lowest_target(targets);
    if (targets == ptxi_targets_from(ptx_target_number(lowest))) {
        ptxi_say(&list, "%s or later", ptx_target_name(lowest));
        return list;
    }
    size_t count = (size_t)__builtin_popcountll(targets);
    size_t listed = 0;
    for (ptx_target target = lowest; target; target = ptxi_next_target(target))
        if (ptxi_has_target(targets, target))
            ptxi_say(&list, "%s%s", ptxi_separator(listed++, count), ptx_target_name(target));
    return list;
}

ptxi_phrase ptxi_list_types(uint32_t holders) {
    ptxi_phrase list = {0};
    holders &= ~PTXI_HOLDS_LITERAL;
    size_t count = (size_t)__builtin_popcount(holders);
    for (size_t i = 0; holders; holders &= holders - 1)
        ptxi_say(&list, "%s.%s", ptxi_separator(i++, count),
                 ptx_modifier_name((ptx_modifier)__builtin_ctz(holders)));
    return list;
}

ptxi_phrase ptxi_describe_operand(const ptxi_expectation *expected) {
    ptxi_phrase text = {0};
    ptxi_shape shape = (ptxi_shape)expected->spec->shape;
    if (shape == PTXI_SHAPE_ADDRESS) {
        ptxi_say(&text, "an address in brackets");
    } else if (shape == PTXI_SHAPE_TUPLE) {
        for (size_t i = 0; i < expected->length; i++)
            ptxi_say(&text, "%s%s", i ? ", " : "[", ptxi_text(expected->items[i].spec->name));
        ptxi_say(&text, "]");
    } else if (shape == PTXI_SHAPE_LABEL || shape == PTXI_SHAPE_LIST || shape == PTXI_SHAPE_ANY) {
        ptxi_say(&text, shape == PTXI_SHAPE_LIST ? "a list in parentheses" : "a label or a name");
    } else if (shape == PTXI_SHAPE_VECTOR &&
               (expected->length > 1 || !(expected->spec->attributes & PTXI_BARE))) {
        ptxi_say(&text, "%u .%s value%s in braces", expected->length,
                 ptx_modifier_name(expected->type), expected->length == 1 ? "" : "s");
    } else if (!(expected->holders & ~PTXI_HOLDS_LITERAL)) {
        ptxi_say(&text, "a constant");
    } else if (expected->holders & PTXI_HOLDS_OPAQUE) {
        ptxi_say(&text, "of type %s", ptxi_list_types(expected->holders).text);
    } else {
        ptxi_say(&text, "a .%s register%s", ptx_modifier_name(expected->type),
                 expected->holders & PTXI_HOLDS_LITERAL ? " or constant" : "");
    }
    return text;
}

ptxi_phrase ptxi_list_values(const ptxi_operand_spec *spec) {
    ptxi_phrase allowed = {0};
    size_t listed = 0;
    PTXI_EACH_ROW (ptxi_value_span, span, ptxi_value_spans, spec->values) {
        ptxi_say(&allowed, "%s", ptxi_separator(listed++, spec->values.count));
        if (span->step > 1)
            ptxi_say(&allowed, "a multiple of %lld ", (long long)span->step);
        ptxi_say(&allowed, "%s%lld", span->low < span->high ? "from " : "", (long long)span->low);
        if (span->low < span->high)
            ptxi_say(&allowed, " to %lld", (long long)span->high);
    }
    return allowed;
}

/* In a message, byte 1 and a letter stand for the modifier in a slot. */
ptxi_phrase ptxi_rule_message(const ptxi_rule *rule, const uint16_t *slots) {
    ptxi_phrase message = {0};
    for (const char *at = ptxi_text(rule->message); *at;) {
        int length = (int)strcspn(at, "\1");
        ptxi_say(&message, "%.*s", length, at);
        at += length;
        if (*at) {
            const char *name = ptx_modifier_name((ptx_modifier)slots[at[1] - 'A']);
            ptxi_say(&message, "%s", name ? name : "");
            at += 2;
        }
    }
    return message;
}

char ptxi_constraint_for(ptx_modifier type) {
    switch (ptx_type_bits(type)) {
    case 16:
        return 'h';
    case 32:
        return type == PTX_F32 ? 'f' : 'r';
    case 64:
        return type == PTX_F64 ? 'd' : 'l';
    case 128:
        return 'q';
    default:
        return 0;
    }
}
