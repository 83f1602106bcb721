/* Replacing a file so that it is always whole: either the old text or the new. */
#ifndef PTXTOOL_REPLACE_H
#define PTXTOOL_REPLACE_H

#include <ptx/render.h>

/* Renders a module over a file, or over what a symlink leads to, keeping its mode, and its owner
 * where that is allowed. Returns NULL, or why the file is as it was. */
const char *replace_with_module(const char *path, const ptx_module *module, ptx_style style);

#endif
