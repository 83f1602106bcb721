/* The labels that LLVM gives to basic blocks, such as $L__BB4_61. They are most of the names in a
 * compiler's output. Those of a function share a stem, so a skim keeps only a mark for each number.
 *
 * Any other kind of declaration of such a name, and any fault, leaves the text to a full read. */
#ifndef PTXI_SKIM_LABELS_H
#define PTXI_SKIM_LABELS_H

#include "read/number.h"
#include "read/reader.h"

typedef struct ptxi_block_labels {
    char stem[PTXI_BYTE_LANES]; /* That of the function's first. */
    unsigned stem_length;       /* 0 before that. */
    /* The mark of a label that this function names but has not declared. One more says that it has.
     * Lower marks are those of earlier functions. */
    uint32_t wanted;
    size_t missing;             /* How many are marked as wanted. */
    PTXI_ARRAY(uint32_t) marks; /* By number. */
} ptxi_block_labels;

/* NULL without memory. */
ptxi_block_labels *ptxi_block_labels_new(ptxi_arena *arena);

/* Makes room for a number's mark, and gives that. NULL if the text is too short for so many labels,
 * or if the read has stopped for want of memory. */
uint32_t *ptxi_add_mark(ptxi_reader *reader, uint64_t number);

/* Takes the stem of the name at `at` if the function has none yet, and says whether it did. */
bool ptxi_adopt_stem(ptxi_block_labels *labels, const char *at);

/* If the text at `at` is the stem and a number that has a mark, gives that and sets *end. Otherwise
 * NULL. PTXI_LOOKAHEAD bytes must be readable. */
static inline uint32_t *ptxi_scan_block_label(ptxi_reader *reader, const char *at,
                                              const char **end) {
    ptxi_block_labels *labels = reader->labels;
    unsigned same =
        ptxi_run_of(ptxi_lane_bits(ptxi_load_lanes(at) == ptxi_load_lanes(labels->stem)));
    if (PTXI_UNLIKELY(labels->stem_length - 1 >= same) && !ptxi_adopt_stem(labels, at))
        return NULL;
    uint64_t number = 0; /* A negative one is too large for any text. */
    *end = ptxi_scan_short_integer(at + labels->stem_length, &number);
    if (!*end)
        return NULL;
    return number < labels->marks.count ? &labels->marks.items[number]
                                        : ptxi_add_mark(reader, number);
}

static inline void ptxi_mark_wanted(ptxi_block_labels *labels, uint32_t *mark) {
    labels->missing += *mark < labels->wanted;
    *mark = *mark < labels->wanted ? labels->wanted : *mark;
}

/* A label in an inner block has a scope that the marks do not show. */
static inline void ptxi_mark_declared(ptxi_reader *reader, uint32_t *mark) {
    ptxi_block_labels *labels = reader->labels;
    reader->report.error_count += *mark > labels->wanted || reader->scopes.outer.count != 1;
    labels->missing -= *mark == labels->wanted;
    *mark = labels->wanted + 1;
}

/* These are the skimmer's note_declaration and end_body. */
void ptxi_note_block_label(ptxi_reader *reader, const ptx_symbol *symbol);
void ptxi_settle_labels(ptxi_reader *reader);

#endif
