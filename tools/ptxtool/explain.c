#include "output.h"

static int list_codes(void) {
    for (size_t i = 0; ptx_code_at(i); i++)
        print("%s\n", ptx_code_at(i));
    return EXIT_FINE;
}

static int run(const request *asked) {
    if (!asked->operand_count)
        return list_codes();
    const char *name = asked->operands[0];
    ptx_status status = ptx_explain(name, standard_output());
    if (status == PTX_ERROR_NOT_FOUND)
        return complain("'%s' is not an opcode, a special register or a diagnostic code; "
                        "'ptxtool explain' lists the codes",
                        name);
    return exit_status_of(status, name);
}

const verb explain_verb = {
    .name = "explain",
    .operands = "[OPCODE|REGISTER|CODE]",
    .most_operands = 1,
    .summary = "Describe an opcode, a special register or a diagnostic code",
    .description =
        "For an opcode, gives its forms, modifiers, versions and targets. With no name,\n"
        "lists the diagnostic codes.\n",
    .example = "ptxtool explain cp.async",
    .run = run,
};
