/* From text straight to its rendering. Most instructions need only their white space changed, so a
 * skim leaves them as text. A text with anything to report is read in full, for its diagnostics. */
#include "render/printer.h"
#include "skim/skimmer.h"
#include "support/misuse.h"

/* Copies up to sixteen bytes, and stops at the first that may not stay as it is. Gives the count.
 */
static inline unsigned copy_unchanged(ptxi_printer *printer, const char *at) {
    ptxi_lanes bytes = ptxi_load_lanes(at);
    ptxi_lanes has_space_after = ptxi_load_lanes(at + 1) == ' ';
    ptxi_lanes is_respaced = printer->is_readable ? ~has_space_after : has_space_after;
    unsigned count = ptxi_run_of(
        ptxi_lane_bits(~((bytes == ';') | (bytes == '\t') | ((bytes == ',') & is_respaced) |
                         ((bytes == '{') & has_space_after))));
    char *room = ptxi_room(&printer->out, sizeof bytes);
    memcpy(room, &bytes, sizeof bytes);
    ptxi_fill_to(&printer->out, room + count);
    return count;
}

/* Gives the end of the instruction. */
static inline const char *respace_instruction(ptxi_printer *printer, const char *at) {
    for (;;) {
        unsigned count = copy_unchanged(printer, at);
        at += count;
        if (count == PTXI_BYTE_LANES)
            continue;
        if (*at == ',')
            ptxi_print_comma(printer);
        else if (*at != '\t')
            ptxi_put_char(&printer->out, *at);
        else if (at[-1] != ' ')
            ptxi_put_char(&printer->out, ' ');
        if (*at == ';')
            return at + 1;
        at += 1 + (at[1] == ' ');
    }
}

static const char *copy_label(ptxi_printer *printer, const char *at, const char *limit) {
    const char *end = ptxi_skip_name_bytes(at, limit) + 1;
    ptxi_put_bytes(&printer->out, at, (size_t)(end - at));
    return end;
}

static void print_skimmed(ptxi_printer *printer, const ptx_operand *text) {
    const char *end = text->string + text->count;
    for (const char *at = text->string;;) {
        at = *at == '$' ? copy_label(printer, at, end) : respace_instruction(printer, at);
        if (at == end)
            return;
        unsigned newlines = 0;
        for (; *at <= ' '; at++)
            newlines += *at == '\n';
        if (newlines > 1 && printer->is_readable)
            ptxi_put_char(&printer->out, '\n');
        ptxi_begin_line(printer, printer->depth - (*at == '$'));
    }
}

/* PTX_ERROR_INVALID, and no module, if there may be anything to report. */
static ptx_status skim(const char *text, size_t length, const ptx_read_options *options,
                       ptx_module **module) {
    ptx_diagnostics *found = NULL;
    ptx_status status = ptx_diagnostics_new(options->allocator, &found);
    if (status != PTX_OK)
        return status;
    ptx_diagnostics_set_limit(found, 1);
    status = ptxi_skim(text, length, options, &ptxi_format_skimmer, found, module);
    if (status != PTX_ERROR_MEMORY && (status != PTX_OK || ptx_diagnostics_count(found))) {
        status = PTX_ERROR_INVALID;
        ptx_module_free(*module);
        *module = NULL;
    }
    ptx_diagnostics_free(found);
    return status;
}

ptx_status ptx_format(const char *text, size_t length, const ptx_read_options *options,
                      ptx_style style, ptx_diagnostics *diagnostics, ptx_writer writer) {
    ptx_read_options given;
    if (!ptxi_can_render(style, writer) ||
        !PTXI_TAKE_OPTIONS(diagnostics, ptx_read_options, &given, options))
        return PTX_ERROR_ARGUMENT;
    given.borrow_text = true;
    ptx_module *module = NULL;
    ptx_status status = skim(text, length, &given, &module);
    if (status == PTX_ERROR_INVALID)
        status = ptx_read(text, length, &given, diagnostics, &module);
    if (status == PTX_OK)
        status = ptxi_render(module, NULL, style, writer, print_skimmed);
    ptx_module_free(module);
    return status;
}
