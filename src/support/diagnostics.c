#include "support/diagnostics.h"

#include <stdlib.h>
#include <string.h>

enum {
    WORD_TAIL = 60,
    WORD_HEAD = PTXI_LONGEST_WHOLE_WORD - 3 - WORD_TAIL
};

/* The order of arrival breaks ties, since qsort is not stable. */
typedef struct numbered_diagnostic {
    ptx_diagnostic diagnostic;
    size_t arrival;
} numbered_diagnostic;

ptx_status ptx_diagnostics_new(const ptx_allocator *allocator, ptx_diagnostics **list) {
    if (!list)
        return PTX_ERROR_ARGUMENT;
    ptx_allocator chosen = ptxi_allocator_or_default(allocator);
    *list = ptxi_allocate(&chosen, 1, sizeof **list);
    if (!*list)
        return PTX_ERROR_MEMORY;
    ptxi_arena_init(&(*list)->arena, &chosen);
    (*list)->limit = PTX_DEFAULT_DIAGNOSTIC_LIMIT;
    return PTX_OK;
}

void ptx_diagnostics_clear(ptx_diagnostics *list) {
    if (!list)
        return;
    PTXI_ARRAY_FREE(&list->arena.allocator, &list->kept);
    ptxi_arena_free(&list->arena);
    memset(list->totals, 0, sizeof list->totals);
}

void ptx_diagnostics_free(ptx_diagnostics *list) {
    if (!list)
        return;
    ptx_diagnostics_clear(list);
    ptx_allocator allocator = list->arena.allocator;
    ptxi_release(&allocator, list, 1, sizeof *list);
}

void ptx_diagnostics_set_limit(ptx_diagnostics *list, size_t limit) {
    if (list)
        list->limit = limit;
}

size_t ptx_diagnostics_count(const ptx_diagnostics *list) {
    return list ? list->kept.count : 0;
}

const ptx_diagnostic *ptx_diagnostics_at(const ptx_diagnostics *list, size_t index) {
    return list && index < list->kept.count ? list->kept.items[index] : NULL;
}

size_t ptx_diagnostics_total(const ptx_diagnostics *list, ptx_severity severity) {
    return list && (unsigned)severity <= PTX_SEVERITY_ERROR ? list->totals[severity] : 0;
}

static int by_position(const void *a, const void *b) {
    const numbered_diagnostic *left = *(const numbered_diagnostic *const *)a;
    const numbered_diagnostic *right = *(const numbered_diagnostic *const *)b;
    if (left->diagnostic.location.offset != right->diagnostic.location.offset)
        return left->diagnostic.location.offset < right->diagnostic.location.offset ? -1 : 1;
    return (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

void ptx_diagnostics_sort(ptx_diagnostics *list) {
    if (list && list->kept.count > 1)
        qsort(list->kept.items, list->kept.count, sizeof(ptx_diagnostic *), by_position);
}

bool ptxi_diagnostics_admit(ptx_diagnostics *list, ptx_severity severity) {
    return list && list->totals[severity]++ < list->limit;
}

ptx_diagnostic *ptxi_diagnostics_append(ptx_diagnostics *list) {
    numbered_diagnostic *added = PTXI_NEW(&list->arena, numbered_diagnostic);
    if (!added || !PTXI_PUSH(&list->arena.allocator, &list->kept, &added->diagnostic))
        return NULL;
    added->arrival = list->kept.count;
    added->diagnostic.message = "";
    return &added->diagnostic;
}

ptx_diagnostic *ptxi_diagnostics_append_note(ptx_diagnostics *list, ptx_diagnostic *parent) {
    ptx_diagnostic *note = PTXI_NEW(&list->arena, ptx_diagnostic);
    const ptx_diagnostic **notes =
        ptxi_arena_zeroed(&list->arena, parent->note_count + 1, sizeof(ptx_diagnostic *));
    if (!note || !notes)
        return NULL;
    for (size_t i = 0; i < parent->note_count; i++)
        notes[i] = parent->notes[i];
    notes[parent->note_count++] = note;
    parent->notes = notes;
    note->code = parent->code;
    note->message = "";
    return note;
}

/* Returns the new length. */
static size_t shorten_words(char *text) {
    char *to = text;
    for (const char *from = text; *from;) {
        size_t length = 1 + strcspn(from + 1, " ");
        if (length > PTXI_LONGEST_WHOLE_WORD) {
            memmove(to, from, WORD_HEAD);
            memset(to + WORD_HEAD, '.', 3);
            to += WORD_HEAD + 3;
            from += length - WORD_TAIL;
            length = WORD_TAIL;
        }
        memmove(to, from, length);
        to += length;
        from += length;
    }
    return (size_t)(to - text);
}

const char *ptxi_diagnostics_format(ptx_diagnostics *list, const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    char *whole = length < 0 ? NULL : ptxi_allocate(&list->arena.allocator, (size_t)length + 1, 1);
    if (!whole)
        return NULL;
    (void)vsnprintf(whole, (size_t)length + 1, format, arguments);
    const char *text = ptxi_arena_string(&list->arena, whole, shorten_words(whole));
    ptxi_release(&list->arena.allocator, whole, (size_t)length + 1, 1);
    return text;
}
