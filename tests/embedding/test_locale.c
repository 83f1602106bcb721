/* A host whose locale writes 1,5 for 1.5. */
#include "pipeline.h"

#include <locale.h>
#include <stdlib.h>

enum {
    EXIT_SKIPPED = 77
};

static const char comma_locale[] = "de_DE.UTF-8";

START_TEST(results_do_not_depend_on_the_decimal_mark) {
    char *plain = transcript(NULL, sample);
    ck_assert_ptr_nonnull(setlocale(LC_ALL, comma_locale));
    ck_assert_str_eq(localeconv()->decimal_point, ",");
    char *german = transcript(NULL, sample);
    ck_assert_str_eq(german, plain);
    free(plain);
    free(german);
}
END_TEST

const char *test_suite(TCase *tests) {
    if (!setlocale(LC_ALL, comma_locale)) {
        printf("skipped: there is no %s locale (Debian's locales-all has it)\n", comma_locale);
        exit(EXIT_SKIPPED);
    }
    (void)setlocale(LC_ALL, "C");
    tcase_add_test(tests, results_do_not_depend_on_the_decimal_mark);
    return "locale";
}
