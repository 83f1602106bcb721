/* Finds the preprocessor directives of C source, with one thread for each token that begins a line.
 * The kernel is composed from ordinary C functions, each of which emits a piece of it. One choice
 * of function gives two kernels: for source in raw bytes, and for source packed into words. */
#include "example.h"

#include <ptx/typed.h>

#include <ctype.h>
#include <string.h>

/* What a thread finds: `keyword` counts from 1, and is 0 where there is no directive. */
typedef struct directive {
    uint32_t keyword;
    uint32_t name_start;
    uint32_t name_length;
} directive;

static const char *const keywords[] = {"include", "define", "undef", "ifdef", "ifndef", "if",
                                       "elif",    "else",   "endif", "error", "pragma", "line"};

/* ---- The kernel ---- */

typedef struct scanner {
    ptx_builder *b;
    /* Emits an unchecked load of the byte at an offset. */
    void (*load)(const struct scanner *s, ptx_u32 byte, ptx_u32 offset);
    ptx_u64 source;
    ptx_u32 length;
    ptx_u32 at; /* The offset that the thread has reached. */
} scanner;

typedef ptx_pred byte_test(ptx_builder *b, ptx_u32 byte);

static void load_raw(const scanner *s, ptx_u32 byte, ptx_u32 offset) {
    ptx_u64 address = ptx_new_u64(s->b);
    ptx_mad_wide_u32(s->b, address, offset, 1, s->source);
    ptx_ld_u8(s->b, byte, ptx_at(s->b, address, 0), PTX_GLOBAL);
}

static void load_packed(const scanner *s, ptx_u32 byte, ptx_u32 offset) {
    ptx_u64 address = ptx_new_u64(s->b);
    ptx_u32 part = ptx_new_u32(s->b);
    ptx_shr_u32(s->b, part, offset, 2);
    ptx_mad_wide_u32(s->b, address, part, 4, s->source);
    ptx_ld_u32(s->b, byte, ptx_at(s->b, address, 0), PTX_GLOBAL);
    ptx_and_b32(s->b, part, offset, 3);
    ptx_shl_b32(s->b, part, part, 3);
    ptx_bfe_u32(s->b, byte, byte, part, 8);
}

/* The byte at an offset, or 0 beyond the end. */
static ptx_u32 byte_at(const scanner *s, ptx_u32 offset) {
    ptx_u32 byte = ptx_new_u32(s->b);
    ptx_pred inside = ptx_new_pred(s->b);
    ptx_mov_u32(s->b, byte, 0);
    ptx_setp_u32(s->b, inside, offset, s->length, PTX_LT);
    ptx_begin_if(s->b, inside);
    s->load(s, byte, offset);
    ptx_end_if(s->b);
    return byte;
}

static ptx_pred is_one_of(ptx_builder *b, ptx_u32 byte, const char *bytes) {
    ptx_pred found = ptx_new_pred(b);
    ptx_setp_u32(b, found, byte, *bytes, PTX_EQ);
    while (*++bytes)
        ptx_setp_u32_4(b, found, byte, *bytes, found, PTX_EQ, PTX_OR);
    return found;
}

static ptx_pred is_blank(ptx_builder *b, ptx_u32 byte) {
    return is_one_of(b, byte, " \t");
}

static ptx_pred is_in_identifier(ptx_builder *b, ptx_u32 byte) {
    ptx_pred found = is_one_of(b, byte, "_");
    ptx_u32 distance = ptx_new_u32(b);
    for (const char *range = "azAZ09"; *range; range += 2) {
        ptx_sub_u32(b, distance, byte, range[0]);
        ptx_setp_u32_4(b, found, distance, range[1] - range[0], found, PTX_LE, PTX_OR);
    }
    return found;
}

static void skip_while(const scanner *s, byte_test *test) {
    ptx_begin_loop(s->b);
    ptx_emit_while(s->b, test(s->b, byte_at(s, s->at)));
    ptx_add_u32(s->b, s->at, s->at, 1);
    ptx_end_loop(s->b);
}

/* Moves past an identifier, and says where it began and how long it is. */
static void read_identifier(const scanner *s, ptx_u32 start, ptx_u32 length) {
    ptx_mov_u32(s->b, start, s->at);
    skip_while(s, is_in_identifier);
    ptx_sub_u32(s->b, length, s->at, start);
}

/* Measures the name in "..." or <...>. Its length is 0 if the line ends first. */
static void read_delimited(const scanner *s, ptx_u32 opener, ptx_u32 start, ptx_u32 length) {
    ptx_builder *b = s->b;
    ptx_u32 closer = ptx_new_u32(b);
    ptx_pred p = ptx_new_pred(b);
    ptx_emit_select(b, closer, is_one_of(b, opener, "<"), '>', '"');
    ptx_add_u32(b, start, s->at, 1);
    ptx_begin_for(b, s->at, start, s->length, 1);
    ptx_u32 byte = byte_at(s, s->at);
    ptx_setp_u32(b, p, byte, closer, PTX_EQ);
    ptx_guard_next(b, p);
    ptx_sub_u32(b, length, s->at, start);
    ptx_setp_u32_4(b, p, byte, '\n', p, PTX_EQ, PTX_OR);
    ptx_guard_next(b, p);
    ptx_emit_break(b);
    ptx_end_loop(b);
}

static void read_keyword(const scanner *s, ptx_u32 keyword) {
    ptx_builder *b = s->b;
    ptx_u32 start = ptx_new_u32(b);
    ptx_u32 length = ptx_new_u32(b);
    ptx_u32 offset = ptx_new_u32(b);
    ptx_pred same = ptx_new_pred(b);
    ptx_u32 bytes[sizeof "include" - 1];
    read_identifier(s, start, length);
    for (size_t i = 0; i < COUNT_OF(bytes); i++) {
        ptx_add_u32(b, offset, start, i);
        bytes[i] = byte_at(s, offset);
    }
    for (size_t k = 0; k < COUNT_OF(keywords); k++) {
        ptx_emit_comment(b, keywords[k]);
        ptx_setp_u32(b, same, length, strlen(keywords[k]), PTX_EQ);
        for (size_t i = 0; keywords[k][i]; i++)
            ptx_setp_u32_4(b, same, bytes[i], keywords[k][i], same, PTX_EQ, PTX_AND);
        ptx_emit_select(b, keyword, same, k + 1, keyword);
    }
}

/* `found` is the members of a directive, which start as 0. */
static void read_directive(const scanner *s, const ptx_u32 found[3]) {
    ptx_builder *b = s->b;
    skip_while(s, is_blank);
    ptx_begin_if(b, is_one_of(b, byte_at(s, s->at), "#"));
    ptx_add_u32(b, s->at, s->at, 1);
    skip_while(s, is_blank);
    read_keyword(s, found[0]);
    skip_while(s, is_blank);
    ptx_u32 opener = byte_at(s, s->at);
    ptx_begin_if(b, is_one_of(b, opener, "\"<"));
    read_delimited(s, opener, found[1], found[2]);
    ptx_begin_else(b);
    read_identifier(s, found[1], found[2]);
    ptx_end_if(b);
    ptx_end_if(b);
}

static void build(scanner s, const char *name) {
    ptx_builder *b = s.b;
    ptx_begin_entry(b, name);
    s.source = ptx_new_parameter_u64(b, "source");
    s.length = ptx_new_parameter_u32(b, "length");
    ptx_u64 starts = ptx_new_parameter_u64(b, "starts");
    ptx_u32 count = ptx_new_parameter_u32(b, "count");
    ptx_u64 results = ptx_new_parameter_u64(b, "results");
    ptx_u32 token = ptx_new_u32(b);
    ptx_pred inside = ptx_new_pred(b);
    ptx_u32 found[3];
    s.at = ptx_new_u32(b);

    ptx_emit_thread_index(b, token, PTX_SELECTOR_X);
    ptx_setp_u32(b, inside, token, count, PTX_LT);
    ptx_begin_if(b, inside);
    ptx_mad_wide_u32(b, starts, token, sizeof(uint32_t), starts);
    ptx_ld_u32(b, s.at, ptx_at(b, starts, 0), PTX_GLOBAL);
    for (int i = 0; i < 3; i++) {
        found[i] = ptx_new_u32(b);
        ptx_mov_u32(b, found[i], 0);
    }
    read_directive(&s, found);
    ptx_mad_wide_u32(b, results, token, sizeof(directive), results);
    for (int i = 0; i < 3; i++)
        ptx_st_u32(b, ptx_at(b, results, 4 * i), found[i], PTX_GLOBAL);
    ptx_end_if(b);
    ptx_ret(b);
    ptx_end_function(b);
}

/* ---- The same on the host, for NUL-terminated source ---- */

static size_t identifier_length(const char *text) {
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static directive on_host(const char *source, uint32_t start) {
    directive found = {0};
    const char *at = source + start + strspn(source + start, " \t");
    if (*at++ != '#')
        return found;
    at += strspn(at, " \t");
    size_t length = identifier_length(at);
    for (uint32_t k = 0; k < COUNT_OF(keywords); k++)
        if (strlen(keywords[k]) == length && strncmp(at, keywords[k], length) == 0)
            found.keyword = k + 1;
    at += length + strspn(at + length, " \t");
    length = identifier_length(at);
    if (*at == '"' || *at == '<') {
        const char *stops = *at++ == '"' ? "\"\n" : ">\n";
        length = strcspn(at, stops);
        length = at[length] == stops[0] ? length : 0;
    }
    found.name_start = (uint32_t)(at - source);
    found.name_length = (uint32_t)length;
    return found;
}

static void run(example *e, const char *kernel) {
    /* The size is a whole number of words, as the packed kernel needs. */
    char source[256] = "#include <stdio.h>\n"
                       "  #\tinclude \"local/file.h\"\n"
                       "#define LIMIT_2 10\n"
                       "int x; # not a directive\n"
                       "# ifndef guard\n"
                       "#include <unclosed\n"
                       "#iffy x>\n"
                       "\n"
                       "#endif\n"
                       "#undef last";
    uint32_t length = (uint32_t)strlen(source);
    uint32_t starts[16] = {0};
    uint32_t count = 1;
    for (uint32_t i = 0; i < length; i++)
        if (source[i] == '\n')
            starts[count++] = i + 1;
    directive results[COUNT_OF(starts)] = {{0}};
    const example_argument arguments[] = {ARRAY(source), SCALAR(length), ARRAY(starts),
                                          SCALAR(count), ARRAY(results)};
    example_launch(e, kernel, count, arguments, COUNT_OF(arguments));
    for (uint32_t i = 0; i < count; i++) {
        directive expected = on_host(source, starts[i]);
        example_compare(e, memcmp(&results[i], &expected, sizeof expected) == 0);
    }
}

int main(int argc, char **argv) {
    example e = example_start("directive_scan", NULL, argc, argv);
    ptx_builder *b = example_builder(&e, PTX_TARGET_NONE);
    build((scanner){.b = b, .load = load_raw}, "scan_bytes");
    build((scanner){.b = b, .load = load_packed}, "scan_words");
    if (example_finish(&e, b)) {
        run(&e, "scan_bytes");
        run(&e, "scan_words");
    }
    return example_end(&e);
}
