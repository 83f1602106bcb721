/* Changing what a module holds, whether it was read or built. Start a builder on the module, move
 * its cursor, and build as usual. The cursor cannot move, nor a statement go, between a ptx_begin_*
 * and its end. Pointers from a walk stay good throughout, even to what has been removed. */
#ifndef PTX_EDIT_H
#define PTX_EDIT_H

#include <ptx/builder.h>

PTX_BEGIN_DECLS

/* Move the cursor next to a statement of the module or of a function's body. */
PTX_API void ptx_edit_before(ptx_builder *b, const ptx_statement *statement);
PTX_API void ptx_edit_after(ptx_builder *b, const ptx_statement *statement);

/* Moves the cursor to the end of a function's body, or for NULL to the end of the module. */
PTX_API void ptx_edit_at_end(ptx_builder *b, const ptx_function *function);

/* Removes a statement, which may be a whole function. ptx_statement_next still gives what followed
 * it. To remove a declaration that stays in use, or one brace of a pair, is an error at the finish.
 */
PTX_API void ptx_edit_remove(ptx_builder *b, const ptx_statement *statement);

/* Removes a statement and leaves the cursor in its place. */
PTX_API void ptx_edit_replace(ptx_builder *b, const ptx_statement *statement);

/* Renames a symbol with its uses and its other declarations. A clash is an error. */
PTX_API void ptx_edit_rename(ptx_builder *b, const ptx_symbol *symbol, const char *name);

/* Changes the linkage of a function or a variable at module scope, in all its declarations. What is
 * defined cannot become .extern, nor an .extern variable anything else. */
PTX_API void ptx_edit_linkage(ptx_builder *b, const ptx_symbol *symbol, ptx_linkage linkage);

/* Copies the functions or variables with these names from another module, with all that they reach:
 * callees, variables, aliases, .file directives and the names of inlined functions. They go at the
 * cursor, or before the current function. A module with no header gets that of the source.
 *
 * Where both modules have a name, a declaration yields to a definition and a weak one to a strong
 * one or else to this module's, a variable keeps the larger alignment, an internal symbol that was
 * only reached gets a fresh name, and any other two definitions are an error. So copy in one call
 * whatever shares state. A name that the source lacks gives PTX_ERROR_NOT_FOUND. The source is not
 * needed afterwards. */
PTX_API void ptx_edit_copy(ptx_builder *b, const ptx_module *source, const char *const *names,
                           size_t count);

/* A symbol or an operand of the builder's own module, as a value. NULL gives no value, so an
 * instruction's guard can go straight to ptx_guard_next. */
PTX_API ptx_value ptx_symbol_value(ptx_builder *b, const ptx_symbol *symbol);
PTX_API ptx_value ptx_operand_value(ptx_builder *b, const ptx_operand *operand);

PTX_END_DECLS
#endif
