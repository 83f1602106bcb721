/* Version and target conditions: judging them against the header, and saying what would do. */
#include "sema/directives.h"
#include "support/phrase.h"
#include "validate/validator.h"

static bool has_target(ptxi_targets targets, ptx_target target) {
    return targets >> target & 1;
}

static ptx_target lowest_of(ptxi_targets targets) {
    ptx_target target = ptxi_next_target(PTX_TARGET_NONE);
    while (target && !has_target(targets, target))
        target = ptxi_next_target(target);
    return target;
}

/* "sm_80 or later", or each target of a set that has no such order. */
static ptxi_phrase list_targets(ptxi_targets targets) {
    ptxi_phrase list = {0};
    ptx_target lowest = lowest_of(targets);
    if (targets == ptxi_targets_from(ptx_target_number(lowest))) {
        ptxi_say(&list, "%s or later", ptx_target_name(lowest));
        return list;
    }
    size_t count = (size_t)__builtin_popcountll(targets);
    size_t listed = 0;
    for (ptx_target target = lowest; target; target = ptxi_next_target(target))
        if (has_target(targets, target))
            ptxi_say(&list, "%s%s", ptxi_separator(listed++, count), ptx_target_name(target));
    return list;
}

static void note_directive(ptxi_validator *v, const ptx_statement *directive, const char *what) {
    if (directive && directive->place && directive != v->report.statement)
        ptxi_note(&v->report, ptxi_statement_span(directive), "the %s is set here", what);
}

/* The nearest target that would do is better advice than the lowest. */
static ptx_target advised_target(const ptxi_validator *v, ptxi_targets targets) {
    ptx_target later = lowest_of(targets & ptxi_targets_from(ptx_target_number(v->target)));
    return later ? later : lowest_of(targets);
}

static void report_target(ptxi_validator *v, ptxi_span span, ptxi_needs needs,
                          const char *subject) {
    ptxi_targets targets = 0;
    for (size_t i = 0; i < needs.count; i++)
        targets |= needs.gates[i].targets;
    ptxi_error(&v->report, span, PTXI_CODE_NEEDS_TARGET,
               "%s needs .target %s, but the target is %s", subject, list_targets(targets).text,
               ptx_target_name(v->target));
    note_directive(v, v->target_directive, "target");
    ptx_target advised = advised_target(v, targets);
    ptx_isa_version version = ptxi_first_version(needs, advised);
    version = version > ptx_target_version(advised) ? version : ptx_target_version(advised);
    if (ptx_target_number(advised) < ptx_target_number(v->target))
        ptxi_help(&v->report, "later targets do not inherit it: write .target %s, or do without it",
                  ptx_target_name(advised));
    else if (v->version && version > v->version)
        ptxi_help(&v->report, "write .version %u.%u and .target %s", PTXI_VERSION_PARTS(version),
                  ptx_target_name(advised));
    else
        ptxi_help(&v->report, "write .target %s", ptx_target_name(advised));
}

static bool check_needs(ptxi_validator *v, ptxi_span span, ptxi_needs needs, const char *format,
                        va_list arguments) __attribute__((format(printf, 4, 0)));
static bool check_needs(ptxi_validator *v, ptxi_span span, ptxi_needs needs, const char *format,
                        va_list arguments) {
    if (v->demands) {
        ptxi_record_demand(v, needs, false);
        return true;
    }
    ptx_isa_version first = ptxi_first_version(needs, v->target);
    if (first != PTXI_NEVER && (!v->version || first <= v->version))
        return true;
    ptxi_phrase subject = {0};
    ptxi_say_list(&subject, format, arguments);
    if (first == PTXI_NEVER) {
        report_target(v, span, needs, subject.text);
        return false;
    }
    ptxi_error(&v->report, span, PTXI_CODE_NEEDS_VERSION,
               "%s needs .version %u.%u or later, but the version is %u.%u", subject.text,
               PTXI_VERSION_PARTS(first), PTXI_VERSION_PARTS(v->version));
    note_directive(v, v->version_directive, "version");
    ptxi_help(&v->report, "write .version %u.%u", PTXI_VERSION_PARTS(first));
    return false;
}

bool ptxi_check_needs(ptxi_validator *v, ptxi_span span, ptxi_needs needs, const char *format,
                      ...) {
    va_list arguments;
    va_start(arguments, format);
    bool holds = check_needs(v, span, needs, format, arguments);
    va_end(arguments);
    return holds;
}

bool ptxi_check_since(ptxi_validator *v, ptxi_span span, ptx_isa_version version, unsigned sm,
                      const char *format, ...) {
    if (!v->demands && v->version >= version && ptx_target_number(v->target) >= sm)
        return true;
    ptxi_gate gate = {ptxi_targets_from(sm), version};
    va_list arguments;
    va_start(arguments, format);
    bool holds = check_needs(v, span, (ptxi_needs){&gate, 1}, format, arguments);
    va_end(arguments);
    return holds;
}

bool ptxi_check_directive_since(ptxi_validator *v) {
    const ptx_statement *directive = v->report.statement;
    const ptxi_directive_info *info = ptxi_directive_info_of(directive->directive);
    return ptxi_check_since(v, ptxi_statement_span(directive), info->version, info->sm, "%s",
                            info->name);
}

bool ptxi_check_removed(ptxi_validator *v, ptxi_span span, ptxi_gate gate, const char *advice,
                        const char *format, ...) {
    if (v->demands)
        ptxi_record_demand(v, (ptxi_needs){&gate, 1}, true);
    if (v->demands || !v->version || v->version < gate.version ||
        !has_target(gate.targets, v->target))
        return true;
    ptxi_phrase message = {0};
    va_list arguments;
    va_start(arguments, format);
    ptxi_say_list(&message, format, arguments);
    va_end(arguments);
    ptxi_say(&message, " is not allowed");
    if (gate.targets != ptxi_targets_from(0))
        ptxi_say(&message, " on %s", list_targets(gate.targets).text);
    if (gate.version)
        ptxi_say(&message, " from .version %u.%u on", PTXI_VERSION_PARTS(gate.version));
    ptxi_error(&v->report, span, PTXI_CODE_REMOVED, "%s", message.text);
    if (advice && *advice)
        ptxi_help(&v->report, "%s", advice);
    return false;
}
