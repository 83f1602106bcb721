/* The options that several verbs share. */
#include "verb.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DIGITS "0123456789"

static bool terminal_wants_color(void) {
    const char *no_color = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return isatty(STDERR_FILENO) && !(no_color && *no_color) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

request default_request(void) {
    return (request){.validation = PTX_INIT(ptx_validate_options),
                     .colored = terminal_wants_color(),
                     .limit = PTX_DEFAULT_DIAGNOSTIC_LIMIT};
}

static const char *set_arch(request *asked, const char *value) {
    asked->validation.arch = ptx_target_named(value);
    return asked->validation.arch ? NULL : "a known architecture, such as sm_80 or sm_90a";
}

static const char *set_max_version(request *asked, const char *value) {
    size_t digits = strspn(value, DIGITS);
    const char *minor = value + digits + 1;
    if (digits < 1 || digits > 2 || value[0] == '0' || value[digits] != '.' ||
        strspn(minor, DIGITS) != 1 || minor[1])
        return "a PTX ISA version, such as 8.5";
    asked->validation.max_version = PTX_ISA(strtoul(value, NULL, 10), minor[0] - '0');
    return NULL;
}

static const char *set_relocatable(request *asked, const char *value) {
    (void)value;
    asked->validation.relocatable = true;
    return NULL;
}

static const char *set_json_format(request *asked, const char *value) {
    bool is_json = strcmp(value, "json") == 0;
    asked->format = is_json ? FORMAT_JSON : FORMAT_TEXT;
    return is_json || strcmp(value, "text") == 0 ? NULL : "text or json";
}

static const char *set_format(request *asked, const char *value) {
    if (strcmp(value, "sarif") != 0)
        return set_json_format(asked, value) ? "text, json or sarif" : NULL;
    asked->format = FORMAT_SARIF;
    return NULL;
}

static const char *set_color(request *asked, const char *value) {
    bool is_auto = strcmp(value, "auto") == 0;
    bool is_always = strcmp(value, "always") == 0;
    asked->colored = is_always || (is_auto && terminal_wants_color());
    return is_auto || is_always || strcmp(value, "never") == 0 ? NULL : "auto, always or never";
}

bool parse_count(const char *text, size_t *count) {
    *count = strtoull(text, NULL, 10);
    return *text && !text[strspn(text, DIGITS)];
}

static const char *set_limit(request *asked, const char *value) {
    return parse_count(value, &asked->limit) ? NULL : "a number";
}

const verb_option arch_option = {"arch", 0, "sm_XX", "the GPU, as in ptxas -arch", set_arch, NULL};
const verb_option max_version_option = {
    "max-version", 0, "X.Y", "the newest ISA that your driver takes", set_max_version, NULL};
const verb_option relocatable_option = {
    "relocatable", 'c', NULL, "let externs stay unresolved, as in ptxas -c", set_relocatable, NULL};
const verb_option format_option = {"format",   0,   "FORMAT", "text (the default), json or sarif",
                                   set_format, NULL};
const verb_option json_format_option = {
    "format", 0, "FORMAT", "text (the default) or json", set_json_format, NULL};
const verb_option color_option = {"color",   0,   "WHEN", "auto (the default), always or never",
                                  set_color, NULL};
const verb_option limit_option = {
    "limit", 0, "N", "show at most N diagnostics of each severity a file", set_limit, NULL};
