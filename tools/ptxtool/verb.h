/* Verbs and their options. A verb is a file that defines a `verb`, listed here and in main.c. */
#ifndef PTXTOOL_VERB_H
#define PTXTOOL_VERB_H

#include <ptx/ptx.h>

/* Exit statuses. Over several files, the greatest stands. */
enum {
    EXIT_FINE = 0,
    EXIT_FINDINGS = 1,
    EXIT_TROUBLE = 2, /* Usage, input or output. */
    EXIT_NO_GPU = 3
};

typedef enum output_format {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_SARIF
} output_format;

/* What the command line asks for. A verb keeps the values of its own options in its own file. */
typedef struct request {
    char *const *operands;
    size_t operand_count;
    ptx_validate_options validation;
    output_format format;
    bool colored;
    bool copies_input;    /* A mapped file's text would change when the file does. */
    bool reads_listings;  /* A file may be what cuobjdump prints, with several modules. */
    bool needs_no_module; /* Opening a file only loads its text. */
    bool fails_on_warnings;
    size_t limit; /* On the diagnostics of each severity, for each file. */
} request;

typedef struct verb_option {
    const char *name;  /* Without its dashes. */
    char letter;       /* Its short form, or 0. */
    const char *value; /* What --help calls its value, or NULL if it takes none. */
    const char *help;
    /* Returns NULL, or what the value should have been: "text or json". */
    const char *(*apply)(request *asked, const char *value);
    bool *flag; /* For a switch, in place of `apply`: what it sets. */
} verb_option;

enum {
    MAX_VERB_OPTIONS = 32
};

typedef struct verb {
    const char *name;
    const char *operands; /* "FILE..." */
    size_t least_operands;
    size_t most_operands;         /* SIZE_MAX for any number. */
    bool ends_options_at_operand; /* What follows the first is another program's. */
    bool takes_ptxas_flags;
    bool reads_listings;
    const char *summary;     /* One line, with no full stop. */
    const char *description; /* Lines of at most 80 columns, each with its newline. */
    const char *example;     /* A command. */
    const verb_option *options[MAX_VERB_OPTIONS];
    int (*run)(const request *asked); /* Returns the exit status. */
} verb;

extern const verb bindgen_verb, extract_verb, link_verb, load_verb, ls_verb;
extern const verb cfg_verb, lint_verb;
extern const verb exec_verb, run_verb;
extern const verb check_verb, explain_verb, fmt_verb, requires_verb;

/* The options that fill a request. */
extern const verb_option arch_option, max_version_option, relocatable_option;
extern const verb_option format_option, json_format_option; /* With and without sarif. */
extern const verb_option color_option, limit_option;

/* All that `check` takes, for the options of a verb. */
#define CHECK_OPTIONS                                                                              \
    &arch_option, &max_version_option, &relocatable_option, &format_option, &color_option,         \
        &limit_option

/* A request with every default, and no operands. */
request default_request(void);

/* A whole number in decimal digits. One that is too large becomes SIZE_MAX. */
bool parse_count(const char *text, size_t *count);

/* If the first of `words`, which end in NULL, is a flag of ptxas's, gives the option that it means,
 * its *value, and how many words it *takes. *value is NULL if one is missing. */
const verb_option *find_ptxas_flag(char *const *words, const char **value, int *takes);

/* Parses the arguments, of which the first is the verb's name, and runs the verb. */
int parse_and_run(const verb *chosen, int argc, char **argv);

#endif
