/* The ways in: text in memory, a file, a snippet for the builder, and a lone mnemonic. */
#include "read/grammar.h"
#include "read/mnemonic.h"
#include "read/skim.h"
#include "support/diagnostics.h"
#include "support/misuse.h"
#include "support/platform.h"

#include <errno.h>
#include <sys/stat.h>

enum {
    PIPE_CHUNK = 64 * 1024
};

static const char byte_order_mark[] = "\xEF\xBB\xBF";

static void read_statements(ptxi_reader *reader) {
    reader->module->has_byte_order_mark = ptxi_at_text(reader, byte_order_mark);
    if (reader->module->has_byte_order_mark)
        reader->at += strlen(byte_order_mark);
    if (ptxi_refuse_foreign(reader))
        return;
    ptxi_advance(reader, reader->at);
    if (reader->at == reader->end && !reader->report.error_count)
        ptxi_refuse_empty(reader);
    ptxi_read_module_statements(reader);
}

/* `text` lives as long as the module, unless it is over the limit. */
static ptx_status read_module(ptx_module *module, const char *text, size_t length,
                              const ptxi_skimmer *skimmer, ptx_diagnostics *diagnostics) {
    bool fits = length <= PTX_MAX_INPUT_BYTES;
    if (fits && !ptxi_source_set_text(&module->source, &module->arena, text, length, !skimmer))
        return PTX_ERROR_MEMORY;
    ptxi_reader reader;
    ptxi_reader_start(&reader, module, text, fits ? length : 0, diagnostics);
    if (fits) {
        size_t known = ptx_diagnostics_count(diagnostics);
        reader.skimmer = skimmer;
        reader.is_for_verdict = skimmer && skimmer->is_for_verdict;
        if (!skimmer || skimmer->start(&reader))
            read_statements(&reader);
        if (module->files_by_number && !reader.report.out_of_memory)
            ptxi_find_source_lines(&reader.report, known);
    } else {
        (void)PTXI_REFUSE(&reader, ((ptxi_word){text, 0}), PTXI_CODE_INPUT_LIMIT,
                          "the text is over the limit of %d bytes", PTX_MAX_INPUT_BYTES);
        ptxi_abandon(&reader);
    }
    return ptxi_reader_finish(&reader);
}

static ptx_status new_module(const ptx_read_options *options, const char *default_name,
                             ptx_module **module) {
    *module = ptxi_module_new(options->allocator);
    if (!*module)
        return PTX_ERROR_MEMORY;
    (*module)->source.lines_before = (uint32_t)options->lines_before;
    const char *name = options->file_name ? options->file_name : default_name;
    if (name)
        (*module)->source.file_name = ptxi_arena_string(&(*module)->arena, name, strlen(name));
    return !name || (*module)->source.file_name ? PTX_OK : PTX_ERROR_MEMORY;
}

static ptx_status hand_over(ptx_status status, ptx_module **module) {
    if (status != PTX_OK && status != PTX_ERROR_INVALID) {
        int cause = errno;
        ptx_module_free(*module);
        *module = NULL;
        errno = cause;
    }
    return status;
}

ptx_status ptxi_skim(const char *text, size_t length, const ptx_read_options *options,
                     const ptxi_skimmer *skimmer, ptx_diagnostics *diagnostics,
                     ptx_module **module) {
    ptx_read_options given;
    if (module)
        *module = NULL;
    if (!module || (!text && length) ||
        !PTXI_TAKE_OPTIONS(diagnostics, ptx_read_options, &given, options))
        return PTX_ERROR_ARGUMENT;
    bool fits = length <= PTX_MAX_INPUT_BYTES;
    if (fits && length && !text[length - 1] && !given.exact_length)
        length--;
    text = length ? text : "";
    ptx_status status = new_module(&given, NULL, module);
    if (status == PTX_OK && fits && !given.borrow_text)
        text = ptxi_arena_copy(&(*module)->arena, text, length);
    if (status == PTX_OK)
        status = text ? read_module(*module, text, length, skimmer, diagnostics) : PTX_ERROR_MEMORY;
    return hand_over(status, module);
}

ptx_status ptx_read(const char *text, size_t length, const ptx_read_options *options,
                    ptx_diagnostics *diagnostics, ptx_module **module) {
    return ptxi_skim(text, length, options, NULL, diagnostics, module);
}

/* Reads into the module's arena, to the end or to just over the limit. A regular file takes one
 * block; a pipe takes ever larger ones. */
static ptx_status load(ptx_module *module, FILE *file, const char **text, size_t *length) {
    struct stat facts;
    if (fstat(fileno(file), &facts) != 0)
        return PTX_ERROR_IO;
    bool is_sized = S_ISREG(facts.st_mode) && facts.st_size > 0;
    if (is_sized && facts.st_size > PTX_MAX_INPUT_BYTES) {
        *length = (size_t)PTX_MAX_INPUT_BYTES + 1;
        return PTX_OK;
    }
    for (size_t room = is_sized ? (size_t)facts.st_size + 1 : PIPE_CHUNK;;) {
        char *block = ptxi_arena_take(&module->arena, room);
        if (!block)
            return PTX_ERROR_MEMORY;
        *text = memcpy(block, *text, *length);
        *length += fread(block + *length, 1, room - *length, file);
        if (*length < room || *length > PTX_MAX_INPUT_BYTES)
            return ferror(file) ? PTX_ERROR_IO : PTX_OK;
        room = room > PTX_MAX_INPUT_BYTES / 4 ? (size_t)PTX_MAX_INPUT_BYTES + 1 : room * 4;
    }
}

static ptx_status read_path(ptx_module *module, const char *path, ptx_diagnostics *diagnostics) {
    FILE *file = fopen(path, PTXI_READ_MODE);
    if (!file)
        return PTX_ERROR_IO;
    const char *text = "";
    size_t length = 0;
    ptx_status status = load(module, file, &text, &length);
    int cause = errno;
    (void)fclose(file);
    errno = cause;
    return status == PTX_OK ? read_module(module, text, length, NULL, diagnostics) : status;
}

ptx_status ptx_read_file(const char *path, const ptx_read_options *options,
                         ptx_diagnostics *diagnostics, ptx_module **module) {
    ptx_read_options given;
    if (module)
        *module = NULL;
    if (!module || !path || !PTXI_TAKE_OPTIONS(diagnostics, ptx_read_options, &given, options))
        return PTX_ERROR_ARGUMENT;
    ptx_status status = new_module(&given, path, module);
    return hand_over(status == PTX_OK ? read_path(*module, path, diagnostics) : status, module);
}

ptx_status ptxi_read_snippet(ptx_module *module, const ptxi_snippet *snippet,
                             ptx_diagnostics *diagnostics) {
    if (snippet->length > PTX_MAX_INPUT_BYTES)
        return PTX_ERROR_ARGUMENT;
    ptxi_list statements;
    ptxi_list_init(&statements);
    ptxi_reader reader;
    ptxi_reader_start(&reader, module, snippet->text, snippet->length, diagnostics);
    reader.snippet = snippet;
    reader.position = &statements.end;
    reader.report.function = reader.function = snippet->function;
    ptxi_advance(&reader, reader.at);
    ptxi_read_body(&reader);
    ptxi_settle_forwards(&reader, &statements);
    ptx_status status = ptxi_reader_finish(&reader);
    if (status == PTX_OK)
        ptxi_move_statements(&statements, snippet->position);
    return status;
}

/* Reads into an empty module, so that mistakes get the reader's own messages. */
static ptx_status read_lone_mnemonic(ptx_module *module, const char *text,
                                     ptx_diagnostics *diagnostics, ptx_mnemonic *words) {
    size_t length = strnlen(text, PTX_MAX_INPUT_BYTES);
    if (!ptxi_source_set_text(&module->source, &module->arena, text, length, true))
        return PTX_ERROR_MEMORY;
    ptxi_reader reader;
    ptxi_reader_start(&reader, module, text, length, diagnostics);
    ptxi_advance(&reader, reader.at);
    const ptxi_mnemonic *mnemonic = ptxi_read_mnemonic(&reader);
    if (mnemonic && reader.at < reader.end)
        ptxi_expected(&reader, "a modifier, or the end of the mnemonic");
    else if (mnemonic && mnemonic->bank)
        (void)PTXI_REFUSE(&reader, ptxi_since(&reader, text), PTXI_CODE_SYNTAX,
                          "a ptx_mnemonic cannot hold the number of a .const bank");
    else if (mnemonic)
        *words = mnemonic->words;
    return ptxi_reader_finish(&reader);
}

ptx_status ptx_read_mnemonic(const char *text, ptx_modifier *modifiers, size_t capacity,
                             ptx_diagnostics *diagnostics, ptx_mnemonic *mnemonic) {
    if (mnemonic)
        *mnemonic = (ptx_mnemonic){0};
    if (!text || (!modifiers && capacity) || !mnemonic)
        return PTX_ERROR_ARGUMENT;
    ptx_mnemonic words = {0};
    ptx_module *module = ptxi_module_new(diagnostics ? &diagnostics->arena.allocator : NULL);
    ptx_status status =
        module ? read_lone_mnemonic(module, text, diagnostics, &words) : PTX_ERROR_MEMORY;
    if (status == PTX_OK && words.modifier_count > capacity)
        status = ptxi_misuse(diagnostics, "%s has %zu modifiers, but the array has room for %zu",
                             text, words.modifier_count, capacity);
    for (size_t i = 0; status == PTX_OK && i < words.modifier_count; i++)
        modifiers[i] = words.modifiers[i];
    if (status == PTX_OK)
        *mnemonic = (ptx_mnemonic){words.opcode, modifiers, words.modifier_count};
    ptx_module_free(module);
    return status;
}
