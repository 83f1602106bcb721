#include "replace.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TEMPORARY_NAME "/.ptxtool-XXXXXX"

static bool take_attributes(int descriptor, const struct stat *original) {
    /* Only root may give a file away, but anyone may pick a group of their own. */
    if (fchown(descriptor, original->st_uid, original->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, original->st_gid);
    return fchmod(descriptor, original->st_mode & ALLPERMS) == 0;
}

/* Closes the descriptor. */
static const char *write_module(int descriptor, const struct stat *original,
                                const ptx_module *module, ptx_style style) {
    FILE *stream = fdopen(descriptor, "w");
    if (!stream) {
        close(descriptor);
        return ptx_status_message(PTX_ERROR_MEMORY);
    }
    const char *failure = NULL;
    ptx_status status = ptx_render(module, style, ptx_file_writer(stream));
    if (status != PTX_OK && status != PTX_ERROR_IO)
        failure = ptx_status_message(status);
    else if (status == PTX_ERROR_IO || fflush(stream) != 0 ||
             !take_attributes(descriptor, original) || fsync(descriptor) != 0)
        failure = strerror(errno);
    if (fclose(stream) != 0 && !failure)
        failure = strerror(errno);
    return failure;
}

const char *replace_with_module(const char *path, const ptx_module *module, ptx_style style) {
    char target[PATH_MAX];
    struct stat original;
    if (!realpath(path, target) || stat(target, &original) != 0 || access(target, W_OK) != 0)
        return strerror(errno);
    if (!S_ISREG(original.st_mode))
        return "it is not a regular file";

    /* In the same folder, since only there is a rename atomic. */
    char temporary[PATH_MAX + sizeof TEMPORARY_NAME];
    int folder_length = (int)(strrchr(target, '/') - target);
    snprintf(temporary, sizeof temporary, "%.*s" TEMPORARY_NAME, folder_length, target);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return strerror(errno);
    const char *failure = write_module(descriptor, &original, module, style);
    if (!failure && rename(temporary, target) != 0)
        failure = strerror(errno);
    if (failure)
        unlink(temporary);
    return failure;
}
