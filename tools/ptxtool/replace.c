#include "replace.h"

#include "../common/platform.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_NAME "/.ptxtool-XXXXXX"

/* What is to be written: the text of a file that was read, formatted, or else a module. */
typedef struct contents {
    const input *file;
    const ptx_module *module;
    ptx_style style;
} contents;

/* Closes the descriptor. `original` is the file that it is to replace, if any. */
static const char *write_contents(int descriptor, const struct stat *original, contents wanted) {
    FILE *stream = fdopen(descriptor, "w");
    if (!stream) {
        close(descriptor);
        return ptx_status_message(PTX_ERROR_MEMORY);
    }
    const char *failure = NULL;
    ptx_writer writer = ptx_file_writer(stream);
    ptx_status status = wanted.file ? input_format(wanted.file, wanted.style, NULL, writer)
                                    : ptx_render(wanted.module, wanted.style, writer);
    if (status != PTX_OK && status != PTX_ERROR_IO)
        failure = ptx_status_message(status);
    else if (status == PTX_ERROR_IO || fflush(stream) != 0 ||
             (original && !commit_file(descriptor, original)))
        failure = strerror(errno);
    if (fclose(stream) != 0 && !failure)
        failure = strerror(errno);
    return failure;
}

static bool holds_text(const char *path, const input *file) {
    FILE *stream = fopen(path, "r");
    char block[BUFSIZ];
    size_t same = 0;
    size_t count = 0;
    while (stream && (count = fread(block, 1, sizeof block, stream)) &&
           count <= file->length - same && memcmp(block, file->text + same, count) == 0)
        same += count;
    return stream && fclose(stream) == 0 && !count && same == file->length;
}

/* Times are too coarse to show a save soon after another, so the text is compared. The status,
 * which is quick to get, then covers the time that the comparison took. */
static bool is_as_read(const char *path, const struct stat *original, const input *file) {
    struct stat now;
    return holds_text(path, file) && stat(path, &now) == 0 && now.st_ino == original->st_ino &&
           now.st_size == original->st_size && have_same_time(&now, original);
}

static const char *replace_through_temporary(const char *target, const struct stat *original,
                                             contents wanted) {
    /* In the same folder, since only there is a rename atomic. */
    char temporary[PATH_MAX + sizeof TEMPORARY_NAME];
    int folder_length = (int)(strrchr(target, '/') - target);
    snprintf(temporary, sizeof temporary, "%.*s" TEMPORARY_NAME, folder_length, target);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return strerror(errno);
    const char *failure = write_contents(descriptor, original, wanted);
    if (!failure && wanted.file && !is_as_read(target, original, wanted.file))
        failure = "it was saved again while it was being formatted";
    if (!failure && !rename_over(temporary, target))
        failure = strerror(errno);
    if (failure)
        unlink(temporary);
    return failure;
}

static const char *replace_target(const char *target, contents wanted) {
    struct stat original;
    if (stat(target, &original) != 0 || access(target, W_OK) != 0)
        return strerror(errno);
    if (!S_ISREG(original.st_mode))
        return "it is not a regular file";
    hold_signals(true); /* Until the temporary file is gone. */
    const char *failure = replace_through_temporary(target, &original, wanted);
    hold_signals(false);
    return failure;
}

static const char *replace(const char *path, contents wanted) {
    char *target = resolve_path(path);
    const char *failure = target ? replace_target(target, wanted) : strerror(errno);
    free(target);
    return failure;
}

const char *replace_with_rendering(const input *file, ptx_style style) {
    return replace(file->path, (contents){.file = file, .style = style});
}

const char *save_module(const char *path, const ptx_module *module) {
    contents wanted = {.module = module, .style = PTX_STYLE_READABLE};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISREG(status.st_mode))
        return replace(path, wanted);
    int descriptor = open(path, O_WRONLY | O_CREAT, 0666);
    const char *failure =
        descriptor < 0 ? strerror(errno) : write_contents(descriptor, NULL, wanted);
    if (failure && !exists && descriptor >= 0)
        unlink(path);
    return failure;
}
