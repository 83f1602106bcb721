/* Times each pass over the files that are named, beside a loop that only splits them into words. */
#include "../tests/discard.h"
#include "timing.h"

#include <ptx/ptx.h>

#include <stdlib.h>
#include <sys/stat.h>

typedef struct sample {
    char *text;
    size_t length;
    ptx_module *module;
    uint64_t checksum; /* Keeps the baseline from being optimized away. */
} sample;

static ptx_status read_sample(const sample *input, ptx_module **module) {
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.borrow_text = true;
    return ptx_read(input->text, input->length, &options, NULL, module);
}

static bool read_and_free(void *input) {
    ptx_module *module = NULL;
    ptx_status status = read_sample(input, &module);
    ptx_module_free(module);
    return status == PTX_OK;
}

static bool validate(void *input) {
    ptx_validate_options options = PTX_INIT(ptx_validate_options);
    options.relocatable = true;
    return ptx_validate(((sample *)input)->module, &options, NULL) == PTX_OK;
}

static bool render(void *input) {
    return ptx_render(((sample *)input)->module, PTX_STYLE_READABLE, (ptx_writer){discard, NULL}) ==
           PTX_OK;
}

static bool split_and_hash(void *context) {
    sample *input = context;
    uint64_t word = 0;
    uint64_t sum = 0;
    for (size_t i = 0; i < input->length; i++) {
        unsigned char byte = (unsigned char)input->text[i];
        if (byte > ' ' && byte != ',' && byte != ';') {
            word = word * 31 + byte;
        } else {
            sum += word;
            word = 0;
        }
    }
    input->checksum = sum;
    return true;
}

static bool load(const char *path, sample *input) {
    struct stat facts;
    FILE *file = stat(path, &facts) == 0 ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    input->text = malloc((size_t)facts.st_size + 1);
    input->length = input->text ? fread(input->text, 1, (size_t)facts.st_size, file) : 0;
    (void)fclose(file);
    return read_sample(input, &input->module) == PTX_OK;
}

static bool time_file(const char *path) {
    sample input = {0};
    contender runners[] = {{.work = read_and_free, &input},
                           {.work = validate, &input},
                           {.work = render, &input},
                           {.work = split_and_hash, &input}};
    bool is_timed = load(path, &input) && race(runners, 4);
    double megabytes = (double)input.length / 1e6;
    if (is_timed)
        printf("%s, %.1f MB. MB/s: read %.0f, validate %.0f, render %.0f; only splitting %.0f\n",
               path, megabytes, megabytes / runners[0].seconds, megabytes / runners[1].seconds,
               megabytes / runners[2].seconds, megabytes / runners[3].seconds);
    else
        (void)fprintf(stderr, "%s: not a readable file of valid PTX\n", path);
    ptx_module_free(input.module);
    free(input.text);
    return is_timed;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        (void)fputs("usage: throughput FILE...\n", stderr);
        return 2;
    }
    for (int i = 1; i < argc; i++)
        if (!time_file(argv[i]))
            return 1;
    return 0;
}
