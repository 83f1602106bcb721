/* A builder's life: its start, its one error, its places and its frames. */
#include "builder/value.h"
#include "support/misuse.h"

ptx_status ptx_module_new(const ptx_allocator *allocator, ptx_module **module) {
    if (!module)
        return PTX_ERROR_ARGUMENT;
    *module = ptxi_module_new(allocator);
    return *module ? PTX_OK : PTX_ERROR_MEMORY;
}

static ptx_status take_options(ptx_builder_options *ours, ptx_validate_options *validation,
                               const ptx_builder_options *theirs, ptx_diagnostics *list) {
    if (!PTXI_TAKE_OPTIONS(list, ptx_builder_options, ours, theirs) ||
        !PTXI_TAKE_OPTIONS(list, ptx_validate_options, validation, ours->validation))
        return PTX_ERROR_ARGUMENT;
    if (ours->target && !ptx_target_name(ours->target))
        return ptxi_misuse(list, "the target is %d, not a ptx_target such as PTX_SM_80",
                           (int)ours->target);
    if (ours->version && !PTX_ISA_MAJOR(ours->version))
        return ptxi_misuse(list, "the version is %u, not a ptx_isa_version such as PTX_ISA(8, 0)",
                           ours->version);
    return PTX_OK;
}

/* A finished builder still answers questions about its values, so that table is kept. */
static bool reclaim_scratch(ptx_module *module, ptx_builder *finished) {
    if (finished->working != &module->scratch)
        return true;
    size_t size = finished->stored.count * sizeof(ptxi_stored);
    ptxi_stored *kept = ptxi_arena_copy(&module->arena, finished->stored.items, size);
    if (!kept)
        return false;
    finished->stored.items = kept;
    finished->stored.capacity = finished->stored.count;
    ptxi_arena_free(&module->scratch);
    return true;
}

static ptx_builder *new_builder(ptx_module *module) {
    if (!module->workspace)
        module->workspace = PTXI_NEW(&module->arena, ptxi_workspace);
    ptxi_workspace *workspace = module->workspace;
    ptx_builder *b = workspace ? PTXI_NEW(&module->arena, ptx_builder) : NULL;
    bool is_first = b && !workspace->latest;
    if (!b || (workspace->latest && !reclaim_scratch(module, workspace->latest)))
        return NULL;
    b->module = module;
    b->workspace = workspace;
    b->stamp = (uint32_t)ptxi_mix(0, (uintptr_t)b) << PTXI_VALUE_STAMP_AT;
    b->cursor.before = &module->statements.end;
    /* Most modules have one builder. It shares the module's arena, since with a second large one
     * glibc returns the pages of both after each module, and building takes twice as long. */
    b->working = is_first ? &module->arena : &module->scratch;
    b->in_scratch = ptxi_arena_allocator(b->working);
    workspace->latest = b;
    return b;
}

ptx_status ptx_builder_new(ptx_module *module, const ptx_builder_options *options,
                           ptx_diagnostics *diagnostics, ptx_builder **builder) {
    ptx_builder_options chosen;
    ptx_validate_options validation;
    if (builder)
        *builder = NULL;
    if (!module || !builder || take_options(&chosen, &validation, options, diagnostics) != PTX_OK)
        return PTX_ERROR_ARGUMENT;
    if (module->has_syntax_errors) {
        (void)ptxi_misuse(diagnostics, "a builder cannot start on a module that has syntax errors, "
                                       "or that another builder has not completed");
        return PTX_ERROR_INVALID;
    }
    ptx_builder *b = new_builder(module);
    if (!b)
        return PTX_ERROR_MEMORY;
    b->report = (ptxi_report){.module = module, .list = diagnostics};
    b->options = chosen;
    b->validation = validation;
    module->has_syntax_errors = module->is_being_built = true;
    *builder = b;
    return PTX_OK;
}

ptx_status ptx_builder_status(const ptx_builder *b) {
    if (!b)
        return PTX_ERROR_ARGUMENT;
    return b->report.out_of_memory ? PTX_ERROR_MEMORY : b->status;
}

ptxi_report *ptxi_stop(ptx_builder *b) {
    if (b->stopped) {
        b->report.list = NULL;
        return &b->report;
    }
    b->stopped = true;
    b->status = PTX_ERROR_INVALID;
    if (b->cursor.top)
        b->report.function = b->cursor.top->symbol->function;
    if (!b->report.statement)
        b->report.statement = b->cursor.before->previous;
    return &b->report;
}

void ptxi_out_of_memory(ptx_builder *b) {
    b->report.out_of_memory |= !b->stopped;
    b->stopped = true;
}

/* ---- Places ---- */

ptxi_place ptxi_origin_place(ptx_builder *b, ptxi_origin origin) {
    if (!origin.file && !origin.tag && !origin.line)
        return 0;
    ptxi_source *source = &b->module->source;
    /* A loop in the caller comes back to the same few lines. */
    ptxi_place *cached = &b->workspace->places[origin.line % PTXI_ORIGIN_CACHE];
    if (*cached) {
        const ptxi_origin *known = &source->origins.items[*cached - PTXI_PLACE_ORIGIN];
        if (known->line == origin.line && known->file == origin.file && known->tag == origin.tag)
            return *cached;
    }
    if (!ptxi_allocated(b, source->origins.count < PTXI_PLACE_ORIGIN &&
                               PTXI_PUSH(&b->module->arena.allocator, &source->origins, origin)))
        return 0;
    *cached = PTXI_PLACE_ORIGIN + (ptxi_place)(source->origins.count - 1);
    return *cached;
}

/* Interned, since callers alternate between a few files and tags. */
static const char *keep_text(ptx_builder *b, const char *text, const char *previous) {
    if (!text)
        return NULL;
    if (previous && strcmp(text, previous) == 0)
        return previous;
    const ptxi_name *name = ptxi_intern(b->module, text, strlen(text));
    return ptxi_allocated(b, name) ? name->text : NULL;
}

ptx_builder *ptx_builder_locate(ptx_builder *b, const char *file, uint32_t line) {
    if (ptxi_is_live(b)) {
        b->origin.file = keep_text(b, file, b->origin.file);
        b->origin.line = line;
        b->place = ptxi_origin_place(b, b->origin);
    }
    return b;
}

void ptx_builder_tag(ptx_builder *b, const char *tag) {
    if (ptxi_is_live(b)) {
        b->origin.tag = keep_text(b, tag, b->origin.tag);
        b->place = ptxi_origin_place(b, b->origin);
    }
}

/* ---- The cursor ---- */

bool ptxi_in_function(ptx_builder *b, const char *what) {
    return ptxi_require(b, b->cursor.function, PLACEMENT,
                        "%s must be in a function, and none has begun", what);
}

bool ptxi_is_unguarded(ptx_builder *b) {
    return ptxi_require(b, !ptxi_is_value(b->guard), PLACEMENT,
                        "ptx_guard_next was not followed by an instruction");
}

ptx_statement *ptxi_build_statement(ptx_builder *b, ptx_statement *position,
                                    ptx_statement_kind kind) {
    ptx_statement *statement = ptxi_statement_new(&b->module->arena, kind, b->place, 0, 0);
    if (ptxi_allocated(b, statement))
        ptxi_insert_before(position, statement);
    return statement;
}

/* ---- Frames ---- */

static const struct {
    const char *noun;
    const char *ending;
} frame_words[] = {
    [PTXI_FRAME_FUNCTION] = {"function", "ptx_end_function"},
    [PTXI_FRAME_BLOCK] = {"block", "ptx_end_block"},
    [PTXI_FRAME_IF] = {"if", "ptx_end_if"},
    [PTXI_FRAME_ELSE] = {"else", "ptx_end_if"},
    [PTXI_FRAME_LOOP] = {"loop", "ptx_end_loop"},
};

static const ptxi_frame *innermost(const ptx_builder *b) {
    return b->frames.count ? &b->frames.items[b->frames.count - 1] : NULL;
}

ptxi_frame *ptxi_begin_frame(ptx_builder *b, ptxi_frame_kind kind) {
    if (!ptxi_is_unguarded(b))
        return NULL;
    ptxi_frame frame = {.kind = kind, .place = b->place};
    if (kind == PTXI_FRAME_LOOP)
        frame.loop = b->frames.count + 1;
    else if (kind != PTXI_FRAME_FUNCTION && b->frames.count)
        frame.loop = b->frames.items[b->frames.count - 1].loop;
    if (!ptxi_allocated(b, PTXI_PUSH(&b->in_scratch, &b->frames, frame)))
        return NULL;
    return &b->frames.items[b->frames.count - 1];
}

bool ptxi_is_outside_frames(ptx_builder *b, const char *call) {
    const ptxi_frame *open = ptxi_is_live(b) ? innermost(b) : NULL;
    if (open) {
        ptxi_refuse_at(b, open->place, NESTING, "this %s was not ended before %s",
                       frame_words[open->kind].noun, call);
        ptxi_help(&b->report, "call %s", frame_words[open->kind].ending);
    }
    return ptxi_is_live(b);
}

bool ptxi_end_frame(ptx_builder *b, ptxi_frame_kind kind, const char *call, ptxi_frame *ended) {
    if (!ptxi_is_unguarded(b) || !ptxi_require(b, innermost(b), NESTING, "%s has no %s to end",
                                               call, frame_words[kind].noun))
        return false;
    *ended = *innermost(b);
    if ((ended->kind == PTXI_FRAME_ELSE ? PTXI_FRAME_IF : ended->kind) != kind)
        return ptxi_is_outside_frames(b, call);
    b->frames.count--;
    return true;
}
