/* A module to PTX text. Equal modules give equal text, and reading it back gives an equal module.
 */
#ifndef PTX_RENDER_H
#define PTX_RENDER_H

#include <ptx/model.h>
#include <ptx/read.h>

PTX_BEGIN_DECLS

typedef enum ptx_style {
    PTX_STYLE_READABLE = 0, /* Indented, with comments and blank-line grouping. */
    PTX_STYLE_COMPACT = 1   /* One statement to a line, with no comments or spare space. */
} ptx_style;

/* Writes the module, valid or not. PTX_ERROR_INVALID, with nothing written, if it was read with
 * syntax errors, since part of the text would be lost, or if ptx_builder_finish has not completed
 * it. */
PTX_API ptx_status ptx_render(const ptx_module *module, ptx_style style, ptx_writer writer);

/* Likewise to a NUL-terminated string, which the caller frees with ptx_string_free. `length` may
 * be NULL. */
PTX_API ptx_status ptx_render_string(const ptx_module *module, ptx_style style, size_t *length,
                                     char **text);

/* Writes one statement of the module, which may be a whole function, and a newline. */
PTX_API ptx_status ptx_render_statement(const ptx_module *module, const ptx_statement *statement,
                                        ptx_style style, ptx_writer writer);

/* The status, the diagnostics and the output of ptx_read and then ptx_render, for a caller that
 * wants no module. On a large text it takes less time and memory. Nothing is written before the
 * whole text has been read, or if it has a syntax error. `options` may be NULL. */
PTX_API ptx_status ptx_format(const char *text, size_t length, const ptx_read_options *options,
                              ptx_style style, ptx_diagnostics *diagnostics, ptx_writer writer);

PTX_END_DECLS
#endif
