#include "input.h"

#include "allocator.h"
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_CAPACITY = 128 * 1024 /* Smaller files are quicker to read than to map. */
};

/* More than the library takes, so that it is the library that names the limit. */
#define ENOUGH_TO_REFUSE ((size_t)1 << 31)

static bool map_file(input *file, int descriptor) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size < FIRST_CAPACITY || lseek(descriptor, 0, SEEK_CUR) != 0)
        return false;
    void *text = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (text == MAP_FAILED)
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
    int descriptor = is_stdin ? STDIN_FILENO : open(file->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return strerror(errno);
    bool loaded = (may_map && map_file(file, descriptor)) || read_stream(file, descriptor);
    const char *failure = loaded ? NULL : strerror(errno);
    if (!is_stdin)
        close(descriptor);
    return failure;
}

static const char *read_module(input *file, const request *asked) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.file_name = file->name;
    options.allocator = &huge_page_allocator;
    options.borrow_text = true;
    options.exact_length = true;
    ptx_status status = ptx_diagnostics_new(NULL, &file->diagnostics);
    if (status != PTX_OK)
        return ptx_status_message(status);
    ptx_diagnostics_set_limit(file->diagnostics, asked->limit);
    status = ptx_read(file->text, file->length, &options, file->diagnostics, &file->module);
    file->has_syntax_errors = status == PTX_ERROR_INVALID;
    return file->module ? NULL : ptx_status_message(status);
}

bool input_open(input *file, const char *path, const request *asked) {
    bool is_stdin = strcmp(path, "-") == 0;
    *file = (input){.path = path, .name = is_stdin ? "<stdin>" : path};
    file->failure = load_text(file, is_stdin, !asked->copies_input);
    if (!file->failure)
        file->failure = read_module(file, asked);
    if (file->failure)
        complain("cannot read %s: %s", file->name, file->failure);
    return !file->failure;
}

void input_close(input *file) {
    ptx_module_free(file->module);
    ptx_diagnostics_free(file->diagnostics);
    if (file->is_mapped)
        munmap(file->text, file->length);
    else
        free(file->text);
}

void show_diagnostics(ptx_diagnostics *list, const request *asked) {
    (void)ptx_diagnostics_print(list, asked->colored ? PTX_PRINT_COLORED : PTX_PRINT_TEXT,
                                ptx_file_writer(stderr));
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
