#include "input.h"

#include "../common/show.h"
#include "allocator.h"
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 128 * 1024 /* Smaller files are quicker to read than to map. */
};

/* More than the library takes, so that it is the library that names the limit. */
#define ENOUGH_TO_REFUSE ((size_t)1 << 31)

static bool map_text(input *file, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size < FIRST_CAPACITY || lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;
    void *text = map_file(descriptor, (size_t)status.st_size);
    if (!text)
        return false;
    file->text = text;
    file->length = (size_t)status.st_size;
    file->is_mapped = true;
    return true;
}

static bool read_stream(input *file, int descriptor) {
    size_t capacity = 0;
    while (file->length < ENOUGH_TO_REFUSE) {
        if (file->length == capacity) {
            capacity = capacity ? 2 * capacity : FIRST_CAPACITY;
            char *grown = realloc(file->text, capacity);
            if (!grown)
                return false;
            file->text = grown;
        }
        ssize_t count = read(descriptor, file->text + file->length, capacity - file->length);
        if (count <= 0)
            return count == 0;
        file->length += (size_t)count;
    }
    return true;
}

/* Returns NULL, or why it failed. */
static const char *load_text(input *file, bool is_stdin, bool may_map) {
    int descriptor = is_stdin ? STDIN_FILENO : open(file->path, O_RDONLY);
    if (descriptor < 0)
        return strerror(errno);
    bool loaded = (may_map && map_text(file, descriptor)) || read_stream(file, descriptor);
    const char *failure = loaded ? NULL : strerror(errno);
    if (!is_stdin)
        close(descriptor);
    return failure;
}

static ptx_read_options read_options(const input *file) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.file_name = file->name;
    options.allocator = &huge_page_allocator;
    options.borrow_text = true;
    options.exact_length = true;
    options.lines_before = file->part.lines_before;
    return options;
}

static const char *read_module(input *file, const request *asked) {
    file->validation = asked->validation;
    file->validation.relocatable |= file->part.is_relocatable;
    ptx_status status = ptx_diagnostics_new(NULL, &file->diagnostics);
    if (status != PTX_OK)
        return ptx_status_message(status);
    ptx_diagnostics_set_limit(file->diagnostics, asked->limit);
    if (asked->needs_no_module)
        return NULL;
    ptx_read_options options = read_options(file);
    status = ptx_read(file->text + file->part.start, file->part.end - file->part.start, &options,
                      file->diagnostics, &file->module);
    file->has_syntax_errors = status == PTX_ERROR_INVALID;
    return file->module ? NULL : ptx_status_message(status);
}

ptx_status input_check(input *file) {
    ptx_read_options options = read_options(file);
    return ptx_check(file->text + file->part.start, file->part.end - file->part.start, &options,
                     &file->validation, file->diagnostics);
}

ptx_status input_format(const input *file, ptx_style style, ptx_diagnostics *diagnostics,
                        ptx_writer writer) {
    ptx_read_options options = read_options(file);
    return ptx_format(file->text, file->length, &options, style, diagnostics, writer);
}

static bool find_next_part(input *file) {
    while (next_fatbin_module(file->text, file->length, &file->part)) {
        file->part_number++;
        if (!file->only_for || ptx_target_runs_on(file->part.arch, file->only_for))
            return true;
    }
    return false;
}

/* Where the GPU runs none of a listing's modules, all are read, and each then says why. */
static const char *find_first_part(input *file, const request *asked) {
    if (!asked->reads_listings || !is_fatbin_listing(file->text, file->length)) {
        file->part.end = file->length;
        return NULL;
    }
    input for_gpu = *file;
    for_gpu.only_for = asked->validation.arch;
    if (find_next_part(&for_gpu))
        *file = for_gpu;
    else if (!find_next_part(file))
        return "cuobjdump found machine code there, and no PTX";
    return NULL;
}

static bool read_part(input *file, const request *asked) {
    if (!file->failure)
        file->failure = read_module(file, asked);
    if (file->failure)
        complain("cannot read %s: %s", file->name, file->failure);
    return !file->failure;
}

bool input_open(input *file, const char *path, const request *asked) {
    bool is_stdin = strcmp(path, "-") == 0;
    *file = (input){.path = path, .name = is_stdin ? "<stdin>" : path};
    file->failure = load_text(file, is_stdin, !asked->copies_input);
    if (!file->failure)
        file->failure = find_first_part(file, asked);
    return read_part(file, asked);
}

bool input_next(input *file, const request *asked) {
    if (file->failure || !file->part_number || !find_next_part(file))
        return false;
    ptx_module_free(file->module);
    ptx_diagnostics_free(file->diagnostics);
    file->module = NULL;
    read_part(file, asked);
    return true;
}

void input_close(input *file) {
    ptx_module_free(file->module);
    ptx_diagnostics_free(file->diagnostics);
    if (file->is_mapped)
        unmap_file(file->text, file->length);
    else
        free(file->text);
}

void show_diagnostics(ptx_diagnostics *list, const request *asked) {
    show_list(list, asked->colored);
    ptx_diagnostics_clear(list);
}

void input_show_diagnostics(input *file, const request *asked) {
    ptx_diagnostics_sort(file->diagnostics);
    show_diagnostics(file->diagnostics, asked);
}

int with_input(const char *path, const request *asked, input_action *action) {
    input file;
    int status = input_open(&file, path, asked) ? action(&file, asked) : EXIT_TROUBLE;
    input_show_diagnostics(&file, asked);
    input_close(&file);
    return status;
}

int with_each_input(const request *asked, input_action *action) {
    int status = EXIT_FINE;
    for (size_t i = 0; i < asked->operand_count && !output_has_failed(); i++)
        status = worse(status, with_input(asked->operands[i], asked, action));
    return status;
}
