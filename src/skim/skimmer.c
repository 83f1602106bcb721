#include "skim/skimmer.h"

#include "read/number.h"
#include "sema/form/form.h"
#include "skim/labels.h"
#include "skim/pattern.h"
#include "skim/shape.h"

enum {
    FEWEST_SLOTS = 16,
    MOST_SLOTS = 4096,
    BYTES_PER_SLOT = 256
};

/* ---- The shapes that are known ---- */

static bool start(ptxi_reader *reader) {
    size_t slots = FEWEST_SLOTS;
    while (slots < MOST_SLOTS && slots * BYTES_PER_SLOT < (size_t)(reader->end - reader->text))
        slots *= 2;
    reader->shape_slots = slots;
    reader->shapes = ptxi_arena_zeroed(&reader->module->arena, slots, sizeof *reader->shapes);
    reader->patterns = ptxi_arena_zeroed(&reader->module->arena, slots, sizeof *reader->patterns);
    reader->labels = ptxi_block_labels_new(&reader->module->arena);
    return (reader->shapes && reader->patterns && reader->labels) || ptxi_no_memory(reader);
}

/* The tables shrink, or a text with a .target on every other line would spend its time here. */
static void forget_shapes(ptxi_reader *reader) {
    if (!reader->has_shapes)
        return;
    reader->shape_slots /= reader->shape_slots > FEWEST_SLOTS ? 2 : 1;
    memset(reader->shapes, 0, reader->shape_slots * sizeof *reader->shapes);
    memset(reader->patterns, 0, reader->shape_slots * sizeof *reader->patterns);
    reader->has_shapes = false;
}

static inline ptxi_known_shape *slot_of(const ptxi_reader *reader, ptxi_known_shape shape) {
    uint64_t hash = (shape.operands ^ shape.values << 3 ^ (uint64_t)shape.mnemonic->id << 35) *
                    0x9E3779B97F4A7C15U;
    return &reader->shapes[hash >> 52 & (reader->shape_slots - 1)];
}

static inline bool is_known(const ptxi_reader *reader, ptxi_known_shape shape, uint64_t values) {
    shape.values = values;
    const ptxi_known_shape *known = slot_of(reader, shape);
    return known->mnemonic == shape.mnemonic && known->operands == shape.operands &&
           known->values == values;
}

/* What the syntax of an instruction depends on. A call has a grammar of its own. */
static ptxi_evidence read_by(const ptx_statement *instruction) {
    return instruction->mnemonic->words.opcode == PTX_OP_CALL ? PTXI_BY_CONTEXT : PTXI_BY_SHAPE;
}

static void learn_shape(ptxi_reader *reader, ptxi_known_shape shape) {
    const ptx_statement *instruction = reader->position->previous;
    if (!shape.mnemonic || instruction->kind != PTX_STATEMENT_INSTRUCTION)
        return;
    ptxi_evidence evidence =
        reader->is_for_verdict ? ptxi_judged_by(instruction) : read_by(instruction);
    if (evidence == PTXI_BY_SHAPE)
        shape.values = 0;
    if (evidence == PTXI_BY_CONTEXT || shape.values == PTXI_UNKNOWN_VALUES)
        return;
    *slot_of(reader, shape) = shape;
    reader->has_shapes = true;
}

/* ---- Passing repeats ---- */

static inline const char *skip_space(const ptxi_reader *reader, const char *at) {
    if (PTXI_LIKELY(*at == '\n' && at[1] > ' '))
        return at + 1;
    while (at < reader->end && (*at == '\n' || ptxi_is_blank(*at)))
        at++;
    return at;
}

static void pass_to(ptxi_reader *reader, const char *end) {
    if (!reader->is_for_verdict) {
        ptxi_begin_statement(reader);
        ptxi_add_skimmed(reader, end);
    }
    ptxi_advance(reader, end);
}

/* A walk over instructions that repeat. */
typedef struct walk {
    const char *at;
    const char *last;   /* Only what begins before this is passed. */
    const char *passed; /* The end of the latest, or NULL. */
} walk;

static inline void pass_one(const ptxi_reader *reader, walk *w, const char *end) {
    w->passed = end;
    w->at = skip_space(reader, end);
}

/* A run of repeats is rendered as an instruction, and so cannot begin with a label. If this one
 * names a table, the reader will refuse what follows. */
static inline bool pass_label(ptxi_reader *reader, walk *w) {
    const char *end = NULL;
    uint32_t *mark = ptxi_scan_block_label(reader, w->at, &end);
    if (!mark || *end != ':' || !(w->passed || reader->is_for_verdict))
        return false;
    ptxi_mark_declared(reader, mark);
    pass_one(reader, w, end + 1);
    return true;
}

static inline ptxi_pattern *pattern_for(const ptxi_reader *reader, ptxi_pattern_key key) {
    ptxi_pattern *pattern = &reader->patterns[key.hash >> 52 & (reader->shape_slots - 1)];
    __builtin_prefetch(pattern);
    __builtin_prefetch(pattern->registers);
    return pattern;
}

/* Passes instructions while they match their patterns, and gives the place for that of the next
 * one, or NULL. Each key is found an instruction ahead, so that the host need not wait for it. */
static inline ptxi_pattern *pass_by_patterns(const ptxi_reader *reader, walk *w) {
    ptxi_pattern_key key = ptxi_pattern_key_of(w->at);
    ptxi_pattern *pattern = pattern_for(reader, key);
    while (key.length <= PTXI_PATTERN_BYTES) {
        ptxi_prefetch_ahead(w->at);
        walk next = *w;
        pass_one(reader, &next, w->at + key.length);
        if (next.at >= w->last)
            break;
        key = ptxi_pattern_key_of(next.at);
        ptxi_pattern *next_pattern = pattern_for(reader, key);
        if (!ptxi_matches_pattern(pattern, &reader->scopes, w->at))
            return pattern;
        *w = next;
        pattern = next_pattern;
    }
    return NULL;
}

static ptxi_known_shape pass_repeats(ptxi_reader *reader) {
    bool may_pass = reader->mnemonics && reader->end - reader->at > PTXI_LOOKAHEAD;
    walk w = {reader->at, may_pass ? reader->end - PTXI_LOOKAHEAD : reader->at, NULL};
    ptxi_known_shape unknown = {0};
    while (w.at < w.last) {
        ptxi_pattern *pattern = *w.at == '$' ? NULL : pass_by_patterns(reader, &w);
        if (*w.at == '$') {
            if (!pass_label(reader, &w))
                break;
            continue;
        }
        ptxi_known_shape shape;
        const char *end = ptxi_scan_shape(reader, w.at, &shape);
        if (!end)
            break;
        bool is_repeat = is_known(reader, shape, 0);
        if (!is_repeat && !is_known(reader, shape, shape.values)) {
            unknown = shape;
            break;
        }
        if (is_repeat && pattern)
            ptxi_make_pattern(pattern, &reader->scopes, w.at, shape.mnemonic->length,
                              (size_t)(end - w.at));
        pass_one(reader, &w, end);
    }
    if (w.passed)
        pass_to(reader, w.passed);
    return unknown;
}

#define STEPS                                                                                      \
    start, pass_repeats, learn_shape, forget_shapes, ptxi_note_block_label, ptxi_settle_labels

const ptxi_skimmer ptxi_verdict_skimmer = {STEPS, .is_for_verdict = true};
const ptxi_skimmer ptxi_format_skimmer = {STEPS, .is_for_verdict = false};
