/* Building PTX from code. A builder adds statements to a module at its cursor.
 *
 * - The first error sticks and every later call does nothing, so check once: ptx_builder_finish.
 *   A NULL builder is one that has failed.
 * - Strings and arrays are copied. Where a declaration's name is NULL, the builder makes one up
 *   that clashes with no other.
 * - ptx_new_* makes a fresh thing, ptx_declare_* a named one, ptx_emit_* adds code, and each
 *   ptx_begin_* has its ptx_end_*. A destination comes first, as in PTX.
 *
 * <ptx/value.h> makes operands, <ptx/compose.h> has control flow and calls, <ptx/edit.h> changes
 * what a module already holds, and <ptx/typed.h> checks operands at compile time. */
#ifndef PTX_BUILDER_H
#define PTX_BUILDER_H

#include <ptx/validate.h>
#include <ptx/value.h>

PTX_BEGIN_DECLS

/* ---- The builder ---- */

/* Makes an empty module, which the caller frees with ptx_module_free. */
PTX_API ptx_status ptx_module_new(const ptx_allocator *allocator, ptx_module **module);

typedef struct ptx_builder_options {
    size_t size;
    /* The header to write. Where one is 0, the module keeps its own, or else gets the lowest that
     * fits. Its own version rises if a copy or a new target needs that. The lowest target is sm_20,
     * since earlier ones give floats another meaning. */
    ptx_isa_version version;
    ptx_target target;
    const ptx_validate_options *validation; /* For ptx_builder_finish. Copied. */
    bool skip_validation;
} ptx_builder_options;

/* Starts a builder at the end of a module, which may be empty, read or built. The module owns the
 * builder. `diagnostics` must last until ptx_builder_finish.
 *
 * From now until a finish without builder errors the module is incomplete, as one with syntax
 * errors is: it can be walked, but not rendered or validated, and another builder gets
 * PTX_ERROR_INVALID. */
PTX_API ptx_status ptx_builder_new(ptx_module *module, const ptx_builder_options *options,
                                   ptx_diagnostics *diagnostics, ptx_builder **builder);

/* Declares and names what is fresh, checks that each name is in scope where it is used, completes
 * the header and validates. A module without a .target gets `.address_size 64` too. Gives the first
 * error, or else the verdict of ptx_validate. The builder does nothing more after this. */
PTX_API ptx_status ptx_builder_finish(ptx_builder *b);

/* The error that has stuck so far, or PTX_OK. */
PTX_API ptx_status ptx_builder_status(const ptx_builder *b);

/* What diagnostics will say of the statements that follow: a place in the caller's program, and a
 * label of its choice. NULL clears either. ptx_builder_locate returns `b`. */
PTX_API ptx_builder *ptx_builder_locate(ptx_builder *b, const char *file, uint32_t line);
PTX_API void ptx_builder_tag(ptx_builder *b, const char *tag);

/* In place of `b` in any call, names the line of that call. */
#define PTX_HERE(b) ptx_builder_locate((b), __FILE__, __LINE__)

/* A legal PTX identifier for any text. Distinct texts give distinct names, and most C identifiers
 * stay as they are. The module owns it. NULL after an error. */
PTX_API const char *ptx_legal_name(ptx_builder *b, const char *text);

/* ---- Functions ---- */

/* Begins a function and returns its name. Within another function, an entry or a func goes before
 * that one, whose code resumes when this one ends. */
PTX_API ptx_value ptx_begin_function(ptx_builder *b, ptx_function_kind kind, ptx_linkage linkage,
                                     const char *name);

/* Begins a .visible .entry. */
PTX_API ptx_value ptx_begin_entry(ptx_builder *b, const char *name);

/* End a function with its body, or as a declaration or .callprototype, which has none. */
PTX_API void ptx_end_function(ptx_builder *b);
PTX_API void ptx_end_declaration(ptx_builder *b);

/* Declares a func, an entry or a .callprototype whose parameters are scalars. `result` may be 0. */
PTX_API ptx_value ptx_declare_function(ptx_builder *b, ptx_function_kind kind, ptx_linkage linkage,
                                       const char *name, ptx_modifier result,
                                       const ptx_modifier *parameters, size_t count);

/* Adds a scalar parameter to the current function, and returns a register that holds it throughout
 * the function: it is loaded before the first branch or label. Here and in the calls beside this
 * one, a predicate or a func's narrow integer travels as 32 bits, and a func that other modules can
 * see declares its floats as .b32 and .b64, as nvcc does. */
PTX_API ptx_value ptx_new_parameter(ptx_builder *b, ptx_modifier type, const char *name);

/* Gives the current function a scalar result, for ptx_emit_return to set. */
PTX_API void ptx_new_result(ptx_builder *b, ptx_modifier type);

/* Add a parameter or a result of any shape, and return its name. */
PTX_API ptx_value ptx_declare_parameter(ptx_builder *b, const char *name,
                                        const ptx_variable *variable);
PTX_API ptx_value ptx_declare_result(ptx_builder *b, const char *name,
                                     const ptx_variable *variable);

/* Adds a directive, such as .maxntid or .noreturn, to the heading of the current function. */
PTX_API void ptx_emit_function_directive(ptx_builder *b, ptx_directive directive,
                                         const ptx_value *operands, size_t count);

/* Gives the current function .attribute(.unified(upper, lower)). */
PTX_API void ptx_set_unified(ptx_builder *b, uint64_t upper, uint64_t lower);

/* ---- Registers, variables and labels ---- */

/* A register that the whole of the current function can use. A type that registers cannot have,
 * such as PTX_BF16, gets the bit type of its width. The builder remembers which hold PTX_BF16 and
 * PTX_BF16X2. */
PTX_API ptx_value ptx_new_register(ptx_builder *b, ptx_modifier type);

/* Declare a variable at the cursor, or at module scope before the current function. An initializer
 * in *variable may name only this module's symbols. */
PTX_API ptx_value ptx_declare_variable(ptx_builder *b, const char *name,
                                       const ptx_variable *variable);
PTX_API ptx_value ptx_declare_global(ptx_builder *b, const char *name,
                                     const ptx_variable *variable);

/* Declares an array: at module scope if it is .global, .const or .shared, and otherwise at the
 * cursor. `align` may be 0. A .shared one of length PTX_UNSIZED is the dynamic shared memory. */
PTX_API ptx_value ptx_declare_array(ptx_builder *b, const char *name, ptx_modifier space,
                                    ptx_modifier type, uint64_t length, uint32_t align);

/* Declares a .shared array that only the current function can name, wherever in it the cursor is.
 * So each kernel can have a `tile` of its own. */
PTX_API ptx_value ptx_declare_shared(ptx_builder *b, const char *name, ptx_modifier type,
                                     uint64_t length, uint32_t align);

/* Sets or replaces the initializer of a variable. Its literals take the variable's type. An .f16
 * variable becomes a .b16 one, since PTX initializes no other. */
PTX_API void ptx_set_initializer(ptx_builder *b, ptx_value variable, ptx_value initializer);

/* A label to branch to, before or after ptx_emit_label places it. `name` may be NULL. As the first
 * operand of .branchtargets or .calltargets, it becomes the name of that list instead. */
PTX_API ptx_value ptx_new_label(ptx_builder *b, const char *name);
PTX_API void ptx_emit_label(ptx_builder *b, ptx_value label);

/* ---- Statements ---- */

/* Adds any instruction. A modifier that is PTX_MODIFIER_NONE is left out, so any can be optional.
 */
PTX_API void ptx_emit(ptx_builder *b, ptx_opcode opcode, const ptx_modifier *modifiers,
                      size_t modifier_count, const ptx_value *operands, size_t operand_count);

/* Likewise, from the text of its mnemonic, such as "mad.lo.s64". */
PTX_API void ptx_emit_mnemonic(ptx_builder *b, const char *mnemonic, const ptx_value *operands,
                               size_t count);

/* The modifier with a spelling, which has no dot, or none for NULL and "". Any other text is
 * an error, where ptx_modifier_named would give none and ptx_emit would leave that out. */
PTX_API ptx_modifier ptx_checked_modifier(ptx_builder *b, const char *name);

/* Makes the next instruction, or all the code of the next call that emits several, depend on a
 * predicate. No value is no guard. */
PTX_API void ptx_guard_next(ptx_builder *b, ptx_value predicate);

/* Adds statements written as PTX, in which %0, %1 ... stand for the operands. The text can name
 * whatever is in scope. What it declares is its own, so it can be emitted many times. */
PTX_API void ptx_emit_text(ptx_builder *b, const char *text, const ptx_value *operands,
                           size_t count);

/* Adds a directive at the cursor. ptx_directive lists the operands of each. */
PTX_API void ptx_emit_directive(ptx_builder *b, ptx_directive directive, const ptx_value *operands,
                                size_t count);

/* Adds a .loc, and a .file if the module has none of that name. A byte of the name that a PTX
 * string cannot hold is written %XX. */
PTX_API void ptx_emit_loc(ptx_builder *b, const char *file, uint32_t line, uint32_t column);

/* Adds a `//` comment for each line of the text. A byte outside printable ASCII is written %XX. */
PTX_API void ptx_emit_comment(ptx_builder *b, const char *text);

/* `{` and `}`: a scope within a function, or the contents of the .section just emitted. */
PTX_API void ptx_begin_block(ptx_builder *b);
PTX_API void ptx_end_block(ptx_builder *b);

PTX_END_DECLS
#endif
