#include "show.h"

#include "names.h"
#include "platform.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_SOURCE = 16 * 1024 * 1024
};

/* The file that was last quoted, with a NUL for the end of each line. */
typedef struct source {
    const char *path;
    char *text;
    size_t length;
} source;

/* A .file directive may name anything, and to open a pipe or a device could wait for ever. */
static void load(source *s, const char *path) {
    struct stat status;
    free(s->text);
    *s = (source){.path = path};
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size > LARGEST_SOURCE)
        return;
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    if ((s->text = calloc((size_t)status.st_size + 1, 1)))
        s->length = fread(s->text, 1, (size_t)status.st_size, file);
    fclose(file);
    if (s->length && memchr(s->text, '\0', s->length))
        s->length = 0;
    for (size_t i = 0; i < s->length; i++)
        if (s->text[i] == '\n')
            s->text[i] = '\0';
}

static const char *quote(void *context, const ptx_location *place) {
    source *s = context;
    if (!s->path || strcmp(s->path, place->file) != 0)
        load(s, place->file);
    size_t at = s->length >= 3 && memcmp(s->text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    for (uint32_t line = 1; line < place->line && at < s->length; line++)
        at += strlen(s->text + at) + 1;
    return at < s->length ? s->text + at : NULL;
}

static const char *demangle(void *context, const char *name) {
    (void)context;
    return demangled(name);
}

void show_list(const ptx_diagnostics *list, bool colored) {
    source last = {0};
    ptx_print_options options = {sizeof options,   .source_line = quote, .source_name = demangle,
                                 .context = &last, .colored = colored,   .merges_repeats = true};
    (void)ptx_print_list(list, &options, ptx_file_writer(stderr));
    free(last.text);
}
