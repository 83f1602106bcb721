/* From the bytes that a client gives to a module of PTX, and libptx's verdict back to the JIT logs.
 */
#include "driver.h"

CUresult read_file(const char *path, char **bytes, size_t *length) {
    FILE *file = path ? fopen(path, "rb") : NULL;
    FILE *copy = file ? open_memstream(bytes, length) : NULL;
    char piece[4096];
    if (!file)
        return CUDA_ERROR_FILE_NOT_FOUND;
    for (size_t count = 0; copy && (count = fread(piece, 1, sizeof piece, file));)
        fwrite(piece, 1, count, copy);
    bool is_whole = !ferror(file);
    fclose(file);
    if (!copy || fclose(copy) != 0)
        return CUDA_ERROR_OUT_OF_MEMORY;
    return is_whole ? CUDA_SUCCESS : CUDA_ERROR_FILE_NOT_FOUND;
}

CUresult read_image(const void *image, size_t length, const char *name, ptx_diagnostics *list,
                    ptx_module **module) {
    static const char *const binaries[] = {"\177ELF", "\x50\xED\x55\xBA", "\xB1\x43\x62\x46"};
    for (size_t i = 0; i < COUNT(binaries); i++)
        if (length >= 4 && memcmp(image, binaries[i], 4) == 0)
            return explain(CUDA_ERROR_NOT_SUPPORTED,
                           "a %s is not supported: the CPU device loads only PTX text",
                           i ? "fatbin" : "cubin");
    ptx_read_options options = PTX_INIT(ptx_read_options);
    options.file_name = name;
    return result_of(ptx_read(image, length, &options, list, module), CUDA_ERROR_INVALID_PTX);
}

static void **option_named(jit_options options, CUjit_option key) {
    for (unsigned i = 0; options.keys && options.values && i < options.count; i++)
        if (options.keys[i] == key)
            return &options.values[i];
    return NULL;
}

/* A log's size goes by value in its option's place, and comes back as the bytes that were filled.
 */
static void write_log(jit_options options, CUjit_option buffer_key, CUjit_option size_key,
                      const ptx_diagnostics *list) {
    void **buffer = option_named(options, buffer_key);
    void **size = option_named(options, size_key);
    size_t room = size ? (unsigned)(uintptr_t)*size : 0;
    if (!buffer || !*buffer || !room)
        return;
    char *text = *buffer;
    FILE *log = fmemopen(text, room, "w");
    *text = '\0';
    if (log) {
        (void)ptx_diagnostics_print(list, PTX_PRINT_TEXT, ptx_file_writer(log));
        fclose(log);
    }
    text[room - 1] = '\0';
    *size = (void *)(uintptr_t)strlen(text); // NOLINT(performance-no-int-to-ptr)
}

void write_logs(jit_options options, const ptx_diagnostics *list, bool has_failed) {
    void **time = option_named(options, CU_JIT_WALL_TIME);
    if (time)
        *time = NULL;
    write_log(options, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
              has_failed ? list : NULL);
    write_log(options, CU_JIT_INFO_LOG_BUFFER, CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES,
              has_failed ? NULL : list);
    if (has_failed)
        show_diagnostics(list);
}
