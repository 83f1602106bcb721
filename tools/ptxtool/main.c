#include "output.h"

#include <string.h>
#include <unistd.h>

static const verb *const verbs[] = {
    &check_verb,   &lint_verb,     &run_verb,
#ifdef __linux__ /* Where the stand-in driver is built. */
    &exec_verb,
#endif
    &fmt_verb,     &requires_verb, &explain_verb, &cfg_verb,  &ls_verb,
    &extract_verb, &link_verb,     &bindgen_verb, &load_verb, NULL};

static int print_help(void) {
    print("Usage: ptxtool VERB [OPTION]... [FILE]...\n\n"
          "Checks, runs, formats and inspects NVIDIA PTX, with no GPU and no CUDA "
          "install.\n\nVerbs:\n");
    for (const verb *const *each = verbs; *each; each++)
        print("  %-9s %s\n", (*each)->name, (*each)->summary);
    print("\nA FILE of - is standard input. 'ptxtool VERB --help' describes a verb, and\n"
          "'ptxtool --version' names the release.\n\n"
          "Exit status: 0 fine, 1 errors or findings, 2 usage or I/O, 3 no driver or device.\n\n"
          "Example:\n  %s\n",
          check_verb.example);
    return EXIT_FINE;
}

static int print_version(void) {
    ptx_isa_version newest = ptx_isa_newest_version();
    print("ptxtool %s (PTX ISA 1.0 to %u.%u)\n", ptx_library_version(), PTX_ISA_MAJOR(newest),
          PTX_ISA_MINOR(newest));
    return EXIT_FINE;
}

static int dispatch(int argc, char **argv) {
    if (argc < 2)
        return complain("a verb is needed, as in 'ptxtool check FILE'. Try 'ptxtool --help'.");
    const char *word = argv[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0)
        return print_help();
    if (strcmp(word, "--version") == 0)
        return print_version();
    for (const verb *const *each = verbs; *each; each++)
        if (strcmp(word, (*each)->name) == 0)
            return parse_and_run(*each, argc - 1, argv + 1);
    if (access(word, F_OK) == 0)
        return complain("a verb must come first, as in 'ptxtool check %s'", word);
    return complain("'%s' is not a verb. Try 'ptxtool --help'.", word);
}

int main(int argc, char **argv) {
    prepare_process();
    return finish_output(dispatch(argc, argv));
}
