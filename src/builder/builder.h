/* The builder from the inside: its state, its errors, and where statements go. */
#ifndef PTXI_BUILDER_BUILDER_H
#define PTXI_BUILDER_BUILDER_H

#include "isa/isa.h"
#include "model/report.h"
#include "sema/directives.h"
#include "sema/types.h"

#include <ptx/compose.h>
#include <ptx/edit.h>

enum {
    PTXI_MNEMONIC_CACHE = 64,
    PTXI_ORIGIN_CACHE = 64,
    PTXI_REGISTER_TYPES = 32
};

/* How a fresh name begins. Below these, each register type is a stem of its own. */
typedef enum ptxi_stem {
    PTXI_STEM_LABEL = PTXI_REGISTER_TYPES,
    PTXI_STEM_VARIABLE,
    PTXI_STEM_PARAMETER,
    PTXI_STEM_RESULT,
    PTXI_STEM_FUNCTION,
    PTXI_STEM_PROTOTYPE,
    PTXI_STEM_COUNT
} ptxi_stem;

typedef struct ptxi_fresh {
    ptx_symbol *symbol;
    unsigned stem;
} ptxi_fresh;

/* What a value refers to: a name without its offset, or any operand that is not a literal. */
typedef struct ptxi_stored {
    ptx_operand operand;
    unsigned depth; /* Of nesting within it. */
} ptxi_stored;

typedef struct ptxi_keyed_mnemonic {
    uint64_t key;
    const ptxi_mnemonic *mnemonic;
} ptxi_keyed_mnemonic;

typedef struct ptxi_cursor {
    ptx_statement *before;            /* New statements go before this one. */
    ptx_statement *top;               /* The enclosing entry or func, or NULL. */
    ptx_function *function;           /* That function, or a .callprototype in it. */
    struct ptxi_registers *registers; /* The function's fresh ones, once looked up. */
    ptx_statement *last_load;         /* Of a parameter, since the cursor came here. */
} ptxi_cursor;

typedef enum ptxi_frame_kind {
    PTXI_FRAME_FUNCTION,
    PTXI_FRAME_BLOCK,
    PTXI_FRAME_IF,
    PTXI_FRAME_ELSE,
    PTXI_FRAME_LOOP
} ptxi_frame_kind;

/* A ptx_begin_* that awaits its end. */
typedef struct ptxi_frame {
    ptxi_frame_kind kind;
    ptxi_place place;
    size_t loop;        /* One more than the index of this function's innermost loop, or 0. */
    ptxi_cursor resume; /* FUNCTION */
    ptx_value exit;     /* The label after an IF, an ELSE or a LOOP. */
    ptx_value head;     /* The rest are a LOOP's. */
    ptx_value next;     /* The label for `continue`, once there is one. */
    ptx_value counter;
    ptx_value step;
    ptx_modifier type; /* That the counter counts in. */
} ptxi_frame;

/* What the latest finish established about a module, while it still holds. With it, a builder that
 * only appends need check only what it adds. */
typedef struct ptxi_checked {
    ptx_statement *last;   /* The last statement that was checked. NULL if none can be trusted. */
    uint32_t symbol_count; /* Symbols with a lower id were there. */
    bool is_extensible;    /* As ptxi_validate_whole said, under `validation`. */
    ptx_validate_options validation;
} ptxi_checked;

/* What the builders of one module share, so that starting one more costs little. */
typedef struct ptxi_workspace {
    ptx_builder *latest;
    ptxi_checked checked;
    ptxi_name *placeholders[PTXI_STEM_COUNT]; /* What fresh symbols are called until the finish. */
    uint32_t stems_tried[PTXI_STEM_COUNT];
    const ptxi_name *last_stemmed; /* The names up to this one have had their stems interned. */
    struct ptxi_suffix *suffixes;  /* By name: the latest N of a name$N that a copy was given. */
    struct ptxi_meant_type *meant_types; /* By symbol. */
    struct ptxi_spelling *spellings;     /* By text. */
    ptxi_keyed_mnemonic mnemonics[PTXI_MNEMONIC_CACHE];
    ptxi_place places[PTXI_ORIGIN_CACHE];
} ptxi_workspace;

/* It lives in the module's arena, so it needs no freeing. Its tables are in the module's scratch
 * arena, which the next builder takes over. */
struct ptx_builder {
    ptx_module *module;
    ptxi_workspace *workspace;
    bool stopped; /* By an error, or by the finish. */
    uint32_t stamp;
    ptxi_cursor cursor;
    ptx_value guard;
    ptxi_origin origin;
    ptxi_place place; /* That of `origin`. */

    ptxi_arena *working;      /* Holds what is of no use once another builder starts. */
    ptx_allocator in_scratch; /* For the arrays. */
    PTXI_ARRAY(ptxi_stored) stored;
    PTXI_ARRAY(ptxi_frame) frames;
    PTXI_ARRAY(ptxi_fresh) fresh;
    PTXI_ARRAY(char) scratch;
    struct ptxi_registers *registers; /* By function. */
    struct ptxi_waypoint *waypoints;  /* Which list some statements are in. */
    ptx_value vprintf;
    ptx_isa_version copied_version; /* The newest of the modules that it has copied from. */

    ptxi_report report;
    ptx_status status;
    ptx_builder_options options;
    ptx_validate_options validation;
};

/* ---- builder.c ---- */

static inline bool ptxi_is_live(const ptx_builder *b) {
    return PTXI_LIKELY(b && !b->stopped);
}

/* Stops the builder, and gives the report for saying why. After an earlier error it keeps nothing.
 */
ptxi_report *ptxi_stop(ptx_builder *b);

/* Reports the builder's one error. ptxi_help and ptxi_note on &b->report may follow. */
#define ptxi_refuse_at(b, place, code, ...)                                                        \
    ptxi_error(ptxi_stop(b), ((ptxi_span){(place), 0}), PTXI_CODE_BUILD_##code, __VA_ARGS__)
#define ptxi_refuse(b, code, ...) ptxi_refuse_at(b, (b)->place, code, __VA_ARGS__)

/* Whether the builder is live and the condition holds. If it does not hold, that is the error. */
#define ptxi_require(b, condition, code, ...)                                                      \
    (ptxi_is_live(b) && (PTXI_LIKELY(condition) || (ptxi_refuse(b, code, __VA_ARGS__), false)))

void ptxi_out_of_memory(ptx_builder *b);

/* Passes on the outcome of an allocation, and stops the builder if it failed. */
static inline bool ptxi_allocated(ptx_builder *b, bool succeeded) {
    if (PTXI_UNLIKELY(!succeeded))
        ptxi_out_of_memory(b);
    return succeeded;
}

/* The place for an origin whose strings live in the module. 0 without memory. */
ptxi_place ptxi_origin_place(ptx_builder *b, ptxi_origin origin);

/* Whether the builder is live and the cursor is in a function. `what` needs it to be. */
bool ptxi_in_function(ptx_builder *b, const char *what);

/* Whether the builder is live and no guard awaits an instruction. */
bool ptxi_is_unguarded(ptx_builder *b);

/* The statement before which declarations at module scope go. */
static inline ptx_statement *ptxi_module_position(const ptx_builder *b) {
    return b->cursor.top ? b->cursor.top : b->cursor.before;
}

/* Adds a statement whose payload the caller sets. NULL without memory. */
ptx_statement *ptxi_build_statement(ptx_builder *b, ptx_statement *position,
                                    ptx_statement_kind kind);

/* Begins a frame, or gives NULL. The pointer lasts until the next one begins. */
ptxi_frame *ptxi_begin_frame(ptx_builder *b, ptxi_frame_kind kind);

/* Ends the innermost frame and copies it out. It must be of this kind; an ELSE passes for an IF. */
bool ptxi_end_frame(ptx_builder *b, ptxi_frame_kind kind, const char *call, ptxi_frame *ended);

/* Whether the builder is live and every frame has ended, as `call` needs. */
bool ptxi_is_outside_frames(ptx_builder *b, const char *call);

/* ---- names.c ---- */

/* A name that the caller gave, interned. NULL if it is no identifier. */
ptxi_name *ptxi_checked_name(ptx_builder *b, const char *text);

/* That name, or for NULL the stem's placeholder. Pass the new symbol through ptxi_adopt. */
ptxi_name *ptxi_name_or_fresh(ptx_builder *b, const char *text, unsigned stem);

/* Takes a symbol that has just been made, or NULL if that failed, and gives it back. */
ptx_symbol *ptxi_adopt(ptx_builder *b, ptx_symbol *symbol, unsigned stem);

/* Whether it still has a placeholder for a name. */
bool ptxi_is_fresh(const ptx_symbol *symbol);

/* Names every fresh symbol. */
void ptxi_name_fresh_symbols(ptx_builder *b);

/* `prefix` and then the text, with %XX for each byte of the text that is not printable ASCII or is
 * in `also`. It lasts until the next call. NULL without memory. */
const char *ptxi_escape(ptx_builder *b, const char *prefix, const char *text, size_t length,
                        const char *also);

/* ---- registers.c ---- */

/* Adds the declaration of every fresh register. */
void ptxi_declare_fresh_registers(ptx_builder *b);

/* ---- variable.c ---- */

/* Adds the statement that declares a symbol, and returns the symbol's value. */
ptx_value ptxi_build_declaration(ptx_builder *b, ptx_symbol *symbol, ptx_statement_kind kind,
                                 ptx_statement *position, ptx_function *owner);

/* Declares a variable as the caller describes it. */
ptx_value ptxi_build_variable(ptx_builder *b, const char *name, ptxi_stem stem,
                              const ptx_variable *variable, ptx_statement *position,
                              ptx_function *owner);

/* The symbol of a label that is yet to be placed. Anything else is an error. */
ptx_symbol *ptxi_unplaced_label(ptx_builder *b, ptx_value label);

/* ---- emit.c ---- */

/* One instruction from two lists in parentheses: its modifiers and its operands. */
#define PTXI_UNWRAP(...) __VA_ARGS__
#define PTXI_LIST(type, items)                                                                     \
    (const type[]){PTXI_UNWRAP items}, PTXI_COUNT(((const type[]){PTXI_UNWRAP items}))
#define PTXI_EMIT(b, opcode, modifiers, operands)                                                  \
    ptx_emit((b), PTX_OP_##opcode, PTXI_LIST(ptx_modifier, modifiers),                             \
             PTXI_LIST(ptx_value, operands))

/* Around several instructions, turns a waiting guard into a branch past them all. */
ptx_value ptxi_begin_sequence(ptx_builder *b);
void ptxi_end_sequence(ptx_builder *b, ptx_value skip);

/* ---- snippet.c ---- */

/* The mnemonic with a text, or NULL after an error. */
const ptxi_mnemonic *ptxi_spelled_mnemonic(ptx_builder *b, const char *text);

/* ---- literal.c ---- */

/* Whether a type is one number of a floating-point kind, or packs several. */
static inline bool ptxi_is_float(ptx_modifier type) {
    return ptx_type_kind_of(type) == PTX_TYPE_FLOAT;
}

/* The type that a literal has in C, or from ptx_constant. 0 for any other value. */
ptx_modifier ptxi_literal_type(ptx_value value);

/* A literal as a constant of the type of its place. Any other value stays as it is. */
ptx_value ptxi_fit_literal(ptx_builder *b, ptx_value value, ptx_modifier type);

/* Gives the literals of an instruction, which is in its list, the types of their places. */
void ptxi_type_literals(ptx_builder *b, ptx_statement *instruction);

/* Likewise for an initializer. What must change is copied first. */
void ptxi_type_initializer(ptx_builder *b, ptx_operand *initializer, ptx_modifier type);

/* ---- meant.c: types that PTX cannot declare, such as a .bf16 register or a func's .s8 result ----
 */

/* Records the caller's type for a symbol that may be declared with another. */
void ptxi_mean_type(ptx_builder *b, const ptx_symbol *symbol, ptx_modifier type);

/* That type, or else the declared one. 0 for what is not a variable. */
ptx_modifier ptxi_meant_type(const ptx_builder *b, const ptx_symbol *symbol);

/* Likewise for what a value names, which may be a special register. */
ptx_modifier ptxi_type_of(const ptx_builder *b, ptx_value value);

/* ---- convert.c ---- */

/* A register or a literal that holds a value in the type of its place. An integer or a predicate is
 * extended by its own type, and a special register is read. Floats of another type are an error. */
ptx_value ptxi_coerce(ptx_builder *b, ptx_value value, ptx_modifier type);

/* Likewise, but never a literal. */
ptx_value ptxi_in_register(ptx_builder *b, ptx_value value, ptx_modifier type);

/* ---- passing.c ---- */

/* Between a value and a .param variable that stands for `formal`. */
void ptxi_store_parameter(ptx_builder *b, ptx_value parameter, const ptx_symbol *formal,
                          ptx_value value);
void ptxi_load_parameter(ptx_builder *b, ptx_value d, ptx_value parameter,
                         const ptx_symbol *formal);

/* ---- directive.c ---- */

/* Adds a directive before a statement, and returns it or NULL. */
ptx_statement *ptxi_build_directive(ptx_builder *b, ptx_statement *position,
                                    ptx_directive directive, const ptx_value *operands,
                                    size_t count);

/* The number of the .file with this name, which is added if there is none. */
uint64_t ptxi_file_number(ptx_builder *b, const char *name);

/* ---- finish.c ---- */

/* Records a change to what an earlier finish had checked, so that the next one checks it all. */
static inline void ptxi_distrust_checked(ptx_builder *b) {
    b->workspace->checked.last = NULL;
}

/* Likewise, if the change is to a symbol that was there. */
void ptxi_change_symbol(ptx_builder *b, const ptx_symbol *symbol);

/* ---- edit.c ---- */

/* Turns the definition of a function or a variable into a declaration. */
void ptxi_undefine(ptx_builder *b, ptx_symbol *definition);

/* Sets the linkage of each declaration of a name, but for those of an .extern variable. */
void ptxi_set_linkage(ptx_builder *b, const ptxi_name *name, ptx_linkage linkage);

/* Gives each declaration of a variable at least that alignment. */
void ptxi_raise_alignment(ptx_builder *b, const ptxi_name *name, uint32_t alignment);

/* ---- header.c ---- */

/* Whether the header that the module will have allows a mnemonic. If the builder is to choose the
 * target, the question is about `otherwise`. */
bool ptxi_header_allows(const ptx_builder *b, ptx_mnemonic mnemonic, ptx_target otherwise);

/* Writes what the options ask for and what is missing. Gives the status of finding out. */
ptx_status ptxi_complete_header(ptx_builder *b);

/* ---- structure.c, scope.c: what the finish checks, so that the text means what the model does.
 * Each begins at a statement at module scope, and goes on to the end. ---- */

void ptxi_check_structure(ptx_builder *b, const ptx_statement *first);
void ptxi_check_scopes(ptx_builder *b, ptx_statement *first);

/* Calls `visit` on the symbol that a statement declares, if that is known throughout the module,
 * and on each func that its body declares. */
void ptxi_visit_globals(const ptx_statement *statement, void (*visit)(void *context, ptx_symbol *),
                        void *context);

#endif
