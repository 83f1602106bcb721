/* From a statement back to the line that it was compiled from, through .loc and inlined_at. */
#include "model/source_line.h"

#include "support/diagnostics.h"

enum {
    DEEPEST_INLINING = 32,
    FARTHEST_CALL = 1 << 14, /* In statements, back from an inlined .loc to that of its call. */
    LONGEST_ASM = 1 << 14    /* In bytes. */
};

/* The .loc in force at a statement, or NULL. A pass goes forward, so the walk back usually ends
 * where the previous one began. */
static const ptx_statement *find_loc(ptxi_report *report, const ptx_statement *statement) {
    const ptx_statement *at = statement;
    while (at->kind && at != report->last_located && !ptxi_is_directive(at, PTX_DIRECTIVE_LOC))
        at = at->previous;
    if (at != report->last_located)
        report->last_loc = at->kind ? at : NULL;
    report->last_located = statement;
    return report->last_loc;
}

static ptx_location position_in(const ptx_module *module, const ptx_statement *loc, size_t first) {
    const ptx_statement *file = ptxi_file_numbered(module, ptxi_number_at(loc, first));
    if (!file || !ptxi_number_at(loc, first + 1))
        return (ptx_location){0};
    return (ptx_location){.file = ptxi_file_name(file),
                          .line = (uint32_t)ptxi_number_at(loc, first + 1),
                          .column = (uint32_t)ptxi_number_at(loc, first + 2)};
}

/* The latest earlier .loc with the position that a .loc's inlined_at names, or NULL. */
static const ptx_statement *find_call(const ptx_statement *loc) {
    const ptx_statement *at = loc->previous;
    for (int distance = 0; at->kind && distance < FARTHEST_CALL; distance++, at = at->previous) {
        bool is_same = ptxi_is_directive(at, PTX_DIRECTIVE_LOC);
        for (size_t i = 0; is_same && i < 3; i++)
            is_same = ptxi_number_at(at, i) == ptxi_number_at(loc, PTXI_LOC_INLINED_AT + i);
        if (is_same)
            return at;
    }
    return NULL;
}

/* Fills in a statement's source line and the calls around it, and returns how many there are. */
static size_t find_inlining(ptxi_report *report, const ptx_statement *statement,
                            ptx_location chain[DEEPEST_INLINING]) {
    const ptx_statement *loc =
        statement && report->module->files_by_number ? find_loc(report, statement) : NULL;
    size_t count = loc && (chain[0] = position_in(report->module, loc, 0)).file;
    for (; loc && loc->operand_count > PTXI_LOC_INLINED_AT && count < DEEPEST_INLINING;
         loc = find_call(loc))
        count +=
            (chain[count] = position_in(report->module, loc, PTXI_LOC_INLINED_AT)).file != NULL;
    return count;
}

/* The inner lines are often in a library's headers. */
static size_t users_line(const ptx_location *chain, size_t count) {
    size_t index = 0;
    while (chain[index].file != chain[count - 1].file)
        index++;
    return index;
}

ptx_location ptxi_source_line(ptxi_report *report, const ptx_statement *statement) {
    ptx_location chain[DEEPEST_INLINING];
    size_t count = find_inlining(report, statement, chain);
    return count ? chain[users_line(chain, count)] : (ptx_location){0};
}

void ptxi_set_source(ptxi_report *report, ptx_diagnostic *diagnostic,
                     const ptx_statement *statement) {
    ptx_location chain[DEEPEST_INLINING];
    size_t count = find_inlining(report, statement, chain);
    size_t own = count ? users_line(chain, count) : 0;
    for (size_t i = 0; i < count; i++)
        chain[i].file = ptxi_keep_name(report, chain[i].file);
    if (count)
        diagnostic->source = chain[own];
    if (count < 2 || report->out_of_memory)
        return;
    diagnostic->inlining = ptxi_arena_copy(&report->list->arena, chain, count * sizeof *chain);
    diagnostic->inlining_count = diagnostic->inlining ? count : 0;
    report->out_of_memory |= !diagnostic->inlining;
}

/* The last statement of a function's body that begins at or before a place, or NULL. The search
 * goes on from `known`, if that is not past the place. */
static const ptx_statement *statement_at(const ptx_function *function, const ptx_statement *known,
                                         ptxi_place place) {
    const ptx_statement *at = known && known->place <= place ? known : &function->body.end;
    while (at->next->kind && at->next->place <= place)
        at = at->next;
    return at->kind ? at : NULL;
}

void ptxi_find_source_lines(ptxi_report *report, size_t first) {
    const ptx_function *function = ptx_module_functions(report->module);
    const ptx_statement *statement = NULL;
    for (size_t i = first; function && i < ptx_diagnostics_count(report->list); i++) {
        ptx_diagnostic *diagnostic = report->list->kept.items[i];
        ptxi_place place = ptxi_place_at(diagnostic->location.offset);
        if (!diagnostic->function)
            continue;
        for (const ptx_function *next = NULL;
             (next = ptx_function_next(function)) && next->symbol->statement->place <= place;
             function = next)
            statement = NULL;
        statement = statement_at(function, statement, place);
        ptxi_set_source(report, diagnostic, statement);
    }
}

static bool is_at(const ptxi_source *source, size_t offset, const char *text) {
    return source->length - offset >= strlen(text) &&
           memcmp(source->text + offset, text, strlen(text)) == 0;
}

bool ptxi_is_in_inline_asm(const ptx_module *module, ptxi_place place) {
    if (!module || !ptxi_is_in_text(place) || place > module->source.length)
        return false;
    const ptxi_source *source = &module->source;
    for (size_t at = place - 1; at-- > 0 && place - at < LONGEST_ASM;) {
        if (source->text[at] != '/')
            continue;
        if (is_at(source, at, "// begin inline asm"))
            return true;
        if (is_at(source, at, "// end inline asm"))
            return false;
    }
    return false;
}
