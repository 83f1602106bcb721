/* Replacing a file so that it is always whole: either the old text or the new. */
#ifndef PTXTOOL_REPLACE_H
#define PTXTOOL_REPLACE_H

#include "input.h"

/* Formats a file's text over the file, or over what a symlink leads to, keeping its mode, and its
 * owner where that is allowed. A file that no longer holds the text that was read is left alone.
 * Returns NULL, or why the file is as it was. */
const char *replace_with_rendering(const input *file, ptx_style style);

/* Renders a module to a path, which may be new or a device. Returns NULL, or why nothing was saved.
 */
const char *save_module(const char *path, const ptx_module *module);

#endif
