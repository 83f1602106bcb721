/* Writing one thread's instructions, with their values. */
#include "execute/warp.h"
#include "isa/formats.h"

#include <ptx/render.h>

enum {
    VALUE_COLUMN = 56
};

ptxi_mask ptxi_traced_lane(const ptxi_warp *w) {
    const ptxi_launch *launch = w->worker->launch;
    const ptx_cpu_options *options = &launch->machine->options;
    const uint32_t *at = w->block->position;
    ptx_dim3 block = options->traced_block;
    ptx_dim3 thread = options->traced_thread;
    if (!options->trace.write || at[0] != block.x || at[1] != block.y || at[2] != block.z ||
        thread.x >= launch->block[0] || thread.y >= launch->block[1] ||
        thread.z >= launch->block[2])
        return 0;
    uint32_t number = (thread.z * launch->block[1] + thread.y) * launch->block[0] + thread.x;
    return number / PTXI_LANES == w->index ? 1U << number % PTXI_LANES : 0;
}

static void say_value(ptxi_phrase *text, uint64_t value, ptx_modifier type, unsigned bits) {
    ptx_type_kind kind = ptx_type_lanes(type) == 1 ? ptx_type_kind_of(type) : PTX_TYPE_BITS;
    bits = ptx_type_bits(type) && ptx_type_bits(type) < bits ? ptx_type_bits(type) : bits;
    value = ptxi_low_bits(value, bits);
    if (kind == PTX_TYPE_FLOAT)
        ptxi_say(text, "%.*g", bits == 64 ? 17 : 9, ptxi_decode_float(ptxi_format_of(type), value));
    else if (bits == 64 && value + UINT32_MAX > 2 * (uint64_t)UINT32_MAX)
        ptxi_say(text, "0x%" PRIx64, value);
    else if (kind == PTX_TYPE_INTEGER && ptx_type_is_signed(type))
        ptxi_say(text, "%" PRId64, ptxi_sign_extend(value, bits));
    else
        ptxi_say(text, kind == PTX_TYPE_BITS && value > UINT16_MAX ? "0x%" PRIx64 : "%" PRIu64,
                 value);
}

static ptxi_phrase values_of(const ptxi_warp *w, const ptxi_decoded *decoded, unsigned lane,
                             bool are_results) {
    ptxi_phrase text = {""};
    for (size_t index = 0; index < decoded->arg_count; index++) {
        const ptxi_arg *arg = &decoded->args[index];
        for (size_t i = 0; i < arg->count && are_results == ((arg->access & PTX_ACCESS_WRITE) != 0);
             i++) {
            ptxi_say(&text, "%s", text.text[0] ? ", " : "");
            if (arg->is_address)
                ptxi_say(&text, "[0x%" PRIx64 "]", ptxi_arg_value(w, arg, lane));
            else
                say_value(&text, ptxi_get(w, arg->refs[i], lane), arg->type, arg->refs[i].bits);
        }
    }
    return text;
}

/* Keeps a statement on one line, with single spaces. */
static bool append_words(void *context, const char *bytes, size_t length) {
    ptxi_phrase *text = context;
    size_t used = strlen(text->text);
    for (size_t i = 0; i < length && used + 1 < sizeof text->text; i++)
        if ((unsigned char)bytes[i] > ' ')
            text->text[used++] = bytes[i];
        else if (used && text->text[used - 1] != ' ')
            text->text[used++] = ' ';
    text->text[used] = '\0';
    return true;
}

static void write_line(ptxi_launch *launch, const ptx_statement *statement, const char *results,
                       const char *sources) {
    ptx_writer writer = launch->machine->options.trace;
    ptxi_phrase instruction = {""};
    char line[3 * sizeof(ptxi_phrase) + 2 * (size_t)VALUE_COLUMN];
    (void)ptx_render_statement(launch->image->module, statement, PTX_STYLE_READABLE,
                               (ptx_writer){append_words, &instruction});
    int length =
        snprintf(line, sizeof line, "%5u  %-*s%s%s%s",
                 ptx_statement_location(launch->image->module, statement).line, VALUE_COLUMN,
                 instruction.text, results, *results && *sources ? " <- " : "", sources);
    while (line[length - 1] == ' ')
        length--;
    line[length++] = '\n';
    launch->has_trace_failed =
        launch->has_trace_failed || !writer.write(writer.context, line, (size_t)length);
}

/* An instruction that has to wait for other lanes has no results yet. */
const ptxi_op *ptxi_run_traced(ptxi_warp *w, const ptxi_op *op, unsigned lane) {
    const ptxi_decoded *decoded = op->decoded;
    bool runs = ptxi_guarded_lanes(w, op) >> lane & 1;
    ptxi_phrase sources = runs ? values_of(w, decoded, lane, false) : ptxi_phrase_of("skipped");
    const ptxi_op *next = op->run(w, op, w->active);
    if (decoded->is_instruction)
        write_line(w->worker->launch, decoded->statement,
                   runs && next ? values_of(w, decoded, lane, true).text : "", sources.text);
    return next;
}
