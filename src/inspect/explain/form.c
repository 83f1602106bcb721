/* The page for one form of one mnemonic, with every count and type worked out. */
#include "inspect/explain/explain.h"
#include "isa/wording.h"

static void put_summary(ptxi_output *out, ptx_opcode opcode, const ptxi_form *form) {
    size_t index = (size_t)(form - ptxi_forms) - ptxi_opcode_forms[opcode].first;
    const char *summary = ptxi_manual + ptxi_summaries[ptxi_first_summaries[opcode] + index];
    if (*summary)
        ptxi_put_paragraph(out, summary);
}

static const char *use_of(unsigned access) {
    if (access & (PTX_ACCESS_LOAD | PTX_ACCESS_STORE))
        return !(access & PTX_ACCESS_STORE) ? ", loaded from"
               : access & PTX_ACCESS_LOAD   ? ", loaded from and stored to"
                                            : ", stored to";
    if (access & PTX_ACCESS_WRITE)
        return access & PTX_ACCESS_READ ? ", read and written" : ", written";
    return "";
}

// NOLINTNEXTLINE(misc-no-recursion): a tuple holds no other.
static void put_operands(ptxi_output *out, const ptxi_expectation *operands, size_t count,
                         int indent) {
    int width = 0;
    for (size_t i = 0; i < count; i++)
        if ((int)strlen(ptxi_text(operands[i].spec->name)) > width)
            width = (int)strlen(ptxi_text(operands[i].spec->name));
    for (const ptxi_expectation *e = operands; e < operands + count; e++) {
        ptxi_put_format(out, "%*s%-*s  %s", indent, "", width, ptxi_text(e->spec->name),
                        ptxi_describe_operand(e).text);
        if (e->space)
            ptxi_put_format(out, ", in .%s", ptx_modifier_name(e->space));
        if (e->spec->values.count)
            ptxi_put_format(out, ": %s", ptxi_list_values(e->spec).text);
        if (e->spec->attributes & (PTXI_PAIR | PTXI_PAIRED))
            ptxi_put(out, e->spec->attributes & PTXI_PAIRED ? ", then |p" : ", perhaps with |p");
        ptxi_put_format(out, "%s\n", use_of(e->spec->access));
        if (e->items)
            put_operands(out, e->items, e->length, indent + 2);
    }
}

static bool have_same_operands(const ptxi_signature *a, const ptxi_signature *b) {
    for (size_t i = 0; a->count == b->count && i < a->count; i++)
        if (a->operands[i].spec->name != b->operands[i].spec->name ||
            a->operands[i].length != b->operands[i].length)
            return false;
    return a->count == b->count;
}

static void put_alternatives(ptxi_output *out, const ptxi_mnemonic *mnemonic,
                             const ptxi_signature *shown) {
    for (const ptxi_signature *s = mnemonic->signatures; s; s = s->next) {
        const ptxi_signature *first = mnemonic->signatures;
        while (!have_same_operands(first, s))
            first = first->next;
        if (first != s || have_same_operands(s, shown))
            continue;
        ptxi_put(out, s->count ? "  Or: " : "  Or none");
        for (size_t i = 0; i < s->count; i++) {
            const ptxi_expectation *e = &s->operands[i];
            ptxi_put_format(out, "%s%s", i ? ", " : "", ptxi_text(e->spec->name));
            if (e->spec->shape == PTXI_SHAPE_VECTOR && e->length > 1)
                ptxi_put_format(out, " (%u in braces)", e->length);
        }
        ptxi_put_char(out, '\n');
    }
}

static ptxi_targets find_targets(const ptxi_candidate *candidate) {
    ptxi_targets targets = 0;
    for (ptx_target target = 1; target < PTXI_TARGET_LIMIT; target++)
        targets |= (ptxi_targets)(ptxi_first_legal_version(candidate, target) != 0) << target;
    return targets;
}

static void put_caveats(ptxi_output *out, const ptxi_candidate *candidate) {
    PTXI_EACH_ROW (ptxi_rule, rule, ptxi_rules, candidate->form->gate_rules)
        if (rule->kind != PTXI_RULE_NEEDS && ptxi_holds(rule->condition, &candidate->binding))
            ptxi_put_paragraph(
                out, ptxi_phrase_of("%s: %s.",
                                    rule->kind == PTXI_RULE_REMOVED ? "Later PTX refuses it"
                                                                    : "It is undocumented",
                                    ptxi_rule_message(rule, candidate->binding.slots).text)
                         .text);
    if (!candidate->form->semantics || !ptxi_holds(candidate->form->runs_if, &candidate->binding))
        ptxi_put_paragraph(out, "The CPU device does not run it.");
}

/* The example is for a GPU that today's toolkit still compiles for, if there is one. */
static bool put_needs_and_example(ptxi_output *out, const ptxi_mnemonic *mnemonic,
                                  const ptxi_signature *signature) {
    ptxi_candidate candidate = {
        signature->form, {mnemonic->words, signature->slots, signature->present, NULL, NULL}};
    ptxi_targets targets = find_targets(&candidate);
    ptx_target lowest = ptxi_lowest_target(targets);
    ptx_isa_version version = lowest ? ptxi_first_legal_version(&candidate, lowest) : 0;
    if (lowest)
        ptxi_put_format(out, "\nNeeds .version %u.%u and .target %s.\n", PTX_ISA_MAJOR(version),
                        PTX_ISA_MINOR(version), ptxi_list_targets(targets).text);
    else
        ptxi_put(out, "\nNo .version and .target allow it.\n");
    put_caveats(out, &candidate);
    ptx_target current = ptxi_lowest_target(targets & ptxi_targets_from(75));
    return !current ||
           ptxi_put_example(out, mnemonic, signature, ptx_isa_newest_version(), current);
}

/* A mnemonic with no operands stands for its first form. */
static const ptxi_signature *choose_signature(const ptx_statement *instruction) {
    ptxi_match match;
    const ptxi_signature *exact = ptxi_match_form(instruction, &match);
    if (exact || !instruction->operand_count)
        return exact ? exact : instruction->mnemonic->signatures;
    return ptxi_likeliest_signature(instruction);
}

ptx_status ptx_explain_instruction(const ptx_statement *instruction, ptx_writer writer) {
    if (!ptx_instruction_opcode(instruction) || !writer.write)
        return PTX_ERROR_ARGUMENT;
    const ptxi_mnemonic *mnemonic = instruction->mnemonic;
    const ptxi_signature *signature = choose_signature(instruction);
    if (!signature)
        return PTX_ERROR_NOT_FOUND;
    ptxi_output out;
    ptxi_output_init(&out, writer);
    ptxi_put(&out, mnemonic->text);
    ptxi_put_char(&out, '\n');
    put_summary(&out, mnemonic->words.opcode, signature->form);
    ptxi_put(&out, signature->count ? "\nOperands:\n" : "\nOperands: none\n");
    put_operands(&out, signature->operands, signature->count, 2);
    put_alternatives(&out, mnemonic, signature);
    return put_needs_and_example(&out, mnemonic, signature) ? ptxi_output_finish(&out)
                                                            : PTX_ERROR_MEMORY;
}
