#include "fatbin.h"

#include <string.h>

typedef struct cursor {
    const char *text;
    size_t length;
    size_t at;
    size_t lines;
} cursor;

static bool sees(const cursor *c, const char *start) {
    return c->length - c->at >= strlen(start) && memcmp(c->text + c->at, start, strlen(start)) == 0;
}

static void skip_line(cursor *c) {
    const char *end = memchr(c->text + c->at, '\n', c->length - c->at);
    c->at = end ? (size_t)(end - c->text) + 1 : c->length;
    c->lines++;
}

static bool sees_blank_line(const cursor *c) {
    return sees(c, "\n") || sees(c, "\r\n");
}

/* An archive has a line for each member, before its banners. */
static bool sees_banner(const cursor *c) {
    return sees(c, "Fatbin ") || sees(c, "member ");
}

static cursor start_at(const char *text, size_t length, size_t at) {
    cursor c = {text, length, at, 0};
    c.at += sees(&c, "\xEF\xBB\xBF") ? 3 : 0;
    return c;
}

bool is_fatbin_listing(const char *text, size_t length) {
    cursor c = start_at(text, length, 0);
    while (sees_blank_line(&c) || sees(&c, "member "))
        skip_line(&c);
    return sees(&c, "Fatbin ");
}

/* A banner's lines are `key = value` or a word, up to the first blank one. */
static void read_banner(cursor *c, fatbin_module *module) {
    while (c->at < c->length && !sees_blank_line(c) && !sees(c, "/") && !sees(c, ".")) {
        char line[512];
        char arch[16];
        size_t start = c->at;
        skip_line(c);
        (void)snprintf(line, sizeof line, "%.*s ", (int)(c->at - start), c->text + start);
        if (sscanf(line, "arch = %15s", arch) == 1)
            module->arch = ptx_target_named(arch);
        module->is_relocatable |= strstr(line, " --compile-only") != NULL;
    }
}

bool next_fatbin_module(const char *text, size_t length, fatbin_module *module) {
    cursor c = start_at(text, length, module->start);
    c.lines = module->lines_before;
    while (c.at < length && !sees(&c, "Fatbin ptx code:"))
        skip_line(&c);
    if (c.at == length)
        return false;
    *module = (fatbin_module){0};
    read_banner(&c, module);
    module->start = c.at;
    module->lines_before = c.lines;
    while (c.at < length && !sees_banner(&c))
        skip_line(&c);
    module->end = c.at;
    return true;
}
