#include "output.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

enum {
    LONGEST_COMPLAINT = 16 * 1024 /* Room for several paths. */
};

static int first_error;

static bool record(bool written) {
    if (!written && !first_error)
        first_error = errno ? errno : EIO;
    return !first_error;
}

static bool write_bytes(void *context, const char *bytes, size_t length) {
    (void)context;
    return record(fwrite(bytes, 1, length, stdout) == length);
}

ptx_writer standard_output(void) {
    return (ptx_writer){write_bytes, NULL};
}

void print(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    record(vprintf(format, arguments) >= 0);
    va_end(arguments);
}

void print_escaped(const char *text) {
    (void)ptx_print_escaped(text, standard_output());
}

void print_json(const char *before, const char *text) {
    print("%s", before);
    (void)ptx_print_json_string(text, standard_output());
}

bool output_has_failed(void) {
    return first_error != 0;
}

int finish_output(int status) {
    if (record(fflush(stdout) == 0))
        return status;
    return complain("cannot write to standard output: %s", strerror(first_error));
}

int complain(const char *format, ...) {
    char message[LONGEST_COMPLAINT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    fputs("ptxtool: ", stderr);
    (void)ptx_print_escaped(message, ptx_file_writer(stderr));
    fputc('\n', stderr);
    return EXIT_TROUBLE;
}

int exit_status_of(ptx_status status, const char *subject) {
    switch (status) {
    case PTX_OK:
        return EXIT_FINE;
    case PTX_ERROR_INVALID:
    case PTX_ERROR_DRIVER:
    case PTX_ERROR_FINDINGS:
        return EXIT_FINDINGS;
    case PTX_ERROR_NO_DRIVER:
    case PTX_ERROR_NO_DEVICE:
        return EXIT_NO_GPU;
    default:
        if (status == PTX_ERROR_IO && output_has_failed())
            return EXIT_TROUBLE;
        return complain("%s: %s", subject, ptx_status_message(status));
    }
}
