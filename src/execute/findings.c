#include "execute/findings.h"

#include "sema/switches.h"

#include <stdlib.h>

enum {
    MOST_FINDINGS = 100, /* That let a kernel run on, for each worker. */
    MOST_CALLS_SHOWN = 6
};

const ptxi_op *ptxi_exhausted(ptxi_worker *worker) {
    worker->has_faulted = true;
    worker->launch->out_of_memory = worker->launch->is_stopped = true;
    return NULL;
}

static bool is_about(const ptxi_run_finding *finding, ptxi_code code, ptx_severity severity,
                     const ptx_statement *one, const ptx_statement *other) {
    const ptx_statement *own = finding->at->statement;
    return finding->code == code && finding->severity == severity && !finding->is_fatal &&
           ((own == one && finding->other == other) || (own == other && finding->other == one));
}

static ptxi_run_finding *add_finding(ptxi_worker *worker) {
    ptxi_run_finding *finding = ptxi_allocate(worker->allocator, 1, sizeof *finding);
    if (finding && PTXI_PUSH(worker->allocator, &worker->findings, finding))
        return finding;
    ptxi_release(worker->allocator, finding, 1, sizeof *finding);
    ptxi_exhausted(worker);
    return NULL;
}

static ptxi_run_finding *blank(ptxi_run_finding *finding, ptxi_actor by, ptxi_code code,
                               ptx_severity severity, const ptx_statement *other) {
    if (finding)
        *finding = (ptxi_run_finding){.code = code,
                                      .severity = severity,
                                      .at = by.op->decoded,
                                      .other = other,
                                      .block = by.w->block->number,
                                      .count = finding->count + 1};
    return finding;
}

static bool is_wanted(const ptxi_machine *machine, ptxi_code code, const ptxi_decoded *at) {
    return !at || ptxi_is_switched_on(!machine->is_switched_off[code], code, at->routine->function,
                                      at->statement);
}

ptxi_run_finding *ptxi_begin_finding(ptxi_actor by, ptxi_code code, ptx_severity severity,
                                     const ptxi_decoded *other) {
    ptxi_worker *worker = by.w->worker;
    const ptxi_machine *machine = worker->launch->machine;
    const ptx_statement *second = other ? other->statement : NULL;
    for (size_t i = worker->findings.count; i-- > 0;) {
        ptxi_run_finding *known = worker->findings.items[i];
        if (!is_about(known, code, severity, by.op->decoded->statement, second))
            continue;
        if (by.w->block->number < known->block)
            return blank(known, by, code, severity, second);
        known->count++;
        return NULL;
    }
    size_t most = severity == PTX_SEVERITY_NOTE ? MOST_FINDINGS / 2 : MOST_FINDINGS;
    if (worker->findings.count >= most || !is_wanted(machine, code, by.op->decoded) ||
        !is_wanted(machine, code, other))
        return NULL;
    return blank(add_finding(worker), by, code, severity, second);
}

/* Clusters with lower numbers go on, so that the fault that is reported is the same on any number
 * of host threads. */
ptxi_run_finding *ptxi_begin_fault(ptxi_actor by, ptxi_code code) {
    ptxi_worker *worker = by.w->worker;
    if (worker->has_faulted)
        return NULL;
    worker->has_faulted = true;
    if (!worker->launch->is_deadlocked)
        worker->launch->has_hard_fault = true;
    uint64_t cluster = by.w->block->cluster->number;
    uint64_t stop = worker->launch->stop_after;
    while (cluster < stop &&
           !atomic_compare_exchange_weak(&worker->launch->stop_after, &stop, cluster))
        continue;
    ptxi_run_finding *finding = blank(add_finding(worker), by, code, PTX_SEVERITY_ERROR, NULL);
    if (finding)
        finding->is_fatal = true;
    return finding;
}

const ptxi_op *ptxi_halt(ptxi_actor by, ptxi_code code, const char *format, ...) {
    ptxi_run_finding *finding = ptxi_begin_fault(by, code);
    if (!finding)
        return NULL;
    ptxi_say(&finding->message, "in %s, ", ptxi_name_actor(by).text);
    va_list arguments;
    va_start(arguments, format);
    ptxi_say_list(&finding->message, format, arguments);
    va_end(arguments);
    if (by.w->frame && by.w->frame->routine == by.op->decoded->routine)
        ptxi_add_call_stack(finding, by.w->frame);
    return NULL;
}

void ptxi_advise(ptxi_warp *w, const char *format, ...) {
    size_t count = w->worker->findings.count;
    ptxi_run_finding *latest = count ? w->worker->findings.items[count - 1] : NULL;
    if (!latest || !latest->is_fatal || latest->help.text[0])
        return;
    va_list arguments;
    va_start(arguments, format);
    ptxi_say_list(&latest->help, format, arguments);
    va_end(arguments);
}

/* Past the limit, each note replaces the last. */
ptxi_phrase *ptxi_add_note(ptxi_run_finding *finding, const ptx_statement *statement) {
    finding->note_count += finding->note_count < PTXI_MOST_NOTES;
    ptxi_run_note *note = &finding->notes[finding->note_count - 1];
    *note = (ptxi_run_note){.statement = statement};
    return &note->text;
}

void ptxi_add_declaration_note(ptxi_run_finding *finding, const ptx_symbol *symbol) {
    if (!symbol)
        return;
    ptxi_add_note(finding, NULL);
    finding->notes[finding->note_count - 1].symbol = symbol;
}

void ptxi_add_call_stack(ptxi_run_finding *finding, const ptxi_call_frame *frame) {
    for (int shown = 0; frame && frame->call; frame = frame->caller) {
        if (shown++ >= MOST_CALLS_SHOWN && frame->depth > 1)
            continue;
        ptxi_phrase *text = ptxi_add_note(finding, frame->call->decoded->statement);
        ptxi_say(text, "%s is called here", ptx_function_name(frame->routine->function));
        if (shown > MOST_CALLS_SHOWN + 1)
            ptxi_say(text, ", through %d more calls", shown - MOST_CALLS_SHOWN - 1);
    }
}

/* ---- Publishing ---- */

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static uint64_t place_of(const ptx_statement *statement) {
    return statement ? statement->place : 0;
}

static int by_example(const void *a, const void *b) {
    const ptxi_run_finding *left = *(ptxi_run_finding *const *)a;
    const ptxi_run_finding *right = *(ptxi_run_finding *const *)b;
    int order = compare(left->is_fatal, right->is_fatal);
    order = order ? order : compare(left->block, right->block);
    order = order ? order : compare(place_of(left->at->statement), place_of(right->at->statement));
    order = order ? order : compare(place_of(left->other), place_of(right->other));
    return order ? order : compare(left->code, right->code);
}

static void publish(ptxi_report *report, const ptxi_run_finding *finding) {
    report->function = finding->at->routine->function;
    report->statement = finding->at->statement;
    ptxi_phrase times = {""};
    if (finding->count > 1)
        ptxi_say(&times, " (%" PRIu64 " times in all)", finding->count);
    ptxi_diagnose(report, finding->severity, ptxi_statement_span(report->statement), finding->code,
                  "%s%s", finding->message.text, times.text);
    for (size_t i = 0; i < finding->note_count; i++) {
        const ptxi_run_note *note = &finding->notes[i];
        if (note->symbol)
            ptxi_note_declaration(report, note->symbol);
        else
            ptxi_note_statement(report, note->statement, note->text.text);
    }
    if (finding->help.text[0])
        ptxi_help(report, "%s", finding->help.text);
}

/* Adds the counts of later findings about the same instructions to the first, and zeroes them. */
static void merge_repeats(ptxi_run_finding **findings, size_t count) {
    for (size_t i = 0; i < count; i++)
        for (size_t j = i + 1; findings[i]->count && j < count; j++)
            if (is_about(findings[j], findings[i]->code, findings[i]->severity,
                         findings[i]->at->statement, findings[i]->other)) {
                findings[i]->count += findings[j]->count;
                findings[j]->count = 0;
            }
}

/* Gathers them with the first worker. Without memory, some stay behind. */
static void gather(ptxi_worker *workers, size_t count) {
    for (size_t i = 1; i < count; i++)
        while (workers[i].findings.count && !workers->launch->out_of_memory) {
            ptxi_run_finding *last = workers[i].findings.items[workers[i].findings.count - 1];
            if (PTXI_PUSH(workers->allocator, &workers->findings, last))
                workers[i].findings.count--;
            else
                ptxi_exhausted(workers);
        }
}

static ptx_status publish_all(ptxi_worker *worker, ptx_diagnostics *diagnostics) {
    const ptxi_launch *launch = worker->launch;
    ptxi_run_finding **findings = worker->findings.items;
    ptxi_report report = {.module = launch->image->module, .list = diagnostics};
    bool has_fault = false;
    if (worker->findings.count)
        qsort(findings, worker->findings.count, sizeof *findings, by_example);
    merge_repeats(findings, worker->findings.count);
    for (size_t i = 0; i < worker->findings.count && !has_fault; i++)
        if (findings[i]->count && findings[i]->block / launch->cluster_size <= launch->stop_after) {
            publish(&report, findings[i]);
            has_fault = findings[i]->is_fatal;
        }
    if (report.out_of_memory)
        return PTX_ERROR_MEMORY;
    return has_fault ? PTX_ERROR_DRIVER : report.error_count ? PTX_ERROR_FINDINGS : PTX_OK;
}

ptx_status ptxi_publish_findings(ptxi_worker *workers, size_t count, ptx_diagnostics *diagnostics) {
    gather(workers, count);
    ptx_status status =
        workers->launch->out_of_memory ? PTX_ERROR_MEMORY : publish_all(workers, diagnostics);
    for (ptxi_worker *worker = workers; worker < workers + count; worker++) {
        for (size_t i = 0; i < worker->findings.count; i++)
            ptxi_release(worker->allocator, worker->findings.items[i], 1, sizeof(ptxi_run_finding));
        PTXI_ARRAY_FREE(worker->allocator, &worker->findings);
    }
    return status;
}
