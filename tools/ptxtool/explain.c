#include "output.h"

#include <stdlib.h>
#include <string.h>

static int list_codes(void) {
    for (size_t i = 0; ptx_code_at(i); i++)
        print("%s\n", ptx_code_at(i));
    return EXIT_FINE;
}

/* An instruction that was not quoted arrives as several words. */
static char *join_operands(const request *asked) {
    size_t size = 1;
    for (size_t i = 0; i < asked->operand_count; i++)
        size += strlen(asked->operands[i]) + 1;
    char *joined = malloc(size);
    for (size_t i = 0, used = 0; joined && i < asked->operand_count; i++)
        used +=
            (size_t)snprintf(joined + used, size - used, "%s%s", i ? " " : "", asked->operands[i]);
    return joined;
}

static int explain(const char *name) {
    ptx_status status = ptx_explain(name, standard_output());
    if (status == PTX_ERROR_NOT_FOUND)
        return complain("'%s' is not an opcode, a special register or a diagnostic code; "
                        "'ptxtool explain' lists the codes",
                        name);
    return exit_status_of(status, name);
}

static int run(const request *asked) {
    if (!asked->operand_count)
        return list_codes();
    char *name = join_operands(asked);
    int status = name ? explain(name) : exit_status_of(PTX_ERROR_MEMORY, "explain");
    free(name);
    return status;
}

const verb explain_verb = {
    .name = "explain",
    .operands = "[OPCODE|INSTRUCTION|REGISTER|CODE]",
    .most_operands = SIZE_MAX,
    .summary = "Describe an instruction, a special register or a diagnostic code",
    .description =
        "For an opcode, gives its forms, modifiers, versions and targets. For a full\n"
        "mnemonic or a whole instruction, gives that one form, an example, and a wrapper\n"
        "for CUDA C++. With no name, lists the diagnostic codes.\n",
    .example = "ptxtool explain cp.async",
    .run = run,
};
