#include "sema/directives.h"

/* Short names, for the table alone. */
enum {
    MODULE = PTXI_IN_MODULE,
    BODY = PTXI_IN_BODY,
    SECTION = PTXI_IN_SECTION,
    ENTRY = PTXI_ON_ENTRY,
    FUNC = PTXI_ON_FUNC,
    CALLEE = PTXI_ON_CALLEE
};
enum {
    INTEGER = PTXI_TERM_INTEGER,
    U64 = PTXI_TERM_U64,
    U32 = PTXI_TERM_U32,
    VERSION_PART = PTXI_TERM_VERSION_PART,
    STRING = PTXI_TERM_STRING,
    SOURCE_TEXT = PTXI_TERM_SOURCE_TEXT,
    STRING_OR_U32 = PTXI_TERM_STRING_OR_U32,
    NAME = PTXI_TERM_NAME,
    ADDRESS = PTXI_TERM_ADDRESS,
    DIFFERENCE = PTXI_TERM_DIFFERENCE,
    SECTION_NAME = PTXI_TERM_SECTION,
    TARGET = PTXI_TERM_TARGET
};

/* clang-format off */
#define ONE(term) {{term}, .count = 1}
#define LIST_OF(term) {{term}, .count = 1, .repeated = 1}
#define LABELLED_LIST {{NAME, NAME}, .count = 2, .repeated = 1}
#define POSITION {{U32, U32, U32}, .count = 3}

/* A usage with its syntaxes. */
#define NOTHING "no operands", {{.count = 0}}
#define ONE_COUNT "one integer of at most 32 bits", {ONE(U32)}
#define EXTENT "one to three integers of at most 32 bits", {{{U32, U32, U32}, .count = 3, .optional = 2}}
#define DATA "integers, or one name, or the difference of two labels", {LIST_OF(INTEGER), ONE(ADDRESS), ONE(DIFFERENCE)}
#define DWARF_DATA "integers, or one name", {LIST_OF(INTEGER), ONE(NAME)}
/* clang-format on */

static const ptxi_directive_info directives[PTXI_DIRECTIVE_LIMIT] = {
    [PTX_DIRECTIVE_VERSION] = {.name = ".version",
                               MODULE,
                               "a major and a minor number",
                               {{{VERSION_PART, VERSION_PART}, .count = 2}}},
    [PTX_DIRECTIVE_TARGET] = {.name = ".target",
                              MODULE | BODY,
                              "targets and their keywords",
                              {LIST_OF(TARGET)}},
    [PTX_DIRECTIVE_ADDRESS_SIZE] = {.name = ".address_size",
                                    MODULE,
                                    ONE_COUNT,
                                    .version = PTX_ISA(2, 3)},
    [PTX_DIRECTIVE_PRAGMA] = {.name = ".pragma",
                              MODULE | BODY | ENTRY,
                              "strings",
                              {LIST_OF(STRING)},
                              .version = PTX_ISA(2, 0),
                              .has_semicolon = true},
    [PTX_DIRECTIVE_ALIAS] = {.name = ".alias",
                             MODULE | BODY,
                             "two functions",
                             {{{NAME, NAME}, .count = 2}},
                             .version = PTX_ISA(6, 3),
                             .sm = 30,
                             .has_semicolon = true},
    [PTX_DIRECTIVE_BRANCHTARGETS] = {.name = ".branchtargets",
                                     BODY,
                                     "its own label, and then labels",
                                     {LABELLED_LIST},
                                     .version = PTX_ISA(6, 0),
                                     .sm = 30,
                                     .has_semicolon = true},
    [PTX_DIRECTIVE_CALLTARGETS] = {.name = ".calltargets",
                                   BODY,
                                   "its own label, and then functions",
                                   {LABELLED_LIST},
                                   .version = PTX_ISA(2, 1),
                                   .sm = 20,
                                   .has_semicolon = true},
    [PTX_DIRECTIVE_FILE] = {.name = ".file",
                            MODULE,
                            "a number, a string, and up to two integers",
                            {{{U32, STRING, U64, U64}, .count = 4, .optional = 2}}},
    [PTX_DIRECTIVE_LOC] = {.name = ".loc",
                           BODY,
                           "three integers, and perhaps a label and three more",
                           {POSITION, {{U32, U32, U32, ADDRESS, U32, U32, U32}, .count = 7}}},
    [PTX_DIRECTIVE_SECTION] = {.name = ".section",
                               MODULE,
                               "the name of a section",
                               {ONE(SECTION_NAME)},
                               .version = PTX_ISA(2, 0)},
    [PTX_DIRECTIVE_B8] = {.name = ".b8", SECTION, DATA},
    [PTX_DIRECTIVE_B16] = {.name = ".b16", SECTION, DATA},
    [PTX_DIRECTIVE_B32] = {.name = ".b32", SECTION, DATA},
    [PTX_DIRECTIVE_B64] = {.name = ".b64", SECTION, DATA},
    [PTX_DIRECTIVE_LINE] = {.name = "#line",
                            MODULE | BODY | SECTION,
                            "a number and a string",
                            {{{U32, STRING}, .count = 2}}},
    [PTX_DIRECTIVE_MAXNREG] =
        {.name = ".maxnreg", ENTRY, ONE_COUNT, .version = PTX_ISA(1, 3), .is_positive = true},
    [PTX_DIRECTIVE_MAXNTID] =
        {.name = ".maxntid", ENTRY, EXTENT, .version = PTX_ISA(1, 3), .is_positive = true},
    [PTX_DIRECTIVE_REQNTID] =
        {.name = ".reqntid", ENTRY, EXTENT, .version = PTX_ISA(2, 1), .is_positive = true},
    [PTX_DIRECTIVE_MINNCTAPERSM] =
        {.name = ".minnctapersm", ENTRY, ONE_COUNT, .version = PTX_ISA(2, 0), .is_positive = true},
    [PTX_DIRECTIVE_MAXNCTAPERSM] = {.name = ".maxnctapersm",
                                    ENTRY,
                                    ONE_COUNT,
                                    .version = PTX_ISA(1, 3)},
    [PTX_DIRECTIVE_NORETURN] = {.name = ".noreturn",
                                CALLEE,
                                NOTHING,
                                .version = PTX_ISA(6, 4),
                                .sm = 30,
                                .is_unique = true},
    [PTX_DIRECTIVE_ABI_PRESERVE] = {.name = ".abi_preserve",
                                    CALLEE,
                                    ONE_COUNT,
                                    .version = PTX_ISA(9, 0),
                                    .sm = 80,
                                    .greatest = 239,
                                    .is_unique = true},
    [PTX_DIRECTIVE_ABI_PRESERVE_CONTROL] = {.name = ".abi_preserve_control",
                                            CALLEE,
                                            ONE_COUNT,
                                            .version = PTX_ISA(9, 0),
                                            .sm = 80,
                                            .greatest = 11,
                                            .is_unique = true},
    [PTX_DIRECTIVE_REQNCTAPERCLUSTER] =
        {.name = ".reqnctapercluster", ENTRY, EXTENT, .version = PTX_ISA(7, 8), .sm = 90},
    [PTX_DIRECTIVE_EXPLICITCLUSTER] =
        {.name = ".explicitcluster", ENTRY, NOTHING, .version = PTX_ISA(7, 8), .sm = 90},
    [PTX_DIRECTIVE_MAXCLUSTERRANK] =
        {.name = ".maxclusterrank", ENTRY, ONE_COUNT, .version = PTX_ISA(7, 8), .sm = 90},
    [PTX_DIRECTIVE_BLOCKSARECLUSTERS] =
        {.name = ".blocksareclusters", ENTRY, NOTHING, .version = PTX_ISA(9, 0), .sm = 90},
    [PTX_DIRECTIVE_DWARF_SECTION] = {.name = "@@DWARF .section",
                                     MODULE,
                                     "the name of a section, and a string",
                                     {{{SECTION_NAME, STRING}, .count = 2}}},
    [PTX_DIRECTIVE_DWARF_B8] = {.name = "@@DWARF .byte", MODULE, DWARF_DATA},
    [PTX_DIRECTIVE_DWARF_B16] = {.name = "@@DWARF .b16", MODULE, DWARF_DATA},
    [PTX_DIRECTIVE_DWARF_B32] = {.name = "@@DWARF .4byte", MODULE, DWARF_DATA},
    [PTX_DIRECTIVE_DWARF_B64] = {.name = "@@DWARF .quad", MODULE, DWARF_DATA},
    [PTX_DIRECTIVE_MINPERCTAMEMORY] =
        {.name = ".minperctamemory", ENTRY, ONE_COUNT, .version = PTX_ISA(9, 4), .sm = 80},
    [PTX_DIRECTIVE_LANGUAGE] = {.name = ".language",
                                ENTRY | FUNC,
                                "strings and integers",
                                {LIST_OF(STRING_OR_U32)},
                                .version = PTX_ISA(9, 2),
                                .greatest = 10},
    [PTX_DIRECTIVE_LOC_INTERMEDIATE] =
        {.name = ".loc_intermediate", BODY, "three integers", {POSITION}, .version = PTX_ISA(9, 4)},
    [PTX_DIRECTIVE_INTERMEDIATE_SOURCE] =
        {.name = ".nv_intermediate_source_section",
         MODULE,
         "a string, a number and a text for each block",
         {{.count = 0}, {{STRING, U32, SOURCE_TEXT}, .count = 3, .repeated = 3}},
         .version = PTX_ISA(9, 4)},
    [PTX_DIRECTIVE_METADATA_SECTION] = {.name = ".metadata_section",
                                        MODULE,
                                        "no operands here: give its contents to ptx_emit_text",
                                        {{.count = 0}}},
};

const ptxi_directive_info *ptxi_directive_info_of(ptx_directive directive) {
    return &directives[(unsigned)directive < PTXI_DIRECTIVE_LIMIT ? directive : 0];
}

const char *ptx_directive_name(ptx_directive directive) {
    return ptxi_directive_info_of(directive)->name;
}

ptx_directive ptxi_find_directive(const char *text, size_t length) {
    for (size_t i = 1; length > 1 && i < PTXI_DIRECTIVE_LIMIT; i++) {
        const char *name = directives[i].name;
        if (name[1] == text[1] && strlen(name) == length && memcmp(name, text, length) == 0)
            return (ptx_directive)i;
    }
    return PTX_DIRECTIVE_NONE;
}
