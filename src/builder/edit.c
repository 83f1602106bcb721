/* Moving the cursor, removing statements, and changing the names and linkage of symbols. */
#include "builder/value.h"

enum {
    WAYPOINT_STRIDE = 16
};

/* A statement does not know its list, and the end of the list may be far. So a search leaves these
 * along its way, and editing at every statement of a function takes linear time. */
typedef struct ptxi_waypoint {
    UT_hash_handle hh;
    const ptx_statement *statement;
    const ptx_statement *end;
} ptxi_waypoint;

static const ptx_statement *known_end(const ptx_builder *b, const ptx_statement *statement) {
    const ptxi_waypoint *waypoint = NULL;
    HASH_FIND_PTR(b->waypoints, &statement, waypoint);
    return waypoint ? waypoint->end : statement->kind ? NULL : statement;
}

static void leave_waypoint(ptx_builder *b, const ptx_statement *at, const ptx_statement *end) {
    ptxi_arena *table_arena = b->working;
    ptxi_waypoint *waypoint = PTXI_NEW(table_arena, ptxi_waypoint);
    if (!ptxi_allocated(b, waypoint))
        return;
    waypoint->statement = at;
    waypoint->end = end;
    HASH_ADD_PTR(b->waypoints, statement, waypoint);
    (void)ptxi_allocated(b, PTXI_WAS_ADDED(waypoint));
}

static const ptx_statement *end_of_list(ptx_builder *b, const ptx_statement *statement) {
    const ptx_statement *end = NULL;
    size_t steps = 0;
    for (const ptx_statement *at = statement; !(end = known_end(b, at)); at = at->previous)
        steps++;
    for (; steps && !b->stopped; steps--, statement = statement->previous)
        if (steps % WAYPOINT_STRIDE == 0)
            leave_waypoint(b, statement, end);
    return end;
}

static bool is_in_module(ptx_builder *b, const ptx_symbol *function) {
    return ptxi_is_own_symbol(b, function) &&
           ptxi_require(b, !ptxi_is_removed(function->statement), VALUE, "%s has been removed",
                        ptxi_name_of(function));
}

/* The end of the list that holds a statement of this module, or NULL. */
static const ptx_statement *locate(ptx_builder *b, const ptx_statement *statement,
                                   const char *call) {
    if (!ptxi_is_unguarded(b) || !ptxi_is_outside_frames(b, call) ||
        !ptxi_require(b, statement, ARGUMENT, "%s needs a statement", call) ||
        !ptxi_require(b, !ptxi_is_removed(statement), VALUE,
                      "the statement given to %s has been removed", call))
        return NULL;
    ptxi_distrust_checked(b);
    const ptx_statement *end = end_of_list(b, statement);
    bool is_ours = end == &b->module->statements.end ||
                   (ptxi_require(b, end->symbol, VALUE,
                                 "the statement given to %s is not in this module", call) &&
                    is_in_module(b, end->symbol));
    return is_ours && !b->stopped ? end : NULL;
}

static void move_cursor(ptx_builder *b, const ptx_statement *end, const ptx_statement *before) {
    ptx_symbol *owner = end->symbol;
    if (!ptxi_require(b, !owner || (end == &owner->function->body.end && owner->function->has_body),
                      PLACEMENT, "the cursor can be only at module scope or in a function's body"))
        return;
    b->cursor = (ptxi_cursor){.before = (ptx_statement *)before,
                              .top = owner ? owner->statement : NULL,
                              .function = owner ? owner->function : NULL};
}

/* `.reg .b32 a, b;` is two statements, and `b` cannot lean on whatever comes before it now. */
static void detach(ptx_statement *statement) {
    while (statement->kind == PTX_STATEMENT_COMMENT)
        statement = statement->next;
    statement->flags &= ~(unsigned)PTXI_CONTINUED;
}

static bool is_trailing_comment(const ptx_statement *statement) {
    return statement->kind == PTX_STATEMENT_COMMENT && statement->flags & PTXI_SAME_LINE;
}

void ptx_edit_before(ptx_builder *b, const ptx_statement *statement) {
    const ptx_statement *end = locate(b, statement, "ptx_edit_before");
    if (!end)
        return;
    detach((ptx_statement *)statement);
    move_cursor(b, end, statement);
}

void ptx_edit_after(ptx_builder *b, const ptx_statement *statement) {
    const ptx_statement *end = locate(b, statement, "ptx_edit_after");
    if (!end)
        return;
    ptx_statement *next = statement->next;
    detach(next);
    move_cursor(b, end, is_trailing_comment(next) ? next->next : next);
}

void ptx_edit_at_end(ptx_builder *b, const ptx_function *function) {
    if (!ptxi_is_unguarded(b) || !ptxi_is_outside_frames(b, "ptx_edit_at_end") ||
        (function && !is_in_module(b, function->symbol)))
        return;
    if (function)
        ptxi_change_symbol(b, function->symbol);
    const ptx_statement *end = function ? &function->body.end : &b->module->statements.end;
    move_cursor(b, end, end);
}

static void forget_global(void *context, ptx_symbol *symbol) {
    (void)context;
    ptx_symbol **link = &symbol->name->global;
    while (*link && *link != symbol)
        link = &(*link)->later;
    if (!*link)
        return;
    *link = symbol->later;
    if (symbol->later)
        symbol->later->earlier = symbol->earlier;
    symbol->earlier = symbol->later = NULL;
}

static void forget_debug_label(const ptx_symbol *symbol) {
    if (symbol && symbol->kind == PTX_SYMBOL_LABEL && symbol->name->debug == symbol)
        symbol->name->debug = NULL;
}

static void take_out(ptx_builder *b, ptx_statement *statement) {
    ptx_statement *next = statement->next;
    ptxi_unlink(statement);
    detach(next);
    if (next->kind)
        next->flags &= ~(unsigned)PTXI_SAME_LINE;
    if (statement == b->cursor.top)
        b->cursor = (ptxi_cursor){.before = next};
    else if (statement == b->cursor.before)
        b->cursor.before = next;
    ptx_symbol *symbol = (ptx_symbol *)ptx_statement_symbol(statement);
    ptxi_visit_globals(statement, forget_global, NULL);
    forget_debug_label(symbol);
    if (symbol && symbol == ptxi_value_symbol(b, b->vprintf))
        b->vprintf = PTXI_NO_VALUE;
    if (ptxi_is_directive(statement, PTX_DIRECTIVE_FILE))
        ptxi_remove_file(b->module, statement);
}

void ptx_edit_remove(ptx_builder *b, const ptx_statement *statement) {
    if (locate(b, statement, "ptx_edit_remove"))
        take_out(b, (ptx_statement *)statement);
}

void ptx_edit_replace(ptx_builder *b, const ptx_statement *statement) {
    const ptx_statement *end = locate(b, statement, "ptx_edit_replace");
    if (!end)
        return;
    move_cursor(b, end, statement);
    if (!b->stopped)
        take_out(b, (ptx_statement *)statement);
}

static void rename_global(ptx_builder *b, ptx_symbol *symbol, ptxi_name *name) {
    if (name->global) {
        ptxi_refuse(b, NAME, "%s cannot be renamed %s, which is declared already",
                    ptxi_name_of(symbol), name->text);
        ptxi_note_declaration(&b->report, name->global);
        return;
    }
    name->global = ptxi_is_fresh(symbol) ? symbol : symbol->name->global;
    symbol->name->global = NULL;
    for (ptx_symbol *declaration = name->global; declaration; declaration = declaration->later)
        declaration->name = name;
}

void ptx_edit_rename(ptx_builder *b, const ptx_symbol *symbol, const char *name) {
    if (!ptxi_is_own_symbol(b, symbol) ||
        !ptxi_require(b,
                      symbol->kind != PTX_SYMBOL_SECTION && symbol->statement &&
                          !ptxi_is_removed(symbol->statement),
                      VALUE, "%s cannot be renamed, since the module does not declare it",
                      ptxi_name_of(symbol)))
        return;
    ptxi_name *interned = ptxi_checked_name(b, name);
    if (!interned || interned == symbol->name)
        return;
    ptxi_change_symbol(b, symbol);
    forget_debug_label(symbol);
    if (ptxi_is_global(symbol))
        rename_global(b, (ptx_symbol *)symbol, interned);
    else
        ((ptx_symbol *)symbol)->name = interned;
}

/* `.global .u32 a, b;` has one linkage and one alignment. */
static void isolate(const ptx_symbol *variable) {
    detach(variable->statement);
    detach(variable->statement->next);
}

void ptxi_undefine(ptx_builder *b, ptx_symbol *definition) {
    ptxi_distrust_checked(b);
    definition->name->definition = NULL;
    if (definition->kind == PTX_SYMBOL_VARIABLE) {
        isolate(definition);
        definition->variable->initializer = NULL;
        definition->variable->linkage = PTX_LINKAGE_EXTERN;
        return;
    }
    ptx_function *function = definition->function;
    while (function->body.end.next->kind)
        take_out(b, function->body.end.next);
    function->has_body = false;
}

void ptxi_set_linkage(ptx_builder *b, const ptxi_name *name, ptx_linkage linkage) {
    ptxi_distrust_checked(b);
    for (ptx_symbol *symbol = name->global; symbol; symbol = symbol->later) {
        isolate(symbol);
        if (symbol->kind == PTX_SYMBOL_FUNCTION)
            symbol->function->linkage = linkage;
        else if (ptxi_is_definition(symbol))
            symbol->variable->linkage = linkage;
    }
}

void ptx_edit_linkage(ptx_builder *b, const ptx_symbol *symbol, ptx_linkage linkage) {
    if (!ptxi_is_own_symbol(b, symbol) ||
        !ptxi_require(b, ptxi_is_global(symbol) && symbol->name->global, VALUE,
                      "only a named function or variable at module scope has a linkage"))
        return;
    bool is_variable = symbol->kind == PTX_SYMBOL_VARIABLE;
    bool is_defined = ptxi_is_definition(ptx_symbol_definition(symbol));
    if (!ptxi_require(b, (unsigned)linkage <= (is_variable ? PTX_LINKAGE_COMMON : PTX_LINKAGE_WEAK),
                      ARGUMENT, "%d is not a linkage for %s", (int)linkage, ptxi_name_of(symbol)) ||
        !ptxi_require(b,
                      is_defined ? linkage != PTX_LINKAGE_EXTERN
                                 : !is_variable || linkage == PTX_LINKAGE_EXTERN,
                      ARGUMENT,
                      is_defined ? "%s is defined here, so it cannot be .extern"
                                 : "%s is not defined here, so it must stay .extern",
                      ptxi_name_of(symbol)))
        return;
    ptxi_set_linkage(b, symbol->name, linkage);
}

void ptxi_raise_alignment(ptx_builder *b, const ptxi_name *name, uint32_t alignment) {
    for (const ptx_symbol *symbol = name->global; symbol; symbol = symbol->later)
        if (symbol->kind == PTX_SYMBOL_VARIABLE &&
            ptx_variable_alignment(symbol->variable) < alignment) {
            ptxi_distrust_checked(b);
            isolate(symbol);
            symbol->variable->align = alignment;
        }
}
