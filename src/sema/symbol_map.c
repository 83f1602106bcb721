#include "sema/symbol_map.h"

bool ptxi_symbol_map_init(ptxi_symbol_map *map, const ptx_module *module, ptxi_arena *arena,
                          size_t item_size) {
    size_t count = module->symbol_count / PTXI_SYMBOL_PAGE + 1;
    *map = (ptxi_symbol_map){arena, ptxi_arena_zeroed(arena, count, sizeof(char *)), item_size};
    return map->pages;
}

void *ptxi_symbol_map_item(ptxi_symbol_map *map, const ptx_symbol *symbol) {
    char **page = &map->pages[symbol->id / PTXI_SYMBOL_PAGE];
    if (!*page)
        *page = ptxi_arena_zeroed(map->arena, PTXI_SYMBOL_PAGE, map->item_size);
    return ptxi_symbol_map_find(map, symbol);
}

bool ptxi_symbol_map_put(ptxi_symbol_map *map, const ptx_symbol *symbol, void *pointer) {
    void **item = ptxi_symbol_map_item(map, symbol);
    if (item)
        *item = pointer;
    return item;
}
