/* The functions that the command line names, in PTX's terms or in those of their C++ source. */
#ifndef PTXTOOL_FUNCTIONS_H
#define PTXTOOL_FUNCTIONS_H

#include <ptx/model.h>

/* PTX names, whose strings belong to a module or to the command line. Free `names`. */
typedef struct name_list {
    const char **names;
    size_t count;
} name_list;

/* False if memory runs out. */
bool add_name(name_list *list, const char *name);

/* Adds the function with that PTX name, or else each that is defined and has that source name, as
 * the instances of a template do. `kind` may be 0 for any. False if memory runs out. */
bool add_functions_named(name_list *list, const ptx_module *module, ptx_function_kind kind,
                         const char *wanted);

#endif
