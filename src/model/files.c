/* The index of a module's .file directives, by number and by name. */
#include "model/module.h"

#include <utlist.h>

typedef struct listed_file {
    const ptx_statement *directive;
    struct listed_file *prev;
    struct listed_file *next;
} listed_file;

/* The directives that share a key: two numbers may have one name, and invalid code may repeat a
 * number. */
typedef struct ptxi_file_entry {
    UT_hash_handle hh;
    listed_file *files;
} entry;

static entry *find(entry *table, const void *key, size_t length) {
    entry *found = NULL;
    HASH_FIND(hh, table, key, length, found);
    return found;
}

static bool add(ptxi_arena *table_arena, entry **table, const void *key, size_t length,
                const ptx_statement *directive) {
    entry *shared = find(*table, key, length);
    if (!shared) {
        const char *kept = ptxi_arena_string(table_arena, key, length);
        shared = kept ? PTXI_NEW(table_arena, entry) : NULL;
        if (shared)
            HASH_ADD_KEYPTR(hh, *table, kept, length, shared);
    }
    listed_file *file =
        shared && PTXI_WAS_ADDED(shared) ? PTXI_NEW(table_arena, listed_file) : NULL;
    if (!file)
        return false;
    file->directive = directive;
    DL_APPEND(shared->files, file);
    return true;
}

bool ptxi_add_file(ptx_module *module, const ptx_statement *file) {
    uint64_t number = ptxi_number_at(file, 0);
    const char *name = ptxi_file_name(file);
    if (number > module->highest_file_number)
        module->highest_file_number = number;
    return add(&module->arena, &module->files_by_number, &number, sizeof number, file) &&
           add(&module->arena, &module->files_by_name, name, strlen(name), file);
}

/* Look-ups see only the first of a list, so removed directives further on can wait their turn. */
static void drop_removed(entry *shared) {
    for (listed_file *first;
         shared && (first = shared->files) && ptxi_is_removed(first->directive);)
        DL_DELETE(shared->files, first);
}

void ptxi_remove_file(ptx_module *module, const ptx_statement *file) {
    uint64_t number = ptxi_number_at(file, 0);
    const char *name = ptxi_file_name(file);
    drop_removed(find(module->files_by_number, &number, sizeof number));
    drop_removed(find(module->files_by_name, name, strlen(name)));
}

static const ptx_statement *first_of(const entry *shared) {
    return shared && shared->files ? shared->files->directive : NULL;
}

const ptx_statement *ptxi_file_numbered(const ptx_module *module, uint64_t number) {
    return first_of(find(module->files_by_number, &number, sizeof number));
}

const ptx_statement *ptxi_file_named(const ptx_module *module, const char *name) {
    return first_of(find(module->files_by_name, name, strlen(name)));
}
