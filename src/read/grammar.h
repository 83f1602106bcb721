/* The rules of the grammar, by file. Each begins at the cursor and leaves it after what it read. */
#ifndef PTXI_READ_GRAMMAR_H
#define PTXI_READ_GRAMMAR_H

#include "read/reader.h"

/* ---- expression.c ---- */

/* A constant expression, as a literal that remembers its spelling. */
bool ptxi_read_constant(ptxi_reader *reader, ptx_operand *literal);
bool ptxi_read_integer_constant(ptxi_reader *reader, ptx_operand *literal);

/* One integer token, where the grammar allows no expression. */
bool ptxi_read_integer(ptxi_reader *reader, uint64_t most, ptx_operand *literal);
bool ptxi_push_integer(ptxi_reader *reader, uint64_t most);
bool ptxi_read_count(ptxi_reader *reader, uint32_t *count);

/* ---- operand.c ---- */

/* Gives a name, address or literal a detail of its own to change, or returns NULL. */
ptxi_detail *ptxi_add_detail(ptxi_reader *reader, ptx_operand *operand);

bool ptxi_read_name(ptxi_reader *reader, ptx_operand *name);

/* `+ constant` after a name, if it is there. */
bool ptxi_read_offset(ptxi_reader *reader, ptx_operand *name);

bool ptxi_read_guard(ptxi_reader *reader, ptx_operand *guard);
bool ptxi_read_operand(ptxi_reader *reader, bool is_first, ptx_operand *operand);
bool ptxi_read_call_operand(ptxi_reader *reader, ptx_operand *operand);

/* ---- instruction.c ---- */

/* A run of instructions and labels, which begin alike. If one fails, reader->start is at it. */
bool ptxi_read_instructions(ptxi_reader *reader);

/* ---- variable.c, initializer.c ---- */

bool ptxi_begins_variable(ptxi_word word);
bool ptxi_read_variables(ptxi_reader *reader, ptx_linkage linkage);

/* Adds the statement of a parameter or a result, but leaves it out of scope. */
bool ptxi_read_parameter(ptxi_reader *reader);

/* .attribute(...), into is_managed and unified. */
bool ptxi_read_attributes(ptxi_reader *reader, ptx_variable *variable);

bool ptxi_read_initializer(ptxi_reader *reader, ptx_operand *value);

/* ---- function.c ---- */

bool ptxi_read_function(ptxi_reader *reader, ptx_function_kind kind, ptx_linkage linkage);
bool ptxi_read_call_prototype(ptxi_reader *reader, ptxi_word label);

/* ---- directive.c, debug.c, intermediate.c. The cursor is after the directive's own word. ---- */

bool ptxi_read_version(ptxi_reader *reader);
bool ptxi_read_target(ptxi_reader *reader);
bool ptxi_read_pragma(ptxi_reader *reader);
bool ptxi_read_language(ptxi_reader *reader);
bool ptxi_read_alias(ptxi_reader *reader);

/* A directive that takes only integers, or nothing. */
bool ptxi_read_counts(ptxi_reader *reader, ptx_directive directive);

/* The cursor is after the colon. */
bool ptxi_read_labelled(ptxi_reader *reader, ptxi_word label);

bool ptxi_read_file(ptxi_reader *reader);
bool ptxi_read_loc(ptxi_reader *reader);
bool ptxi_read_loc_intermediate(ptxi_reader *reader);
bool ptxi_read_intermediate_source(ptxi_reader *reader);
bool ptxi_read_metadata(ptxi_reader *reader);
bool ptxi_read_section(ptxi_reader *reader);
bool ptxi_read_dwarf(ptxi_reader *reader);

/* At the end of a module, gives debug directives the declarations outside sections that they name.
 */
void ptxi_settle_debug_names(ptxi_reader *reader);

/* ---- statement.c, recover.c ---- */

void ptxi_read_module_statements(ptxi_reader *reader);

/* Statements up to the brace that closes the function, or to the end of a snippet. */
void ptxi_read_body(ptxi_reader *reader);

/* Whether the cursor is at something that only module scope can hold. */
bool ptxi_at_module_statement(const ptxi_reader *reader);

/* A guess at whether it is at an instruction or a label. */
bool ptxi_at_instruction(const ptxi_reader *reader);

/* Each moves past the rest of something that failed, and declares the names in it as broken. */
void ptxi_recover_in_body(ptxi_reader *reader);
void ptxi_recover_in_module(ptxi_reader *reader);
void ptxi_recover_in_header(ptxi_reader *reader, const char *from);
void ptxi_recover_in_section(ptxi_reader *reader);

/* ---- foreign.c ---- */

/* Reports, and returns true, if the text at the cursor is plainly something other than PTX. */
bool ptxi_refuse_foreign(ptxi_reader *reader);
void ptxi_refuse_empty(ptxi_reader *reader);

#endif
