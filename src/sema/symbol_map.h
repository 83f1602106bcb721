/* A table with an item for each symbol, for a pass's own notes. It is paged by symbol id, so a pass
 * that meets few of a module's symbols pays little for the others. */
#ifndef PTXI_SEMA_SYMBOL_MAP_H
#define PTXI_SEMA_SYMBOL_MAP_H

#include "model/module.h"

enum {
    PTXI_SYMBOL_PAGE = 128
};

typedef struct ptxi_symbol_map {
    ptxi_arena *arena;
    char **pages;
    size_t item_size;
} ptxi_symbol_map;

/* A map for the symbols that the module has now, in which every item is zero. False without memory.
 */
bool ptxi_symbol_map_init(ptxi_symbol_map *map, const ptx_module *module, ptxi_arena *arena,
                          size_t item_size);

/* A symbol's item, to read. NULL stands for one that is still zero. */
static inline void *ptxi_symbol_map_find(const ptxi_symbol_map *map, const ptx_symbol *symbol) {
    char *page = map->pages[symbol->id / PTXI_SYMBOL_PAGE];
    return page ? page + symbol->id % PTXI_SYMBOL_PAGE * map->item_size : NULL;
}

/* A symbol's item, to write. NULL without memory. */
void *ptxi_symbol_map_item(ptxi_symbol_map *map, const ptx_symbol *symbol);

/* For a map whose items are pointers. */
static inline void *ptxi_symbol_map_get(const ptxi_symbol_map *map, const ptx_symbol *symbol) {
    void **item = ptxi_symbol_map_find(map, symbol);
    return item ? *item : NULL;
}

/* False without memory. */
bool ptxi_symbol_map_put(ptxi_symbol_map *map, const ptx_symbol *symbol, void *pointer);

#endif
