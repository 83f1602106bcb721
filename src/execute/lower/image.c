/* Lowering a whole module. */
#include "execute/lower/lower.h"

enum {
    MOST_ROUTINES = (PTXI_LOCAL_START - PTXI_CONST_START - PTXI_FUNCTION_START) / PTXI_FUNCTION_STEP
};

void *ptxi_keep(ptxi_lowering *l, size_t count, size_t size) {
    void *items = ptxi_arena_zeroed(&l->image->arena, count, size);
    l->work.failed |= !items;
    return items;
}

static ptxi_service service_of(const ptx_function *function) {
    static const char *const names[] = {"vprintf", "malloc", "free", "__assertfail"};
    for (size_t i = 0; !function->has_body && i < PTXI_COUNT(names); i++)
        if (strcmp(ptx_function_name(function), names[i]) == 0)
            return (ptxi_service)(PTXI_SERVICE_VPRINTF + i);
    return PTXI_NO_SERVICE;
}

/* With no `routines` yet, it only counts. A func may be declared inside another's body. */
// NOLINTNEXTLINE(misc-no-recursion): such a func has no body of its own.
static void list_routines(ptxi_lowering *l, const ptxi_list *list) {
    ptxi_image *image = l->image;
    PTXI_EACH_STATEMENT (statement, list) {
        const ptx_symbol *symbol =
            statement->kind == PTX_STATEMENT_FUNCTION ? statement->symbol : NULL;
        if (!symbol || symbol->kind != PTX_SYMBOL_FUNCTION ||
            ptx_symbol_definition(symbol) != symbol)
            continue;
        uint32_t index = image->routine_count++;
        if (image->routines) {
            image->routines[index] = (ptxi_routine){.function = symbol->function,
                                                    .service = service_of(symbol->function)};
            ptxi_set_home(l, symbol, PTXI_GENERIC,
                          PTXI_FUNCTION_START + index * PTXI_FUNCTION_STEP);
        }
        list_routines(l, &symbol->function->body);
    }
}

const ptxi_routine *ptxi_routine_of(const ptxi_image *image, const ptx_symbol *function) {
    uint64_t address = ptxi_home_of(image, function, 0).address;
    return address ? &image->routines[(address - PTXI_FUNCTION_START) / PTXI_FUNCTION_STEP] : NULL;
}

const ptxi_routine *ptxi_find_routine(const ptxi_image *image, const char *name) {
    const ptx_function *function = ptx_module_find_function(image->module, name);
    return function ? ptxi_routine_of(image, function->symbol) : NULL;
}

uint64_t ptxi_find_variable(const ptxi_image *image, const char *name) {
    const ptx_symbol *symbol = ptx_module_find_symbol(image->module, name);
    return ptx_symbol_variable(symbol) ? ptxi_global_address(image, ptxi_home_of(image, symbol, 0))
                                       : 0;
}

static void keep_constants(ptxi_lowering *l) {
    char *room = ptxi_keep(l, l->constants.count + PTXI_CACHE_LINE, 1);
    if (!room)
        return;
    l->image->constants = ptxi_next_cache_line(room);
    if (l->constants.count)
        memcpy(l->image->constants, l->constants.items, l->constants.count);
}

static bool goes_on(const ptxi_lowering *l) {
    return !l->work.failed && !l->report.error_count;
}

static void lower(ptxi_lowering *l) {
    ptxi_image *image = l->image;
    const ptx_module *module = image->module;
    list_routines(l, &module->statements);
    if (image->routine_count > MOST_ROUTINES)
        ptxi_error(&l->report, (ptxi_span){0}, PTXI_CODE_UNSUPPORTED,
                   "the CPU device takes at most %d functions in a module", MOST_ROUTINES);
    image->routines = PTXI_KEEP(l, image->routine_count + 1, ptxi_routine);
    image->routine_count = 0;
    l->mnemonics = PTXI_TAKE(&l->work, module->mnemonic_count + 1, ptxi_mnemonic_facts);
    l->work.failed |=
        !ptxi_symbol_map_init(&image->places, module, &image->arena, sizeof(ptxi_home));
    if (goes_on(l))
        list_routines(l, &module->statements);
    if (goes_on(l))
        ptxi_create_variables(l);
    for (uint32_t i = 0; i < image->routine_count && goes_on(l); i++)
        if (image->routines[i].function->has_body)
            ptxi_lower_routine(l, &image->routines[i]);
    if (goes_on(l))
        ptxi_place_shared(l);
    if (image->sites.count >> PTXI_SITE_BITS)
        ptxi_error(&l->report, (ptxi_span){0}, PTXI_CODE_UNSUPPORTED,
                   "the module has too many instructions for the CPU device");
    keep_constants(l);
}

ptx_status ptxi_image_new(ptxi_machine *machine, const ptx_module *module,
                          ptx_diagnostics *diagnostics, ptxi_image **image) {
    ptxi_arena arena;
    ptxi_arena_init(&arena, &machine->allocator);
    ptxi_image *made = *image = PTXI_NEW(&arena, ptxi_image);
    if (!made)
        return PTX_ERROR_MEMORY;
    *made = (ptxi_image){.arena = arena, .machine = machine};
    ptx_status status = ptx_module_clone(module, &machine->allocator, &made->module);
    if (status == PTX_OK) {
        ptxi_lowering l = {.image = made, .report = {.module = made->module, .list = diagnostics}};
        ptxi_work_init(&l.work, &machine->allocator);
        lower(&l);
        status = l.work.failed ? PTX_ERROR_MEMORY : ptxi_report_status(&l.report);
        ptxi_arena_free(&l.work.arena);
    }
    if (status != PTX_OK) {
        ptxi_image_free(made);
        *image = NULL;
    }
    return status;
}

void ptxi_image_free(ptxi_image *image) {
    if (!image)
        return;
    for (size_t i = 0; i < image->allocations.count; i++)
        ptxi_release_global(&image->machine->memory, image->allocations.items[i],
                            1U << PTXI_FROM_MODULE);
    PTXI_ARRAY_FREE(&image->machine->allocator, &image->allocations);
    PTXI_ARRAY_FREE(&image->machine->allocator, &image->sites);
    ptx_module_free(image->module);
    ptxi_arena_free(&image->arena);
}
