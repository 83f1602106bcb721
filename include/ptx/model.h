/* Walking a module. A module is a list of statements; so is each part of a function. It owns all
 * that these queries return, and threads may share one that nobody edits. It may hold invalid
 * code: only ptx_validate says that it does not. */
#ifndef PTX_MODEL_H
#define PTX_MODEL_H

#include <ptx/diagnostic.h>
#include <ptx/operand.h>

PTX_BEGIN_DECLS

typedef struct ptx_module ptx_module;
typedef struct ptx_function ptx_function;
typedef struct ptx_statement ptx_statement;

/* ---- Modules ---- */

/* Frees the module and everything in it. */
PTX_API void ptx_module_free(ptx_module *module);

/* Makes a copy that shares nothing with the module, in memory from `allocator`. It has the same
 * text, places, symbol ids and faults, and none of what edits have removed. The caller frees *clone
 * with ptx_module_free. PTX_ERROR_ARGUMENT while a builder has the module unfinished. */
PTX_API ptx_status ptx_module_clone(const ptx_module *module, const ptx_allocator *allocator,
                                    ptx_module **clone);

/* What its header declares, or 0 where it is silent. */
PTX_API ptx_isa_version ptx_module_version(const ptx_module *module);
PTX_API ptx_target ptx_module_target(const ptx_module *module);
PTX_API unsigned ptx_module_address_size(const ptx_module *module);

/* The first statement at module scope. */
PTX_API const ptx_statement *ptx_module_statements(const ptx_module *module);

/* The first entry or func, declarations included. Go on with ptx_function_next. */
PTX_API const ptx_function *ptx_module_functions(const ptx_module *module);

/* What a name means at module scope: its definition, or else its first declaration. */
PTX_API const ptx_symbol *ptx_module_find_symbol(const ptx_module *module, const char *name);
PTX_API const ptx_function *ptx_module_find_function(const ptx_module *module, const char *name);

/* ---- Symbols: one for each declaration ---- */

typedef enum ptx_symbol_kind {
    PTX_SYMBOL_NONE = 0,
    PTX_SYMBOL_VARIABLE = 1, /* In any state space: registers and parameters too. */
    PTX_SYMBOL_FUNCTION = 2, /* An entry or a func. */
    PTX_SYMBOL_LABEL = 3,
    PTX_SYMBOL_SPECIAL_REGISTER = 4,
    PTX_SYMBOL_PROTOTYPE = 5, /* The label of a .callprototype. */
    PTX_SYMBOL_BRANCH_TARGETS = 6,
    PTX_SYMBOL_CALL_TARGETS = 7,
    PTX_SYMBOL_SECTION = 8,   /* .debug_info: the name has its dot. */
    PTX_SYMBOL_UNDECLARED = 9 /* Used, with no declaration in scope. */
} ptx_symbol_kind;

typedef enum ptx_linkage {
    PTX_LINKAGE_INTERNAL = 0,
    PTX_LINKAGE_EXTERN = 1,
    PTX_LINKAGE_VISIBLE = 2,
    PTX_LINKAGE_WEAK = 3,
    PTX_LINKAGE_COMMON = 4
} ptx_linkage;

/* The dimension written `[]`. */
#define PTX_UNSIZED UINT64_MAX

/* How a variable is declared. Whatever is not written is 0, false or NULL. */
typedef struct ptx_variable {
    size_t size;
    ptx_modifier space; /* PTX_REG, PTX_GLOBAL, PTX_PARAM ... */
    ptx_modifier type;
    ptx_linkage linkage;
    unsigned vector; /* 4 for .v4 */
    uint32_t align;
    uint32_t range; /* N for name<N>, where is_range */
    size_t rank;    /* How many dimensions an array has. */
    const uint64_t *dimensions;
    const ptx_operand *initializer;
    const uint64_t *unified;    /* The two halves of the identifier in .attribute(.unified()). */
    ptx_modifier pointee_space; /* What follows .ptr, where is_pointer. */
    uint32_t pointee_align;
    uint32_t bank; /* N for .const[N], as space or pointee_space, where has_bank */
    bool is_range;
    bool is_pointer;
    bool is_managed;
    bool has_bank;
} ptx_variable;

PTX_API ptx_symbol_kind ptx_symbol_kind_of(const ptx_symbol *symbol);

/* Its name. That of the range %r<9> is "%r". */
PTX_API const char *ptx_symbol_name(const ptx_symbol *symbol);

/* A small number that no other symbol of the module has, to index the caller's own tables. */
PTX_API uint32_t ptx_symbol_id(const ptx_symbol *symbol);

/* The statement that declares it. Special registers and undeclared names have none. */
PTX_API const ptx_statement *ptx_symbol_statement(const ptx_symbol *symbol);

/* The function that it is local to, or NULL at module scope. */
PTX_API const ptx_function *ptx_symbol_owner(const ptx_symbol *symbol);

/* Of all the declarations of a module-scope name, the one that defines it, or else the first. Any
 * other symbol is its own. */
PTX_API const ptx_symbol *ptx_symbol_definition(const ptx_symbol *symbol);

/* What it declares, by kind. A .callprototype is a function too. */
PTX_API const ptx_variable *ptx_symbol_variable(const ptx_symbol *symbol);
PTX_API const ptx_function *ptx_symbol_function(const ptx_symbol *symbol);
PTX_API ptx_special_register ptx_symbol_special_register(const ptx_symbol *symbol);

/* The bytes that a variable takes, with an unsized dimension taken from its initializer: 0 where
 * that is unknown, UINT64_MAX where it overflows. */
PTX_API uint64_t ptx_variable_bytes(const ptx_variable *variable);

/* Its alignment: the declared one, or else that of its type. */
PTX_API uint32_t ptx_variable_alignment(const ptx_variable *variable);

/* ---- Functions ---- */

typedef enum ptx_function_kind {
    PTX_FUNCTION_NONE = 0,
    PTX_FUNCTION_ENTRY = 1,
    PTX_FUNCTION_FUNC = 2,
    PTX_FUNCTION_PROTOTYPE = 3 /* A .callprototype. */
} ptx_function_kind;

/* The next entry or func of the module. */
PTX_API const ptx_function *ptx_function_next(const ptx_function *function);

PTX_API ptx_function_kind ptx_function_kind_of(const ptx_function *function);
PTX_API const char *ptx_function_name(const ptx_function *function);
PTX_API const ptx_symbol *ptx_function_symbol(const ptx_function *function);
PTX_API ptx_linkage ptx_function_linkage(const ptx_function *function);

/* Whether it has a body, which may be empty. */
PTX_API bool ptx_function_is_defined(const ptx_function *function);

/* The two halves of the identifier in .attribute(.unified()), or NULL. */
PTX_API const uint64_t *ptx_function_unified(const ptx_function *function);

/* The first statement of each part. Any of them may hold comments. */
PTX_API const ptx_statement *ptx_function_results(const ptx_function *function);
PTX_API const ptx_statement *ptx_function_parameters(const ptx_function *function);
PTX_API const ptx_statement *ptx_function_directives(const ptx_function *function);
PTX_API const ptx_statement *ptx_function_body(const ptx_function *function);

/* ---- Statements ---- */

typedef enum ptx_statement_kind {
    PTX_STATEMENT_NONE = 0,
    PTX_STATEMENT_INSTRUCTION = 1,
    PTX_STATEMENT_LABEL = 2,    /* Declares its symbol. */
    PTX_STATEMENT_VARIABLE = 3, /* Declares its symbol. `.reg .b32 a, b;` is two statements. */
    PTX_STATEMENT_FUNCTION = 4, /* Declares its symbol: an entry, a func or a .callprototype. */
    PTX_STATEMENT_DIRECTIVE = 5,
    PTX_STATEMENT_OPEN = 6, /* `{`. Nested statements follow in the same list, up to its CLOSE. */
    PTX_STATEMENT_CLOSE = 7,
    PTX_STATEMENT_COMMENT = 8
} ptx_statement_kind;

/* Each directive, with its operands. Those that say nothing take integers, or none. */
typedef enum ptx_directive {
    PTX_DIRECTIVE_NONE = 0,
    PTX_DIRECTIVE_VERSION = 1, /* major, minor */
    PTX_DIRECTIVE_TARGET = 2,  /* targets and keywords */
    PTX_DIRECTIVE_ADDRESS_SIZE = 3,
    PTX_DIRECTIVE_PRAGMA = 4,        /* strings */
    PTX_DIRECTIVE_ALIAS = 5,         /* the alias, the function that it stands for */
    PTX_DIRECTIVE_BRANCHTARGETS = 6, /* its own label, then labels */
    PTX_DIRECTIVE_CALLTARGETS = 7,   /* its own label, then functions */
    PTX_DIRECTIVE_FILE = 8,          /* number, string [, timestamp, size] */
    PTX_DIRECTIVE_LOC = 9, /* file, line, column [, function_name's label, inlined_at's three] */
    PTX_DIRECTIVE_SECTION = 10, /* its name. OPEN, labels, data and CLOSE follow. */
    PTX_DIRECTIVE_B8 = 11,      /* Section data: integers, names and differences. */
    PTX_DIRECTIVE_B16 = 12,
    PTX_DIRECTIVE_B32 = 13,
    PTX_DIRECTIVE_B64 = 14,
    PTX_DIRECTIVE_LINE = 15, /* #line: number, string */
    PTX_DIRECTIVE_MAXNREG = 16,
    PTX_DIRECTIVE_MAXNTID = 17,
    PTX_DIRECTIVE_REQNTID = 18,
    PTX_DIRECTIVE_MINNCTAPERSM = 19,
    PTX_DIRECTIVE_MAXNCTAPERSM = 20,
    PTX_DIRECTIVE_NORETURN = 21,
    PTX_DIRECTIVE_ABI_PRESERVE = 22,
    PTX_DIRECTIVE_ABI_PRESERVE_CONTROL = 23,
    PTX_DIRECTIVE_REQNCTAPERCLUSTER = 24,
    PTX_DIRECTIVE_EXPLICITCLUSTER = 25,
    PTX_DIRECTIVE_MAXCLUSTERRANK = 26,
    PTX_DIRECTIVE_BLOCKSARECLUSTERS = 27,
    PTX_DIRECTIVE_DWARF_SECTION = 28, /* @@DWARF .section: its name, a string of flags */
    PTX_DIRECTIVE_DWARF_B8 = 29,      /* @@DWARF data: integers, or a name */
    PTX_DIRECTIVE_DWARF_B16 = 30,
    PTX_DIRECTIVE_DWARF_B32 = 31,
    PTX_DIRECTIVE_DWARF_B64 = 32,
    PTX_DIRECTIVE_MINPERCTAMEMORY = 33,
    PTX_DIRECTIVE_LANGUAGE = 34, /* strings and integers */
    PTX_DIRECTIVE_LOC_INTERMEDIATE = 35,
    /* .nv_intermediate_source_section. Of each code block: its IR's name, its file, its text. */
    PTX_DIRECTIVE_INTERMEDIATE_SOURCE = 36,
    /* The keywords, integers and strings between its braces, in order. Only text can fill it. */
    PTX_DIRECTIVE_METADATA_SECTION = 37
} ptx_directive;

/* The spelling of a directive, such as ".maxntid". Static. */
PTX_API const char *ptx_directive_name(ptx_directive directive);

/* Its neighbours in its list, or NULL at either end. */
PTX_API const ptx_statement *ptx_statement_next(const ptx_statement *statement);
PTX_API const ptx_statement *ptx_statement_previous(const ptx_statement *statement);

PTX_API ptx_statement_kind ptx_statement_kind_of(const ptx_statement *statement);

/* The symbol that it declares. */
PTX_API const ptx_symbol *ptx_statement_symbol(const ptx_statement *statement);

PTX_API ptx_directive ptx_statement_directive(const ptx_statement *statement);

/* The text of a comment, NUL-terminated, with its `//` or its other delimiters. */
PTX_API const char *ptx_statement_comment(const ptx_statement *statement);

/* The operands of an instruction or a directive. The guard is not one of them. */
PTX_API size_t ptx_statement_operand_count(const ptx_statement *statement);
PTX_API const ptx_operand *ptx_statement_operand(const ptx_statement *statement, size_t index);

/* ---- Instructions ---- */

PTX_API ptx_opcode ptx_instruction_opcode(const ptx_statement *instruction);

/* The opcode and all the modifiers, in their written order. */
PTX_API ptx_mnemonic ptx_instruction_mnemonic(const ptx_statement *instruction);

/* The nth modifier of a class, from 0: for cvt.rn.f32.s32, type 1 is PTX_S32. */
PTX_API ptx_modifier ptx_instruction_modifier(const ptx_statement *instruction,
                                              ptx_modifier_class modifier_class, size_t nth);
PTX_API bool ptx_instruction_has(const ptx_statement *instruction, ptx_modifier modifier);

/* The predicate after `@`, or NULL. */
PTX_API const ptx_operand *ptx_instruction_guard(const ptx_statement *instruction);

/* Its ptx_effect bits, and the ptx_access bits of an operand. For invalid operands they are those
 * of the closest form, and 0 where no form takes that many. */
PTX_API unsigned ptx_instruction_effects(const ptx_statement *instruction);
PTX_API unsigned ptx_instruction_access(const ptx_statement *instruction, size_t index);

/* The memory that an operand addresses. */
typedef struct ptx_memory_operand {
    size_t size;
    ptx_memory_kind kind;
    /* As the instruction names it: PTX_GLOBAL, PTX_SHARED_CTA ... 0 for a generic address, and for
     * the kinds of memory that are in no state space. */
    ptx_modifier space;
    /* PTX_ACCESS_LOAD, PTX_ACCESS_STORE or both; neither for a hint such as prefetch. */
    unsigned access;
    /* What the address must be a multiple of, or 0 if that is not known. */
    uint32_t alignment;
    /* How many bytes one thread addresses, or 0 if the instruction's text does not say. */
    uint64_t bytes;
    /* The operand that gives the bytes, as that of a copy does, or NULL. It may be a register. */
    const ptx_operand *size_operand;
    /* Whether other operands may leave some of those bytes untouched. */
    bool is_masked;
} ptx_memory_operand;

/* Fills *memory, which starts as PTX_INIT(ptx_memory_operand), for operand `index`. False, with
 * nothing filled, if that operand addresses no memory. */
PTX_API bool ptx_instruction_memory(const ptx_statement *instruction, size_t index,
                                    ptx_memory_operand *memory);

/* ---- Places. Their strings belong to the module. What was built has only the caller's file, line
 * and tag. ---- */

/* The first word of a statement, which for a guarded instruction is its mnemonic. */
PTX_API ptx_location ptx_statement_location(const ptx_module *module,
                                            const ptx_statement *statement);

/* All its text: from any guard to its semicolon, or to the closing brace of a function. Of
 * `.reg .b32 a, b;` the first statement ends at `a`, and the second is `b;`. */
PTX_API ptx_location ptx_statement_extent(const ptx_module *module, const ptx_statement *statement);

/* The text of an operand of a statement, of its guard or of its initializer, however nested. */
PTX_API ptx_location ptx_operand_location(const ptx_module *module, const ptx_statement *statement,
                                          const ptx_operand *operand);

/* A symbol's name where it is declared, or where it is first used if it is undeclared. A special
 * register has no line. */
PTX_API ptx_location ptx_symbol_location(const ptx_module *module, const ptx_symbol *symbol);

/* The line and column of an offset in the text that was read, such as the end of an extent. */
PTX_API ptx_location ptx_module_location_at(const ptx_module *module, uint32_t offset);

PTX_END_DECLS
#endif
