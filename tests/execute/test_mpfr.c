/* Arithmetic and conversions, in every rounding, against MPFR. */
#include "harness.h"
#include "sweep.h"

#include <inttypes.h>
#include <math.h>
#include <mpfr.h>
#include <string.h>

static const struct format {
    const char *name;
    unsigned bits;
    int fraction_bits;
} formats[] = {{"f16", 16, 10}, {"bf16", 16, 7}, {"f32", 32, 23}, {"f64", 64, 52}};

static const struct {
    const char *name;
    mpfr_rnd_t mode;
} roundings[] = {{"rn", MPFR_RNDN}, {"rz", MPFR_RNDZ}, {"rm", MPFR_RNDD}, {"rp", MPFR_RNDU}};

static sweep_row rows[SWEEP_ROWS];
static char instruction[128];
static ptx_device *device;

static int bias_of(const struct format *format) {
    return (1 << ((int)format->bits - format->fraction_bits - 2)) - 1;
}

static double decode(const struct format *format, uint64_t bits) {
    uint64_t unit = UINT64_C(1) << format->fraction_bits;
    int exponent = (int)(bits / unit) & (2 * bias_of(format) + 1);
    double magnitude = exponent > 2 * bias_of(format)
                           ? (bits % unit ? NAN : INFINITY)
                           : ldexp((double)(bits % unit + (exponent ? unit : 0)),
                                   exponent + !exponent - bias_of(format) - format->fraction_bits);
    return bits >> (format->bits - 1) & 1 ? -magnitude : magnitude;
}

/* Takes a result at the format's precision, and gives it the format's range. */
static double narrowed(mpfr_t value, int error, const struct format *format, mpfr_rnd_t mode) {
    mpfr_set_emin(2 - bias_of(format) - format->fraction_bits);
    mpfr_set_emax(bias_of(format) + 1);
    mpfr_subnormalize(value, mpfr_check_range(value, error, mode), mode);
    mpfr_set_emin(mpfr_get_emin_min());
    mpfr_set_emax(mpfr_get_emax_max());
    return mpfr_get_d(value, MPFR_RNDN);
}

static void expect(const sweep_row *row, double found, double expected) {
    if (isnan(expected) ? !isnan(found)
                        : found != expected || !signbit(found) != !signbit(expected))
        ck_abort_msg("%s of %" PRIx64 ", %" PRIx64 ", %" PRIx64 " gives %a, not %a", instruction,
                     row->in[0], row->in[1], row->in[2], found, expected);
}

static const struct {
    const char *name;
    int sources;
} operations[] = {{"add", 2}, {"sub", 2},  {"mul", 2}, {"div", 2},
                  {"fma", 3}, {"sqrt", 1}, {"rcp", 1}};

static double compute(int operation, const struct format *format, const uint64_t *in,
                      mpfr_rnd_t mode) {
    MPFR_DECL_INIT(a, 53);
    MPFR_DECL_INIT(b, 53);
    MPFR_DECL_INIT(c, 53);
    mpfr_t r;
    mpfr_init2(r, format->fraction_bits + 1);
    mpfr_set_d(a, decode(format, in[0]), mode);
    mpfr_set_d(b, decode(format, in[1]), mode);
    mpfr_set_d(c, decode(format, in[2]), mode);
    int (*const binary[])(mpfr_ptr, mpfr_srcptr, mpfr_srcptr, mpfr_rnd_t) = {mpfr_add, mpfr_sub,
                                                                             mpfr_mul, mpfr_div};
    int error = operation < 4    ? binary[operation](r, a, b, mode)
                : operation == 4 ? mpfr_fma(r, a, b, c, mode)
                : operation == 5 ? mpfr_sqrt(r, a, mode)
                                 : mpfr_ui_div(r, 1, a, mode);
    double result = narrowed(r, error, format, mode);
    mpfr_clear(r);
    return result;
}

START_TEST(arithmetic_rounds_correctly) {
    const struct format *format = &formats[_i];
    int forms = 0;
    fill_rows(rows, format->bits, (unsigned)format->fraction_bits);
    for (int operation = 0; operation < COUNT(operations); operation++)
        for (int r = 0; r < COUNT(roundings); r++) {
            int length = sprintf(instruction, "%s.%s.%s r%u", operations[operation].name,
                                 roundings[r].name, format->name, format->bits);
            for (int i = 0; i < operations[operation].sources; i++)
                length += sprintf(instruction + length, ", %c%u", 'a' + i, format->bits);
            if (sweep(device, instruction, rows) == PTX_ERROR_INVALID)
                continue;
            forms++;
            for (const sweep_row *row = rows; row < rows + SWEEP_ROWS; row++)
                expect(row, decode(format, row->out),
                       compute(operation, format, row->in, roundings[r].mode));
        }
    ck_assert_int_ge(forms, format->bits == 16 ? 4 : 28);
}
END_TEST

START_TEST(floats_narrow_and_widen) {
    const struct format *to = &formats[_i / COUNT(formats)];
    const struct format *from = &formats[_i % COUNT(formats)];
    bool is_exact = to->bits > from->bits || to == from;
    mpfr_t value;
    mpfr_init2(value, to->fraction_bits + 1);
    fill_rows(rows, from->bits, (unsigned)from->fraction_bits);
    for (int r = 0; r < (is_exact ? 1 : COUNT(roundings)); r++) {
        sprintf(instruction, "cvt%s%s.%s.%s r%u, a%u", is_exact ? "" : ".",
                is_exact ? "" : roundings[r].name, to->name, from->name, to->bits, from->bits);
        ck_assert_msg(sweep(device, instruction, rows) == PTX_OK, "%s", instruction);
        for (const sweep_row *row = rows; row < rows + SWEEP_ROWS; row++)
            expect(row, decode(to, row->out),
                   narrowed(value, mpfr_set_d(value, decode(from, row->in[0]), roundings[r].mode),
                            to, roundings[r].mode));
    }
    mpfr_clear(value);
}
END_TEST

static void check_from_integer(const struct format *to, char sign, unsigned bits, int r) {
    mpfr_t value;
    mpfr_init2(value, to->fraction_bits + 1);
    fill_rows(rows, bits, bits / 2);
    sprintf(instruction, "cvt.%s.%s.%c%u r%u, a%u", roundings[r].name, to->name, sign, bits,
            to->bits, bits);
    ck_assert_msg(sweep(device, instruction, rows) == PTX_OK, "%s", instruction);
    for (const sweep_row *row = rows; row < rows + SWEEP_ROWS; row++) {
        int error = sign == 'u'
                        ? mpfr_set_uj(value, row->in[0], roundings[r].mode)
                        : mpfr_set_sj(value, (int64_t)(row->in[0] << (64 - bits)) >> (64 - bits),
                                      roundings[r].mode);
        expect(row, decode(to, row->out), narrowed(value, error, to, roundings[r].mode));
    }
    mpfr_clear(value);
}

static void check_to_integer(const struct format *from, char sign, unsigned bits, int r) {
    MPFR_DECL_INIT(value, 64);
    uint64_t mask = UINT64_MAX >> (64 - bits);
    int64_t largest = (int64_t)(mask / 2);
    fill_rows(rows, from->bits, (unsigned)from->fraction_bits);
    sprintf(instruction, "cvt.%si.%c%u.%s r%u, a%u", roundings[r].name, sign, bits, from->name,
            bits, from->bits);
    ck_assert_msg(sweep(device, instruction, rows) == PTX_OK, "%s", instruction);
    for (const sweep_row *row = rows; row < rows + SWEEP_ROWS; row++) {
        mpfr_set_d(value, decode(from, row->in[0]), MPFR_RNDN);
        uint64_t whole = mpfr_get_uj(value, roundings[r].mode);
        int64_t with_sign = mpfr_get_sj(value, roundings[r].mode);
        with_sign = with_sign > largest ? largest : with_sign < ~largest ? ~largest : with_sign;
        uint64_t expected = mpfr_nan_p(value)
                                ? (uint64_t)(bits == 64 || from->bits == 64) << (bits - 1)
                            : sign == 's'  ? (uint64_t)with_sign & mask
                            : whole < mask ? whole
                                           : mask;
        if (row->out != expected)
            ck_abort_msg("%s of %" PRIx64 " gives %" PRIx64, instruction, row->in[0], row->out);
    }
}

START_TEST(integers_and_floats_convert) {
    for (unsigned bits = 16; bits <= 64; bits *= 2)
        for (const char *sign = "us"; *sign; sign++)
            for (int r = 0; r < COUNT(roundings); r++) {
                check_from_integer(&formats[_i], *sign, bits, r);
                check_to_integer(&formats[_i], *sign, bits, r);
            }
}
END_TEST

static const struct {
    const char *name;
    int (*exact)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
} approximations[] = {{"ex2", mpfr_exp2}, {"lg2", mpfr_log2},  {"sin", mpfr_sin},
                      {"cos", mpfr_cos},  {"tanh", mpfr_tanh}, {"rsqrt", mpfr_rec_sqrt},
                      {"sqrt", mpfr_sqrt}};

/* Each documented bound is at least that. */
START_TEST(approximations_are_within_one_unit) {
    MPFR_DECL_INIT(value, 53);
    fill_rows(rows, 32, 23);
    sprintf(instruction, "%s.approx.f32 r32, a32", approximations[_i].name);
    ck_assert_int_eq(sweep(device, instruction, rows), PTX_OK);
    for (const sweep_row *row = rows; row < rows + SWEEP_ROWS; row++) {
        mpfr_set_d(value, decode(&formats[2], row->in[0]), MPFR_RNDN);
        if (mpfr_zero_p(value))
            continue;
        approximations[_i].exact(value, value, MPFR_RNDN);
        float exact = mpfr_get_flt(value, MPFR_RNDN);
        float found = (float)decode(&formats[2], row->out);
        expect(row, nextafterf(found, exact), exact);
    }
}
END_TEST

static void set_up(void) {
    device = open_cpu(false);
}

static void tear_down(void) {
    ptx_device_free(device);
    mpfr_free_cache();
}

const char *test_suite(TCase *tests) {
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_loop_test(tests, arithmetic_rounds_correctly, 0, COUNT(formats));
    tcase_add_loop_test(tests, floats_narrow_and_widen, 0, COUNT(formats) * COUNT(formats));
    tcase_add_loop_test(tests, integers_and_floats_convert, 0, COUNT(formats));
    tcase_add_loop_test(tests, approximations_are_within_one_unit, 0, COUNT(approximations));
    return "mpfr";
}
