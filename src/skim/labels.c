#include "skim/labels.h"

enum {
    BYTES_PER_LABEL = 16 /* A basic block takes at least about this many. */
};

static const char prefix[] = "$L__BB";

static bool has_prefix(const char *text) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static void begin_function(ptxi_block_labels *labels) {
    labels->stem_length = 0;
    labels->wanted += 2;
    labels->missing = 0;
}

ptxi_block_labels *ptxi_block_labels_new(ptxi_arena *arena) {
    ptxi_block_labels *labels = PTXI_NEW(arena, ptxi_block_labels);
    if (labels)
        begin_function(labels);
    return labels;
}

uint32_t *ptxi_add_mark(ptxi_reader *reader, uint64_t number) {
    ptxi_block_labels *labels = reader->labels;
    if (number >= (size_t)(reader->end - reader->text) / BYTES_PER_LABEL)
        return NULL;
    ptx_allocator arena = ptxi_arena_allocator(&reader->module->arena);
    while (labels->marks.count <= number)
        if (!PTXI_PUSH(&arena, &labels->marks, 0)) {
            ptxi_no_memory(reader);
            return NULL;
        }
    return &labels->marks.items[number];
}

bool ptxi_adopt_stem(ptxi_block_labels *labels, const char *at) {
    if (labels->stem_length || !has_prefix(at))
        return false;
    unsigned length = (unsigned)strlen(prefix);
    while (length < sizeof labels->stem - 1 && ptxi_is_digit(at[length]))
        length++;
    if (at[length] != '_')
        return false;
    memcpy(labels->stem, at, sizeof labels->stem);
    labels->stem_length = length + 1;
    return true;
}

/* The mark for a name that the reader has read, or NULL. */
static uint32_t *mark_of(ptxi_reader *reader, const ptxi_name *name) {
    char text[PTXI_LOOKAHEAD] = {0};
    if (name->length >= sizeof text)
        return NULL;
    const char *end = NULL;
    uint32_t *mark = ptxi_scan_block_label(reader, memcpy(text, name->text, name->length), &end);
    return mark && !*end ? mark : NULL;
}

void ptxi_note_block_label(ptxi_reader *reader, const ptx_symbol *symbol) {
    if (!has_prefix(ptxi_name_of(symbol)))
        return;
    reader->report.error_count += symbol->kind != PTX_SYMBOL_LABEL;
    uint32_t *mark = mark_of(reader, symbol->name);
    if (mark)
        ptxi_mark_declared(reader, mark);
}

/* Gives the validator the passed labels that the statements it will see refer to. It cannot report
 * any other undeclared name, if the instruction with that was passed. */
static void settle_forward(ptxi_reader *reader, ptx_symbol *symbol) {
    if (symbol->kind != PTX_SYMBOL_UNDECLARED || symbol->later)
        return;
    const uint32_t *mark = mark_of(reader, symbol->name);
    if (mark && *mark > reader->labels->wanted) {
        symbol->kind = PTX_SYMBOL_LABEL;
        ptxi_add_declaration(reader, PTX_STATEMENT_LABEL, symbol);
    } else {
        reader->report.error_count++;
    }
}

void ptxi_settle_labels(ptxi_reader *reader) {
    for (size_t i = 0; reader->is_for_verdict && i < reader->scopes.forwards.count; i++)
        settle_forward(reader, reader->scopes.forwards.items[i].symbol);
    reader->report.error_count += reader->labels->missing != 0;
    begin_function(reader->labels);
}
