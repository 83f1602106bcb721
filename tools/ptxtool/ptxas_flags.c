/* The flags of a ptxas command line, so that `check` can take its place in a build. They are not
 * getopt's, whose abbreviations would clash with them. */
#include "verb.h"

#include <string.h>

static const char *set_machine(request *asked, const char *value) {
    (void)asked;
    return strcmp(value, "64") == 0 ? NULL : "64";
}

static const char *set_registers(request *asked, const char *value) {
    return parse_count(value, &asked->validation.max_registers) ? NULL : "a number";
}

static const char *set_strict(request *asked, const char *value) {
    (void)value;
    asked->fails_on_warnings = true;
    return NULL;
}

static const verb_option machine = {.name = "machine", .value = "BITS", .apply = set_machine};
static const verb_option registers = {.name = "maxrregcount", .value = "N", .apply = set_registers};
static const verb_option strict = {.name = "warning-as-error", .apply = set_strict};
static const verb_option harmless = {0};
static const verb_option harmless_with_value = {.value = "VALUE"};

static const struct {
    const char *name, *other_name;
    const verb_option *means;
} flags[] = {
    {"gpu-name", NULL, &arch_option},
    {"compile-only", NULL, &relocatable_option},
    {"extensible-whole-program", "ewp", &relocatable_option},
    {"maxrregcount", NULL, &registers},
    {"machine", NULL, &machine},
    {"warning-as-error", "Werror", &strict},
    {"m64", "m=64", &harmless},
    {"O0", "O1", &harmless},
    {"O2", "O3", &harmless},
    {"verbose", "v", &harmless},
    {"device-debug", "g", &harmless},
    {"generate-line-info", "lineinfo", &harmless},
    {"disable-warnings", "w", &harmless},
    {"dont-merge-basicblocks", "no-bb-merge", &harmless},
    {"return-at-end", "ret-end", &harmless},
    {"preserve-relocs", NULL, &harmless},
    {"sp-bounds-check", NULL, &harmless},
    {"suppress-debug-info", NULL, &harmless},
    {"suppress-stack-size-warning", NULL, &harmless},
    {"disable-optimizer-constants", "disable-optimizer-consts", &harmless},
    {"warn-on-spills", "warn-spills", &harmless},
    {"warn-on-local-memory-usage", "warn-lmem-usage", &harmless},
    {"warn-on-double-precision-use", "warn-double-usage", &harmless},
    {"output-file", "o", &harmless_with_value},
    {"opt-level", "O", &harmless_with_value},
    {"fmad", NULL, &harmless_with_value},
    {"def-load-cache", "dlcm", &harmless_with_value},
    {"def-store-cache", "dscm", &harmless_with_value},
    {"force-load-cache", "flcm", &harmless_with_value},
    {"force-store-cache", "fscm", &harmless_with_value},
    {"allow-expensive-optimizations", NULL, &harmless_with_value},
    {"register-usage-level", "regUsageLevel", &harmless_with_value},
    {"split-compile", NULL, &harmless_with_value},
    {"Ofast-compile", "Ofc", &harmless_with_value},
};

/* What follows the name, if the word is that name, alone or with `=`. */
static const char *after(const char *word, const char *name) {
    size_t length = name ? strlen(name) : 0;
    bool matches = name && strncmp(word, name, length) == 0 && strchr("=", word[length]);
    return matches ? word + length : NULL;
}

const verb_option *find_ptxas_flag(char *const *words, const char **value, int *takes) {
    if (!*words || **words != '-')
        return NULL;
    const char *word = *words + 1 + (words[0][1] == '-');
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
        const char *rest = after(word, flags[i].name);
        if (!rest && !(rest = after(word, flags[i].other_name)))
            continue;
        bool takes_next = flags[i].means->value && !*rest;
        *value = takes_next ? words[1] : rest + !!*rest;
        *takes = 1 + (takes_next && *value);
        return flags[i].means;
    }
    return NULL;
}
