/* PTX text to a module. */
#ifndef PTX_READ_H
#define PTX_READ_H

#include <ptx/model.h>

PTX_BEGIN_DECLS

/* The reader refuses text beyond these limits, with the code "input-limit". */
#define PTX_MAX_INPUT_BYTES 2000000000
#define PTX_MAX_NESTING 16384 /* Of blocks, and of parentheses and operators in an expression. */
#define PTX_MAX_INITIALIZER_NESTING 128 /* Of braces. No operand nests much deeper. */

typedef struct ptx_read_options {
    size_t size;
    const char *file_name;          /* For diagnostics. Copied. */
    const ptx_allocator *allocator; /* For the module, and for all later work on it. */
    /* The module keeps its text, to quote it. By default it copies it; set this to promise that the
     * text stays as it is until the module is freed. */
    bool borrow_text;
    /* The bytes are those of a file, so a final NUL is an error, as it is to ptxas. */
    bool exact_length;
    size_t lines_before; /* For a text that is part of a file: its first line is the next one. */
} ptx_read_options;

/* Reads `length` bytes, which may include a terminating NUL and need not. Checks syntax only.
 *
 * After PTX_OK, and after PTX_ERROR_INVALID too, *module is the caller's to free; after any other
 * status it is NULL. A module with syntax errors holds the statements that could be read: it can be
 * walked and validated, but not rendered. */
PTX_API ptx_status ptx_read(const char *text, size_t length, const ptx_read_options *options,
                            ptx_diagnostics *diagnostics, ptx_module **module);

/* Likewise for a file, whose path is the default file_name. PTX_ERROR_IO if it cannot be read. */
PTX_API ptx_status ptx_read_file(const char *path, const ptx_read_options *options,
                                 ptx_diagnostics *diagnostics, ptx_module **module);

/* Reads a mnemonic such as "mad.lo.s64" into *mnemonic, whose modifiers go in the caller's array.
 * PTX_MAX_MODIFIERS of them are always enough. PTX_ERROR_INVALID, with a diagnostic that names the
 * word, if the text is not an opcode and modifiers. ptx_mnemonic_is_legal says if they go together.
 */
PTX_API ptx_status ptx_read_mnemonic(const char *text, ptx_modifier *modifiers, size_t capacity,
                                     ptx_diagnostics *diagnostics, ptx_mnemonic *mnemonic);

PTX_END_DECLS
#endif
