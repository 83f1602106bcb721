/* Explaining why no form of an opcode takes an instruction's modifiers. */
#include "support/phrase.h"
#include "validate/instruction/instruction.h"

enum {
    MOST_CHOICES = 24
};

typedef struct attempt {
    const ptxi_form *form;
    ptxi_fit fit;
    unsigned cost;
} attempt;

/* A set of modifiers. */
typedef struct choices {
    bool has[PTXI_MODIFIER_LIMIT];
    size_t count;
} choices;

static const ptxi_slot *slots_of(const ptxi_form *form) {
    return ptxi_slots + form->slots.first;
}

static void add_members(choices *set, const ptxi_slot *slot) {
    PTXI_EACH_ROW (uint16_t, member, ptxi_words, slot->members)
        set->has[*member] = true;
    set->count = slot->members.count;
}

static ptxi_phrase list_choices(const choices *set) {
    ptxi_phrase list = {0};
    size_t listed = 0;
    for (ptx_modifier m = 1; m < PTXI_MODIFIER_LIMIT && listed < MOST_CHOICES; m++)
        if (set->has[m])
            ptxi_say(&list, "%s.%s", ptxi_separator(listed++, set->count), ptx_modifier_name(m));
    if (listed < set->count)
        ptxi_say(&list, " and %zu more", set->count - listed);
    return list;
}

/* The likeliest mistakes cost least: a missing word, one too many, a wrong type, a wrong word. */
static attempt try_form(const ptxi_form *form, ptx_mnemonic words) {
    attempt result = {.form = form};
    ptxi_fit_modifiers(form, words, &result.fit);
    result.cost = 2 * (unsigned)__builtin_popcount(result.fit.missing);
    for (size_t i = 0; i < words.modifier_count; i++)
        if (result.fit.strays >> i & 1)
            result.cost += ptx_modifier_class_of(words.modifiers[i]) == PTX_CLASS_TYPE ? 3 : 4;
    return result;
}

static attempt closest_form(ptx_mnemonic words) {
    attempt best = {0};
    PTXI_EACH_ROW (ptxi_form, form, ptxi_forms, ptxi_opcode_forms[words.opcode]) {
        attempt next = try_form(form, words);
        if (!best.form || next.cost < best.cost)
            best = next;
    }
    return best;
}

static ptxi_span modifier_span(const ptxi_validator *v, size_t index) {
    const ptxi_mnemonic *mnemonic = v->report.statement->mnemonic;
    ptxi_span span = ptxi_mnemonic_span(v);
    if (span.length != mnemonic->length)
        return span;
    span.length = (uint32_t)strlen(ptx_opcode_name(mnemonic->words.opcode));
    for (size_t i = 0; i <= index; i++) {
        span.place += span.length;
        span.length = 1 + (uint32_t)strlen(ptx_modifier_name(mnemonic->words.modifiers[i]));
    }
    return span;
}

/* The modifiers of the same class that, in place of this one, make the mnemonic legal. */
static choices replacements(ptx_mnemonic words, size_t index, unsigned only_bits) {
    ptx_modifier changed[PTXI_MAX_MODIFIERS];
    memcpy(changed, words.modifiers, words.modifier_count * sizeof changed[0]);
    ptx_modifier_class modifier_class = ptx_modifier_class_of(changed[index]);
    words.modifiers = changed;
    choices set = {0};
    for (ptx_modifier m = 1; modifier_class != PTX_CLASS_OTHER && m < PTXI_MODIFIER_LIMIT; m++) {
        changed[index] = m;
        set.has[m] = ptx_modifier_class_of(m) == modifier_class &&
                     (!only_bits || ptx_type_bits(m) == only_bits) && ptxi_is_described(words);
        set.count += set.has[m];
    }
    return set;
}

/* mul.s32.hi: the word belongs to the name of another opcode. */
static bool help_with_name(ptxi_validator *v, ptx_mnemonic words, size_t index) {
    ptxi_phrase name = {0};
    ptxi_say(&name, "%s.%s", ptx_opcode_name(words.opcode),
             ptx_modifier_name(words.modifiers[index]));
    if (!ptx_opcode_named(name.text))
        return false;
    ptxi_help(&v->report, "%s is the name of an instruction, so nothing may come between its words",
              name.text);
    return true;
}

/* mul.s32: an opcode with one more word takes these modifiers. */
static bool help_with_longer_name(ptxi_validator *v, ptx_mnemonic words) {
    const char *stem = ptx_opcode_name(words.opcode);
    size_t stem_length = strlen(stem);
    ptxi_phrase list = {0};
    for (words.opcode = 1; words.opcode < PTXI_OPCODE_LIMIT; words.opcode++) {
        const char *name = ptx_opcode_name(words.opcode);
        if (strncmp(name, stem, stem_length) != 0 || name[stem_length] != '.' ||
            strchr(name + stem_length + 1, '.') || !ptxi_is_described(words))
            continue;
        char text[PTXI_MNEMONIC_TEXT];
        ptxi_spell_mnemonic(words, text);
        ptxi_say(&list, "%s%s", list.text[0] ? " or " : "", text);
    }
    if (list.text[0])
        ptxi_help(&v->report, "write %s", list.text);
    return list.text[0];
}

static void help_with_stray(ptxi_validator *v, ptx_mnemonic words, size_t index) {
    if (!v->report.latest || help_with_name(v, words, index) || help_with_longer_name(v, words))
        return;
    ptx_modifier others[PTXI_MAX_MODIFIERS];
    ptx_mnemonic without = {words.opcode, others, 0};
    for (size_t i = 0; i < words.modifier_count; i++)
        if (i != index)
            others[without.modifier_count++] = words.modifiers[i];
    choices set = replacements(words, index, ptx_type_bits(words.modifiers[index]));
    if (!set.count)
        set = replacements(words, index, 0);
    char text[PTXI_MNEMONIC_TEXT];
    ptxi_spell_mnemonic(without, text);
    if (set.count && ptxi_is_described(without))
        ptxi_help(&v->report, "write %s, or use %s in its place", text, list_choices(&set).text);
    else if (set.count)
        ptxi_help(&v->report, "in its place, use %s", list_choices(&set).text);
    else if (ptxi_is_described(without))
        ptxi_help(&v->report, "write %s", text);
    else
        ptxi_help(&v->report, "`ptxtool explain %s` lists its forms",
                  ptx_opcode_name(words.opcode));
}

/* The modifier that took the slot which this one wanted, or 0. */
static ptx_modifier rival_of(const attempt *closest, ptx_modifier modifier) {
    for (size_t i = closest->form->slots.count; i-- > 0;)
        if (closest->fit.slots[i] && ptxi_slot_holds(&slots_of(closest->form)[i], modifier))
            return (ptx_modifier)closest->fit.slots[i];
    return PTX_MODIFIER_NONE;
}

static void report_stray(ptxi_validator *v, const attempt *closest, size_t index) {
    const ptxi_mnemonic *mnemonic = v->report.statement->mnemonic;
    ptx_modifier stray = mnemonic->words.modifiers[index];
    const char *name = ptx_modifier_name(stray);
    const char *opcode = ptx_opcode_name(mnemonic->words.opcode);
    ptx_modifier rival = rival_of(closest, stray);
    ptxi_span span = modifier_span(v, index);
    if (!ptxi_opcode_takes(mnemonic->words.opcode, stray))
        ptxi_error(&v->report, span, PTXI_CODE_MODIFIER, "%s does not take .%s", opcode, name);
    else if (rival == stray)
        ptxi_error(&v->report, span, PTXI_CODE_MODIFIER, "%s has one .%s too many", mnemonic->text,
                   name);
    else if (rival && !closest->fit.missing)
        ptxi_error(&v->report, span, PTXI_CODE_MODIFIER, "%s cannot have both .%s and .%s", opcode,
                   ptx_modifier_name(rival), name);
    else
        ptxi_error(&v->report, span, PTXI_CODE_MODIFIER,
                   ".%s does not go with the other modifiers of %s", name, mnemonic->text);
    help_with_stray(v, mnemonic->words, index);
}

static bool takes_count(const ptxi_candidate *candidate, void *count) {
    return ptxi_count_present(candidate->form->operands, candidate->binding.present) ==
           *(size_t *)count;
}

/* The modifiers that, added last, give a mnemonic that takes so many operands. */
static choices additions(ptx_mnemonic words, size_t operand_count) {
    ptx_modifier longer[PTXI_MAX_MODIFIERS + 1];
    memcpy(longer, words.modifiers, words.modifier_count * sizeof longer[0]);
    ptx_mnemonic extended = {words.opcode, longer, words.modifier_count + 1};
    choices set = {0};
    for (ptx_modifier m = 1; m < PTXI_MODIFIER_LIMIT; m++) {
        longer[words.modifier_count] = m;
        set.has[m] = ptxi_find_candidate(extended, takes_count, &operand_count);
        set.count += set.has[m];
    }
    return set;
}

bool ptxi_help_with_added_modifier(ptxi_validator *v) {
    size_t count = v->report.statement->operand_count;
    choices set = additions(v->report.statement->mnemonic->words, count);
    if (set.count)
        ptxi_help(&v->report, "with %s, it would take %zu", list_choices(&set).text, count);
    return set.count != 0;
}

/* Offers what would complete it, or else what the closest form lacks first. */
static void report_missing(ptxi_validator *v, const attempt *closest) {
    const ptxi_mnemonic *mnemonic = v->report.statement->mnemonic;
    const ptxi_slot *slot = &slots_of(closest->form)[__builtin_ctz(closest->fit.missing)];
    ptx_modifier_class modifier_class = ptx_modifier_class_of(ptxi_words[slot->members.first]);
    choices set = {0};
    add_members(&set, slot);
    ptxi_phrase list = list_choices(&set);
    ptxi_phrase lacking = {0};
    if (set.count == 1 || modifier_class == PTX_CLASS_OTHER)
        ptxi_say(&lacking, "%s", list.text);
    else
        ptxi_say(&lacking, "a modifier for its %s", ptxi_text(ptxi_class_names[modifier_class]));
    ptxi_error(&v->report, ptxi_mnemonic_span(v), PTXI_CODE_MODIFIER_MISSING, "%s lacks %s",
               mnemonic->text, lacking.text);
    if (!v->report.latest)
        return;
    choices completions = additions(mnemonic->words, v->report.statement->operand_count);
    ptxi_help(&v->report, "add %s",
              completions.count ? list_choices(&completions).text : list.text);
}

void ptxi_warn_of_ignored_modifier(ptxi_validator *v) {
    ptx_mnemonic words = v->report.statement->mnemonic->words;
    size_t index = ptxi_ignored_modifier(words);
    if (index == words.modifier_count)
        return;
    ptxi_warning(&v->report, modifier_span(v, index), PTXI_CODE_MODIFIER_IGNORED,
                 ".%s means nothing on %s, though ptxas lets it through",
                 ptx_modifier_name(words.modifiers[index]), ptx_opcode_name(words.opcode));
    ptxi_help(&v->report, "remove it");
}

static bool has_the_operands(const ptxi_candidate *candidate, void *statement) {
    const ptx_statement *instruction = statement;
    size_t count = 0;
    PTXI_EACH_SPEC (spec, candidate->form->operands) {
        if (!ptxi_is_present(spec, candidate->binding.present))
            continue;
        const ptx_operand *operand = ptx_statement_operand(instruction, count++);
        if (spec->shape == PTXI_SHAPE_VECTOR &&
            ptx_operand_kind_of(operand) == PTX_OPERAND_VECTOR &&
            operand->count != ptxi_evaluate(spec->argument, &candidate->binding))
            return false;
    }
    return count == instruction->operand_count;
}

/* mma.m16n8k32 of .bf16 lacks only .sp, but its operands may show that the shape is what is wrong.
 */
static bool report_wrong_shape(ptxi_validator *v) {
    const ptx_statement *instruction = v->report.statement;
    ptx_mnemonic words = instruction->mnemonic->words;
    ptx_modifier changed[PTXI_MAX_MODIFIERS];
    size_t index = 0;
    while (index < words.modifier_count &&
           ptx_modifier_class_of(words.modifiers[index]) != PTX_CLASS_SHAPE)
        index++;
    if (index == words.modifier_count || additions(words, instruction->operand_count).count)
        return false;
    memcpy(changed, words.modifiers, words.modifier_count * sizeof changed[0]);
    for (ptx_modifier shape = 1; shape < PTXI_MODIFIER_LIMIT; shape++) {
        changed[index] = shape;
        if (ptx_modifier_class_of(shape) != PTX_CLASS_SHAPE ||
            !ptxi_find_candidate((ptx_mnemonic){words.opcode, changed, words.modifier_count},
                                 has_the_operands, (void *)instruction))
            continue;
        ptxi_error(&v->report, modifier_span(v, index), PTXI_CODE_MODIFIER,
                   ".%s does not go with the other modifiers of %s",
                   ptx_modifier_name(words.modifiers[index]), instruction->mnemonic->text);
        ptxi_help(&v->report, "these types and operands are those of .%s",
                  ptx_modifier_name(shape));
        if (ptxi_mnemonic_span(v).length == instruction->mnemonic->length)
            ptxi_fix(&v->report, modifier_span(v, index), ".%s", ptx_modifier_name(shape));
        return true;
    }
    return false;
}

void ptxi_report_modifiers(ptxi_validator *v) {
    ptx_mnemonic words = v->report.statement->mnemonic->words;
    attempt closest = closest_form(words);
    if ((closest.fit.strays || closest.fit.missing) && v->report.list && report_wrong_shape(v))
        return;
    if (closest.fit.strays) {
        report_stray(v, &closest, (size_t)__builtin_ctz(closest.fit.strays));
    } else if (closest.fit.missing) {
        report_missing(v, &closest);
    } else {
        ptxi_binding binding = {.words = words, .slots = closest.fit.slots};
        ptxi_choose_operands(closest.form, 0, &binding);
        ptxi_report_rule(v, ptxi_broken_rule(closest.form, &binding), closest.fit.slots);
    }
}
