/* Parsing a verb's arguments, and its --help. */
#include "output.h"

#include <getopt.h>
#include <string.h>

enum {
    FIRST_LONG = 256, /* getopt's value for a verb's first option, where it has no letter. */
    OPERAND = 1,
    PTXAS_FLAG = 2,
    HELP_COLUMN = 20
};

static const verb_option help_option = {"help", 'h', NULL, "show this help", NULL, NULL};

/* A verb's options and --help, as getopt wants them. */
typedef struct option_table {
    size_t count;
    const verb_option *options[MAX_VERB_OPTIONS + 1];
    struct option names[MAX_VERB_OPTIONS + 2];
    char letters[2 * MAX_VERB_OPTIONS + 4];
    bool takes_ptxas_flags;
    const verb_option *ptxas_flag; /* What the last PTXAS_FLAG means. */
} option_table;

static void add_option(option_table *table, const verb_option *option) {
    int key = option->letter ? option->letter : FIRST_LONG + (int)table->count;
    table->names[table->count] =
        (struct option){option->name, option->value ? required_argument : no_argument, NULL, key};
    table->options[table->count++] = option;
    if (option->letter) {
        char *end = strchr(table->letters, '\0');
        end[0] = option->letter;
        end[1] = option->value ? ':' : '\0';
    }
}

static const verb_option *find_option(const option_table *table, int key) {
    if (key == PTXAS_FLAG)
        return table->ptxas_flag;
    for (size_t i = 0; i < table->count; i++)
        if (table->names[i].val == key)
            return table->options[i];
    return NULL;
}

static void print_option_help(const verb_option *option) {
    char spelling[64];
    snprintf(spelling, sizeof spelling, "--%s %s", option->name,
             option->value ? option->value : "");
    if (option->letter)
        print("  -%c, %-*s  %s\n", option->letter, HELP_COLUMN, spelling, option->help);
    else
        print("      %-*s  %s\n", HELP_COLUMN, spelling, option->help);
}

static int print_help(const verb *chosen, const option_table *table) {
    print("Usage: ptxtool %s [OPTION]... %s\n\n%s.\n%s\nOptions:\n", chosen->name, chosen->operands,
          chosen->summary, chosen->description);
    for (size_t i = 0; i < table->count; i++)
        print_option_help(table->options[i]);
    print("\nExample:\n  %s\n", chosen->example);
    return EXIT_FINE;
}

static int point_to_help(const verb *chosen) {
    fprintf(stderr, "Try 'ptxtool %s --help'.\n", chosen->name);
    return EXIT_TROUBLE;
}

static bool has_right_operands(const verb *chosen, const request *asked) {
    if (asked->operand_count < chosen->least_operands)
        complain("%s needs %s", chosen->name, chosen->operands);
    else if (asked->operand_count > chosen->most_operands)
        complain("%s takes only %s, but '%s' follows", chosen->name, chosen->operands,
                 asked->operands[chosen->most_operands]);
    else
        return true;
    return false;
}

static bool take_ptxas_flag(option_table *table, char **argv) {
    const char *value = NULL;
    int words = 0;
    table->ptxas_flag = find_ptxas_flag(argv + optind, &value, &words);
    if (!table->ptxas_flag)
        return false;
    if (!value) {
        complain("%s needs a value", argv[optind]);
        table->ptxas_flag = NULL;
    }
    optarg = (char *)value;
    optind += words;
    return true;
}

/* One dash will do, since ptxas users write -arch=sm_80. A negative number is an operand. */
static int next_key(option_table *table, int argc, char **argv) {
    const char *word = optind < argc ? argv[optind] : "";
    if (*table->letters == '-' && *word == '-' && word[1] &&
        (strchr(".0123456789", word[1]) || strcmp(word, "-inf") == 0)) {
        optarg = argv[optind++];
        return OPERAND;
    }
    if (table->takes_ptxas_flags && take_ptxas_flag(table, argv))
        return PTXAS_FLAG;
    return getopt_long_only(argc, argv, table->letters, table->names, NULL);
}

int parse_and_run(const verb *chosen, int argc, char **argv) {
    option_table table = {.letters = {chosen->ends_options_at_operand ? '+' : '-'},
                          .takes_ptxas_flags = chosen->takes_ptxas_flags};
    for (size_t i = 0; i < MAX_VERB_OPTIONS && chosen->options[i]; i++)
        add_option(&table, chosen->options[i]);
    add_option(&table, &help_option);

    request asked = default_request();
    asked.reads_listings = chosen->reads_listings;
    argv[0] = "ptxtool"; /* For getopt's own messages. */
    for (int key = 0; (key = next_key(&table, argc, argv)) != -1;) {
        if (key == OPERAND) {
            argv[1 + asked.operand_count++] = optarg;
            continue;
        }
        const verb_option *option = find_option(&table, key);
        if (!option)
            return point_to_help(chosen);
        if (option == &help_option)
            return print_help(chosen, &table);
        if (option->flag)
            *option->flag = true;
        const char *wanted = option->apply ? option->apply(&asked, optarg) : NULL;
        if (wanted)
            return complain("--%s takes %s, not '%s'", option->name, wanted, optarg);
    }
    while (optind < argc)
        argv[1 + asked.operand_count++] = argv[optind++];
    argv[1 + asked.operand_count] = NULL;
    asked.operands = argv + 1;
    return has_right_operands(chosen, &asked) ? chosen->run(&asked) : point_to_help(chosen);
}
