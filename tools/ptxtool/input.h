/* Reading the files that the command line names. */
#ifndef PTXTOOL_INPUT_H
#define PTXTOOL_INPUT_H

#include "fatbin.h"
#include "verb.h"

typedef struct input {
    const char *path; /* As it was given. */
    const char *name; /* For messages: the path, or <stdin>. */
    char *text;       /* Not NUL-terminated. */
    size_t length;
    bool is_mapped;
    fatbin_module part;  /* Where the module is in the text: all of it, but for a listing. */
    size_t part_number;  /* From 1 in a listing, and otherwise 0. */
    ptx_target only_for; /* If set, modules of a listing that this GPU cannot run are left out. */
    ptx_validate_options validation; /* What was asked for, and what the listing says. */
    ptx_module *module;
    ptx_diagnostics *diagnostics;
    bool has_syntax_errors;
    const char *failure; /* Why there is no module. */
} input;

/* Reads a file, or standard input for "-", into a module, which may have syntax errors. Complains
 * and returns false if there is no module. Close it either way. */
bool input_open(input *file, const char *path, const request *asked);
void input_close(input *file);

/* For a request that needs no module: ptx_check of its current part, and ptx_format of its text. */
ptx_status input_check(input *file);
ptx_status input_format(const input *file, ptx_style style, ptx_diagnostics *diagnostics,
                        ptx_writer writer);

/* Goes on to the next module of a listing, with an empty list of diagnostics. False if there is
 * none. It may have a `failure`, of which this has complained. */
bool input_next(input *file, const request *asked);

/* Prints a list as text on standard error, and empties it. */
void show_diagnostics(ptx_diagnostics *list, const request *asked);

/* Likewise for a file's, in the order of its text. */
void input_show_diagnostics(input *file, const request *asked);

/* What a verb does with a file. Returns an exit status. */
typedef int input_action(input *file, const request *asked);

/* Opens a file, acts on it, shows whatever diagnostics it then has, and closes it. */
int with_input(const char *path, const request *asked, input_action *action);

/* Likewise for every operand, until standard output fails. */
int with_each_input(const request *asked, input_action *action);

#endif
