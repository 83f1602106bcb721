/* Errors, warnings and notes, as data and as text. */
#ifndef PTX_DIAGNOSTIC_H
#define PTX_DIAGNOSTIC_H

#include <ptx/base.h>

PTX_BEGIN_DECLS

typedef enum ptx_severity {
    PTX_SEVERITY_NOTE = 0,
    PTX_SEVERITY_WARNING = 1,
    PTX_SEVERITY_ERROR = 2
} ptx_severity;

/* A place in PTX text, after #line markers, or in the program that built the code. Whatever is
 * unknown is NULL or 0. It is passed by value, so it never gains members. */
typedef struct ptx_location {
    const char *file;
    const char *tag; /* The caller's own label for built code. */
    uint32_t line;   /* From 1. */
    uint32_t column; /* From 1, in bytes. */
    uint32_t offset; /* Bytes from the start of the text that was read. */
    uint32_t length; /* Bytes covered. */
} ptx_location;

/* A change to the text that was read: `text` takes the place of the bytes at `location`. It is kept
 * in arrays, so it never gains members. */
typedef struct ptx_replacement {
    ptx_location location;
    const char *text;
} ptx_replacement;

/* One finding. Only the library makes these, so members may be added at the end. The list owns it
 * and all its strings: it outlives the module and the text. The name of a function, a file or a tag
 * is cut at 8,192 bytes. */
typedef struct ptx_diagnostic {
    ptx_severity severity;
    const char *code;     /* Stable, such as "operand-type". A note has its parent's. */
    const char *message;  /* English, and free to improve between releases. */
    const char *help;     /* What would fix it, or NULL. */
    const char *function; /* The entry or func that holds it, or NULL. */
    ptx_location location;
    /* The original source line, where a .loc names one. Of inlined code, it is the innermost line
     * that is in the same file as the outermost call. */
    ptx_location source;
    const char *excerpt;     /* The line of PTX, or the part of a long one near it, or NULL. */
    uint32_t excerpt_column; /* The column of the excerpt's first byte. */
    size_t note_count;
    const struct ptx_diagnostic *const *notes; /* Related places, such as a declaration. */
    /* Of inlined code: its own line, and then each call that it was inlined at, outward. */
    size_t inlining_count;
    const ptx_location *inlining;
    /* Replacements that together do what `help` says, where a program can. They do not overlap. */
    size_t fix_count;
    const ptx_replacement *fix;
    bool is_in_inline_asm; /* The compiler's comments say that the text came from an asm. */
} ptx_diagnostic;

/* A list that calls append to. Wherever one is asked for, NULL asks for the verdict alone. One
 * thread may use a list at a time. */
typedef struct ptx_diagnostics ptx_diagnostics;

/* How many diagnostics of each severity a list keeps, until ptx_diagnostics_set_limit. */
#define PTX_DEFAULT_DIAGNOSTIC_LIMIT 1000

/* Makes an empty list, which the caller frees with ptx_diagnostics_free. */
PTX_API ptx_status ptx_diagnostics_new(const ptx_allocator *allocator, ptx_diagnostics **list);
PTX_API void ptx_diagnostics_free(ptx_diagnostics *list);

/* Empties the list, and frees the diagnostics that it held. */
PTX_API void ptx_diagnostics_clear(ptx_diagnostics *list);

/* Keeps at most `limit` diagnostics of each severity from now on, and only counts the rest. */
PTX_API void ptx_diagnostics_set_limit(ptx_diagnostics *list, size_t limit);

/* The diagnostics that were kept. */
PTX_API size_t ptx_diagnostics_count(const ptx_diagnostics *list);
PTX_API const ptx_diagnostic *ptx_diagnostics_at(const ptx_diagnostics *list, size_t index);

/* How many of one severity were reported, those over the limit included. */
PTX_API size_t ptx_diagnostics_total(const ptx_diagnostics *list, ptx_severity severity);

/* Orders the list by position in the text. Those at one position keep their order. */
PTX_API void ptx_diagnostics_sort(ptx_diagnostics *list);

typedef enum ptx_print_format {
    PTX_PRINT_TEXT = 0,    /* As a compiler does, with the line and a caret. */
    PTX_PRINT_COLORED = 1, /* The same, with ANSI colours. */
    PTX_PRINT_JSON = 2     /* One JSON array, on one line, with no newline after it. */
} ptx_print_format;

/* Writes the whole list. NULL counts as an empty one. */
PTX_API ptx_status ptx_diagnostics_print(const ptx_diagnostics *list, ptx_print_format format,
                                         ptx_writer writer);

/* Every diagnostic code in turn, then NULL. The order may change between releases. Static. */
PTX_API const char *ptx_code_at(size_t index);

/* What a code means and how to fix it, or NULL if there is no such code. Static. */
PTX_API const char *ptx_code_explanation(const char *code);

PTX_END_DECLS
#endif
