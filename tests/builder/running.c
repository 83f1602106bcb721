#include "running.h"

#include <math.h>

enum {
    SLOTS = 4096
};

static uint64_t slots[SLOTS];
static struct {
    ptx_modifier type; /* 0 for an input. */
    long double number;
    char what[64];
} expected[SLOTS];
static int count;
static ptx_value base;
static char printed[1024];

bool is_float(ptx_modifier type) {
    return ptx_type_kind_of(type) == PTX_TYPE_FLOAT;
}

static long double rounded(long double number, int precision, int lowest, int highest) {
    int exponent = 0;
    frexpl(number, &exponent);
    int unit = (exponent > lowest ? exponent : lowest) - precision;
    number = isfinite(number) ? ldexpl(nearbyintl(ldexpl(number, -unit)), unit) : number;
    return fabsl(number) >= ldexpl(1, highest) ? number * INFINITY : number;
}

long double cast(ptx_modifier type, long double number) {
    if (type == PTX_PRED)
        return number != 0;
    if (is_float(type))
        return type == PTX_F64   ? (double)number
               : type == PTX_F32 ? (float)number
               : type == PTX_F16 ? rounded(number, 11, -13, 16)
                                 : rounded(number, 8, -125, 128);
    long double limit = ldexpl(1, (int)ptx_type_bits(type) - ptx_type_is_signed(type));
    return fmaxl(fminl(truncl(number), limit - 1), ptx_type_is_signed(type) ? -limit : 0) + 0;
}

void start_run(ptx_target target) {
    start_with(NULL, &(ptx_builder_options){sizeof(ptx_builder_options), .target = target});
    ptx_begin_entry(b, "k");
    base = ptx_new_parameter(b, PTX_U64, "slots");
    memset(slots, 0, sizeof slots);
    count = 0;
    *printed = '\0';
}

static ptx_value next_slot(ptx_modifier type, long double number, const char *what) {
    ck_assert(count < SLOTS);
    expected[count].type = type;
    expected[count].number = number;
    snprintf(expected[count].what, sizeof expected->what, "%s", what);
    return ptx_at(b, base, count++ * (int64_t)sizeof *slots);
}

static ptx_modifier bit_type(ptx_modifier type) {
    unsigned bits = ptx_type_bits(type);
    return bits == 8 ? PTX_B8 : bits == 16 ? PTX_B16 : bits == 32 ? PTX_B32 : PTX_B64;
}

ptx_value input(ptx_modifier type, long double number) {
    ptx_value value = ptx_new_register(b, type);
    slots[count] = is_float(type) ? ptx_float_to_bits(type, (double)number)
                   : number < 0   ? (uint64_t)(int64_t)number
                                  : (uint64_t)number;
    ptx_value slot = next_slot(PTX_MODIFIER_NONE, 0, "");
    if (type == PTX_PRED)
        ptx_emit_text(b, ".reg .b32 x; ld.b32 x, %1; setp.ne.b32 %0, x, 0;",
                      PTX_VALUES(value, slot));
    else
        ptx_emit(b, PTX_OP_LD, PTX_MODIFIERS(bit_type(type)), PTX_VALUES(value, slot));
    return value;
}

void expect(ptx_modifier type, ptx_value value, long double number, const char *what) {
    ptx_value slot = next_slot(type, number, what);
    if (type == PTX_PRED)
        ptx_emit_text(b, "@%1 st.b32 %0, 1;", PTX_VALUES(slot, value));
    else
        ptx_emit(b, PTX_OP_ST, PTX_MODIFIERS(bit_type(type)), PTX_VALUES(slot, value));
}

static long double number_in(ptx_modifier type, uint64_t bits) {
    unsigned spare = 64 - ptx_type_bits(type);
    if (is_float(type))
        return ptx_float_from_bits(type, bits);
    return ptx_type_is_signed(type) ? (long double)((int64_t)(bits << spare) >> spare)
                                    : (long double)bits;
}

static bool print(void *context, const char *bytes, size_t length) {
    return strncat(context, bytes, length) != NULL;
}

static void launch(void) {
    ptx_cpu_options options = {sizeof options, .arch = ptx_module_target(module),
                               .max_instructions = 1000000, .output = {print, printed}};
    ptx_launch_config config = {sizeof config, .grid = {1, 1, 1}, .block = {1, 1, 1}};
    ptx_device_address address = (uintptr_t)slots;
    ptx_argument argument = PTX_ARGUMENT(address);
    ptx_device *device = NULL;
    ptx_program *program = NULL;
    bool has_run = !ptx_device_open_cpu(&options, found, &device) &&
                   !ptx_load(device, module, found, &program) &&
                   !ptx_cpu_map(device, slots, sizeof slots, found) &&
                   !ptx_launch(program, "k", &config, &argument, 1, found);
    (void)ptx_diagnostics_print(found, PTX_PRINT_TEXT, ptx_file_writer(stderr));
    ck_assert(has_run && !ptx_diagnostics_count(found));
    ptx_program_free(program);
    ptx_device_free(device);
}

const char *run_and_compare(void) {
    ptx_end_function(b);
    (void)finished_text();
    launch();
    for (int i = 0; i < count; i++) {
        long double wanted = expected[i].number;
        long double got = expected[i].type ? number_in(expected[i].type, slots[i]) : wanted;
        if (isnan(wanted) ? !isnan(got)
                          : got != wanted ||
                                (is_float(expected[i].type) && !signbit(got) != !signbit(wanted)))
            ck_abort_msg("%s, slot %d: the .%s is %.21Lg, not %.21Lg", expected[i].what, i,
                         ptx_modifier_name(expected[i].type), got, wanted);
    }
    return printed;
}
