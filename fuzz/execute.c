/* A libFuzzer target: run each kernel of a module, with a shape and arguments that follow from a
 * hash of its text. A kernel may do anything but harm the host. */
#include "../tests/discard.h"

#include <ptx/ptx.h>

#include <string.h>

enum {
    BUFFER_BYTES = 1 << 16,
    MOST_PARAMETERS = 64,
    PARAMETER_WORDS = 32
};

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void ignore_profile(void *context, const ptx_instruction_profile *profile) {
    (void)context;
    (void)profile;
}

static uint32_t pick(uint64_t *state, uint32_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*state >> 33) % limit;
}

/* Mostly pointers and small numbers, which let a kernel go far. */
static uint64_t pick_word(uint64_t *state, ptx_device_address buffer, size_t bytes) {
    if (!pick(state, 16))
        return *state >> pick(state, 64);
    return bytes >= 8 ? buffer + 256 * pick(state, 64) : pick(state, 130);
}

static void launch(const ptx_program *program, const ptx_signature *kernel,
                   ptx_device_address buffer, uint64_t *state, ptx_diagnostics *list) {
    static const uint32_t blocks[] = {1, 7, 32, 64, 128, 256};
    static uint64_t words[MOST_PARAMETERS][PARAMETER_WORDS];
    ptx_argument arguments[MOST_PARAMETERS];
    size_t count = 0;
    for (; count < kernel->parameter_count && count < MOST_PARAMETERS &&
           kernel->parameters[count]->bytes <= sizeof *words;
         count++) {
        arguments[count] = (ptx_argument){words[count], kernel->parameters[count]->bytes};
        for (size_t i = 0; i < PARAMETER_WORDS; i++)
            words[count][i] = pick_word(state, buffer, arguments[count].bytes);
    }
    ptx_launch_config config = {sizeof config, .grid = {1 + pick(state, 2), 1, 1},
                                .block = kernel->required_block};
    config.block.x =
        config.block.x ? config.block.x : blocks[pick(state, sizeof blocks / sizeof *blocks)];
    config.cluster.x = pick(state, 4) ? 0 : config.grid.x;
    config.dynamic_shared_bytes = pick(state, 2) * BUFFER_BYTES;
    (void)ptx_launch(program, kernel->name, &config, arguments, count, list);
}

static void run(const ptx_module *module, uint64_t state, ptx_diagnostics *list) {
    static uint32_t contents[BUFFER_BYTES / sizeof(uint32_t)];
    ptx_target target = ptx_module_target(module);
    ptx_cpu_options options = {sizeof options,
                               .arch = ptx_target_number(target) >= 70 ? target : PTX_SM_90,
                               .jobs = 1,
                               .max_instructions = 20000,
                               .stack_bytes = 16384,
                               .heap_bytes = BUFFER_BYTES,
                               .output = {discard, NULL}};
    options.unchecked = !pick(&state, 4);
    options.portable = !pick(&state, 4);
    options.on_profile = pick(&state, 8) ? NULL : ignore_profile;
    options.trace.write = pick(&state, 8) ? NULL : discard;
    for (uint32_t i = 0, limit = 1U << pick(&state, 32); i < sizeof contents / sizeof *contents;
         i++)
        contents[i] = pick(&state, limit);
    ptx_device *device = NULL;
    ptx_program *program = NULL;
    ptx_device_address buffer = 0;
    if (ptx_device_open_cpu(&options, list, &device) == PTX_OK &&
        ptx_load(device, module, list, &program) == PTX_OK &&
        ptx_device_allocate(device, BUFFER_BYTES, list, &buffer) == PTX_OK &&
        ptx_device_write(device, buffer, contents, BUFFER_BYTES, list) == PTX_OK)
        for (size_t i = 0; i < ptx_program_kernel_count(program) && i < 4; i++)
            launch(program, ptx_program_kernel_at(program, i)->signature, buffer, &state, list);
    ptx_program_free(program);
    ptx_device_free(device);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ptx_diagnostics *list = NULL;
    ptx_module *module = NULL;
    uint64_t hash = 0;
    for (size_t i = 0; i < size; i++)
        hash = hash * 31 + data[i];
    (void)ptx_diagnostics_new(NULL, &list);
    if (ptx_read((const char *)data, size, NULL, NULL, &module) == PTX_OK &&
        ptx_validate(module, NULL, NULL) == PTX_OK)
        run(module, hash, list);
    ptx_module_free(module);
    (void)ptx_diagnostics_print(list, PTX_PRINT_TEXT, (ptx_writer){discard, NULL});
    ptx_diagnostics_free(list);
    return 0;
}

/* ---- Mutation. Few random edits of bytes leave a module valid, so most edits here are of words.
 * ---- */

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

static size_t replace(char *text, size_t size, size_t room, size_t at, size_t length,
                      const char *with, size_t added) {
    char copy[256];
    if (added > sizeof copy || size - length + added > room)
        return size;
    memcpy(copy, with, added);
    memmove(text + at + added, text + at + length, size - at - length);
    memcpy(text + at, copy, added);
    return size - length + added;
}

/* From a random place on, the first text that follows one of `marks`, up to one of `stops`. */
static size_t find_run(const char *text, size_t size, uint64_t *state, const char *marks,
                       const char *stops, size_t *length) {
    size_t at = 1 + pick(state, (uint32_t)size - 1);
    while (at < size && !strchr(marks, text[at - 1]))
        at++;
    for (*length = 0; at + *length < size && !strchr(stops, text[at + *length]);)
        ++*length;
    return at;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const numbers[] = {"0",    "1",     "-1",         "3",    "16",
                                          "31",   "32",    "33",         "64",   "255",
                                          "1024", "65536", "2147483648", "-4096"};
    static const char *const kinds[][2] = {
        {";", ";"}, {" [{", " ,;]}+\n"}, {".", ". ;\t\n"}, {"+ [", "],;\n"}};
    uint64_t state = seed;
    char *text = (char *)data;
    uint32_t kind = pick(&state, 5);
    if (size < 2 || kind == 4)
        return LLVMFuzzerMutate(data, size, room);
    size_t length = 0;
    size_t added = 0;
    size_t at = find_run(text, size, &state, kinds[kind][0], kinds[kind][1], &length);
    const char *with = text + find_run(text, size, &state, kinds[kind][0], kinds[kind][1], &added);
    if (kind == 3) {
        with = numbers[pick(&state, sizeof numbers / sizeof *numbers)];
        added = strlen(with);
    }
    return replace(text, size, room, at, length, with, added);
}
