/* What becomes of the buffers after a run: they are printed, saved or compared. */
#include "../output.h"
#include "run.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_USES = 256,
    SHOWN_AT_EACH_END = 8
};

typedef enum use_kind {
    PRINT,
    SAVE,
    EXPECT
} use_kind;

/* One --print, --save or --expect. */
typedef struct use {
    use_kind kind;
    const char *text; /* NAME, or NAME=FILE. */
    const argument *argument;
    array expected;
    size_t wrong, first_wrong;
} use;

static use uses[MOST_USES];
static size_t use_count;
static double relative_tolerance = 1e-5;
static double absolute_tolerance = 1e-8;

static const char *path_of(const use *u) {
    return strchr(u->text, '=') + 1;
}

static bool prepare_use(use *u, const argument *arguments, size_t count) {
    size_t length = strcspn(u->text, "=");
    for (const argument *a = arguments; a < arguments + count; a++)
        if (a->buffer.bytes && strncmp(a->name, u->text, length) == 0 && !a->name[length])
            u->argument = a;
    if (!u->argument)
        return !complain(
            "no buffer is named %.*s: use its parameter's name, or label it, as in y=zeros:f32:8",
            (int)length, u->text);
    const char *failure = u->kind == EXPECT ? read_npy(path_of(u), &u->expected) : NULL;
    if (failure)
        return !complain("%s: %s", path_of(u), failure);
    if (u->kind == EXPECT && u->expected.count != u->argument->buffer.count)
        return !complain("%s has %zu elements, but %s has %zu", path_of(u), u->expected.count,
                         u->argument->name, u->argument->buffer.count);
    return true;
}

bool prepare_results(const argument *arguments, size_t count) {
    for (use *u = uses; u < uses + use_count; u++)
        if (!prepare_use(u, arguments, count))
            return false;
    return true;
}

/* Integers must be equal. A NaN matches a NaN. */
static bool matches(const array *got, const array *expected, size_t i) {
    double value = number_at(got, i);
    double wanted = number_at(expected, i);
    if (!is_floating(got->type) && !is_floating(expected->type))
        return value == wanted && (element_bytes(got) != element_bytes(expected) ||
                                   bits_at(got, i) == bits_at(expected, i));
    if (!isfinite(wanted) || !isfinite(value))
        return value == wanted || (isnan(value) && isnan(wanted));
    return fabs(value - wanted) <= absolute_tolerance + relative_tolerance * fabs(wanted);
}

int judge_results(void) {
    int status = EXIT_FINE;
    for (use *u = uses; u < uses + use_count; u++) {
        const char *failure =
            u->kind == SAVE ? write_array(path_of(u), &u->argument->buffer) : NULL;
        if (failure)
            status = complain("%s: %s", path_of(u), failure);
        for (size_t i = u->expected.count; i-- > 0;)
            if (!matches(&u->argument->buffer, &u->expected, i)) {
                u->wrong++;
                u->first_wrong = i;
            }
        status = worse(status, u->wrong ? EXIT_FINDINGS : EXIT_FINE);
    }
    return status;
}

/* JSON has no numbers for infinities and NaNs, so those are strings there. */
static void print_element(const char *before, const array *a, size_t index, bool is_json) {
    char text[ELEMENT_TEXT];
    format_element(a, index, text);
    print(is_json && !isfinite(number_at(a, index)) ? "%s\"%s\"" : "%s%s", before, text);
}

static void print_buffer(const argument *a, bool is_whole, bool is_json) {
    const array *buffer = &a->buffer;
    if (is_json) {
        print_json("{\"name\": ", a->name);
        print(", \"type\": \"%s\", \"shape\": [", ptx_modifier_name(buffer->type));
    } else {
        print("%s: %s[", a->name, ptx_modifier_name(buffer->type));
    }
    for (size_t axis = 0; axis < buffer->rank; axis++)
        print(axis ? ", %zu" : "%zu", buffer->shape[axis]);
    print("%s", is_json ? "], \"values\": [" : "] =");
    for (size_t i = 0; i < buffer->count && !output_has_failed(); i++) {
        bool starts_row = is_whole && buffer->rank > 1 && i % buffer->shape[buffer->rank - 1] == 0;
        if (!is_whole && !is_json && i == SHOWN_AT_EACH_END &&
            buffer->count > 4 * (size_t)SHOWN_AT_EACH_END) {
            print(" ...");
            i = buffer->count - SHOWN_AT_EACH_END;
        }
        print_element(is_json ? i ? ", " : "" : starts_row ? "\n  " : " ", buffer, i, is_json);
    }
    print("%s", is_json ? "]}" : "\n");
}

static void print_comparison(const use *u, bool is_json) {
    const array *got = &u->argument->buffer;
    if (is_json) {
        print_json("{\"name\": ", u->argument->name);
        print_json(", \"file\": ", path_of(u));
        print(", \"count\": %zu, \"wrong\": %zu", got->count, u->wrong);
    } else {
        print("%s: %zu of %zu values match ", u->argument->name, got->count - u->wrong, got->count);
        print_escaped(path_of(u));
    }
    if (u->wrong) {
        print(is_json ? ", \"first_wrong\": %zu" : "; element %zu", u->first_wrong);
        print_element(is_json ? ", \"got\": " : " is ", got, u->first_wrong, is_json);
        print_element(is_json ? ", \"expected\": " : ", not ", &u->expected, u->first_wrong,
                      is_json);
    }
    print("%s", is_json ? "}" : "\n");
}

/* With no option that says otherwise, the buffers that the kernel changed. */
void print_results(const argument *arguments, size_t count, output_format format) {
    bool is_json = format == FORMAT_JSON;
    int printed = 0;
    print("%s", is_json ? ", \"buffers\": [" : "");
    for (size_t i = 0; i < (use_count ? use_count : count); i++)
        if (use_count ? uses[i].kind == PRINT : arguments[i].has_changed) {
            print("%s", is_json && printed++ ? ", " : "");
            print_buffer(use_count ? uses[i].argument : &arguments[i], use_count, is_json);
        }
    print("%s", is_json ? "], \"comparisons\": [" : "");
    printed = 0;
    for (const use *u = uses; u < uses + use_count; u++)
        if (u->kind == EXPECT) {
            print("%s", is_json && printed++ ? ", " : "");
            print_comparison(u, is_json);
        }
    print("%s", is_json ? "]" : "");
}

void free_results(void) {
    for (use *u = uses; u < uses + use_count; u++)
        free(u->expected.bytes);
}

/* ---- Options ---- */

static const char *add_use(use_kind kind, const char *value) {
    if (kind != PRINT && !strchr(value, '='))
        return "NAME=FILE";
    if (use_count == MOST_USES)
        return "fewer buffers than this";
    uses[use_count++] = (use){kind, .text = value};
    return NULL;
}

static const char *add_print(request *asked, const char *value) {
    (void)asked;
    return add_use(PRINT, value);
}

static const char *add_save(request *asked, const char *value) {
    (void)asked;
    return add_use(SAVE, value);
}

static const char *add_expect(request *asked, const char *value) {
    (void)asked;
    return add_use(EXPECT, value);
}

static const char *set_tolerance(double *tolerance, const char *value) {
    char *end = NULL;
    *tolerance = strtod(value, &end);
    return end != value && !*end && *tolerance >= 0 ? NULL : "a number that is not negative";
}

static const char *set_rtol(request *asked, const char *value) {
    (void)asked;
    return set_tolerance(&relative_tolerance, value);
}

static const char *set_atol(request *asked, const char *value) {
    (void)asked;
    return set_tolerance(&absolute_tolerance, value);
}

const verb_option print_option = {"print", 0, "NAME", "print a buffer whole", add_print, NULL};
const verb_option save_option = {"save",   0,   "NAME=FILE", "write a buffer, as .npy or else raw",
                                 add_save, NULL};
const verb_option expect_option = {
    "expect", 0, "NAME=FILE", "compare a buffer with a .npy file", add_expect, NULL};
const verb_option rtol_option = {"rtol",   0,   "X", "the relative tolerance of --expect (1e-5)",
                                 set_rtol, NULL};
const verb_option atol_option = {"atol", 0, "X", "its absolute tolerance (1e-8)", set_atol, NULL};
