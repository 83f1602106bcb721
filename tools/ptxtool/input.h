/* Reading the files that the command line names. */
#ifndef PTXTOOL_INPUT_H
#define PTXTOOL_INPUT_H

#include "verb.h"

typedef struct input {
    const char *path; /* As it was given. */
    const char *name; /* For messages: the path, or <stdin>. */
    char *text;       /* Not NUL-terminated. */
    size_t length;
    bool is_mapped;
    ptx_module *module;
    ptx_diagnostics *diagnostics;
    bool has_syntax_errors;
    const char *failure; /* Why there is no module. */
} input;

/* Reads a file, or standard input for "-", into a module, which may have syntax errors. Complains
 * and returns false if there is no module. Close it either way. */
bool input_open(input *file, const char *path, const request *asked);
void input_close(input *file);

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
