#include "names.h"

#include "platform.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_MANGLED = 16 * 1024 /* The demangler's stack grows with the name. */
};

const char *demangled(const char *name) {
    static char *(*demangle)(const char *, char *, size_t *, int *);
    static char *last;
    if (strncmp(name, "_Z", 2) != 0 || strlen(name) > LONGEST_MANGLED)
        return NULL;
    if (!demangle) {
        void *address = cxx_runtime_symbol("__cxa_demangle");
        memcpy(&demangle, &address, sizeof address);
    }
    free(last);
    last = demangle ? demangle(name, NULL, NULL, &(int){0}) : NULL;
    return last;
}

const char *source_name(const char *name) {
    const char *text = demangled(name);
    return text ? text : name;
}

/* Where the brackets that end at `end` open, or `end` if `closing` is not just before it. */
static const char *before_brackets(const char *start, const char *end, char opening, char closing) {
    int depth = 0;
    if (end == start || end[-1] != closing)
        return end;
    for (const char *at = end; at > start;) {
        at--;
        depth += (*at == closing) - (*at == opening);
        if (!depth)
            return at;
    }
    return end;
}

static bool spells(const char *start, const char *end, const char *wanted) {
    for (;; start++, wanted++) {
        start += strspn(start, " ");
        wanted += strspn(wanted, " ");
        if (start >= end || *start != *wanted)
            return start >= end && !*wanted;
    }
}

bool has_source_name(const char *name, const char *wanted) {
    const char *whole = demangled(name);
    if (!whole)
        return false;
    const char *end = strchr(whole, '\0');
    const char *parameters = before_brackets(whole, end, '(', ')');
    const char *arguments = before_brackets(whole, parameters, '<', '>');
    int depth = 0;
    /* It may begin after the return type or after any qualifier. */
    for (const char *at = whole; at < arguments; at++) {
        if (!depth && (at == whole || at[-1] == ' ' || at[-1] == ':') &&
            (spells(at, arguments, wanted) || spells(at, parameters, wanted) ||
             spells(at, end, wanted)))
            return true;
        depth += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
    }
    return false;
}
