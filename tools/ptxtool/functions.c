#include "functions.h"

#include "../common/names.h"

#include <stdlib.h>

bool add_name(name_list *list, const char *name) {
    const char **grown = realloc((void *)list->names, (list->count + 1) * sizeof *grown);
    if (!grown)
        return false;
    list->names = grown;
    list->names[list->count++] = name;
    return true;
}

static bool is_of_kind(const ptx_function *function, ptx_function_kind kind) {
    return function && (!kind || ptx_function_kind_of(function) == kind);
}

bool add_functions_named(name_list *list, const ptx_module *module, ptx_function_kind kind,
                         const char *wanted) {
    if (is_of_kind(ptx_module_find_function(module, wanted), kind))
        return add_name(list, wanted);
    for (const ptx_function *f = ptx_module_functions(module); f; f = ptx_function_next(f))
        if (is_of_kind(f, kind) && ptx_function_is_defined(f) &&
            has_source_name(ptx_function_name(f), wanted) && !add_name(list, ptx_function_name(f)))
            return false;
    return true;
}
