/* The sequences that back ends otherwise write by hand: control flow, conversions and calls. They
 * assume 64-bit addresses. */
#ifndef PTX_COMPOSE_H
#define PTX_COMPOSE_H

#include <ptx/builder.h>

PTX_BEGIN_DECLS

/* ---- Control flow. It opens no scope: what is declared inside stays visible after. ---- */

PTX_API void ptx_begin_if(ptx_builder *b, ptx_value predicate);
PTX_API void ptx_begin_else(ptx_builder *b);
PTX_API void ptx_end_if(ptx_builder *b);

/* A loop that runs until ptx_emit_while or ptx_emit_break leaves it. */
PTX_API void ptx_begin_loop(ptx_builder *b);

/* for (counter = first; counter < limit; counter += step), in the type of the integer register
 * `counter`. With a negative literal step the test is `>`. A bit type is unsigned, unless a bound
 * is negative or signed. A literal that the type cannot hold is an error. */
PTX_API void ptx_begin_for(ptx_builder *b, ptx_value counter, ptx_value first, ptx_value limit,
                           ptx_value step);

/* Ends either kind of loop. */
PTX_API void ptx_end_loop(ptx_builder *b);

/* Leaves the innermost loop unless the predicate holds. */
PTX_API void ptx_emit_while(ptx_builder *b, ptx_value predicate);

/* As in C. ptx_guard_next makes either conditional. */
PTX_API void ptx_emit_break(ptx_builder *b);
PTX_API void ptx_emit_continue(ptx_builder *b);

/* ---- Values ---- */

/* d = predicate ? if_true : if_false, for a predicate or a register of up to 64 bits. */
PTX_API void ptx_emit_select(ptx_builder *b, ptx_value d, ptx_value predicate, ptx_value if_true,
                             ptx_value if_false);

/* d = (to)a, as C casts: to nearest where the result is a float, toward zero from a float to an
 * integer (but saturating), and `a != 0` to PTX_PRED. The types are PTX_PRED, the integers (bit
 * types count as unsigned), PTX_F16, PTX_BF16, PTX_F32 and PTX_F64. It rounds once, and emits only
 * what the module's header allows. */
PTX_API void ptx_emit_convert(ptx_builder *b, ptx_modifier to, ptx_value d, ptx_modifier from,
                              ptx_value a);

/* d = %ctaid * %ntid + %tid along PTX_SELECTOR_X, _Y or _Z. A 64-bit `d` cannot overflow. */
PTX_API void ptx_emit_thread_index(ptx_builder *b, ptx_value d, ptx_selector axis);

/* d = the address of a variable, or of a memory operand such as [p+4] or table[i], within its own
 * state space. `d` has 32 or 64 bits. */
PTX_API void ptx_emit_address(ptx_builder *b, ptx_value d, ptx_value memory);

/* Likewise its generic address, in 64 bits. `space` is the one that a register's address is in, as
 * ptx_memory_operand gives it: 0 if it is generic already. A variable's is its own. */
PTX_API void ptx_emit_generic_address(ptx_builder *b, ptx_value d, ptx_value memory,
                                      ptx_modifier space);

/* ---- Calls ----
 * An argument or a result is a register or a literal, which takes the declared type as in C; a
 * vector of those and of other vectors, laid out as the members of a C struct; or a .param
 * variable, which is passed as it is. In a struct a literal has its C type, or that of its
 * ptx_constant, and a predicate is a bool. One that is passed or returned must be filled. `result`
 * may be no value. */

/* Calls a func, with the .param set-up that its declaration asks for. */
PTX_API void ptx_emit_call(ptx_builder *b, ptx_value result, ptx_value callee,
                           const ptx_value *arguments, size_t count);

/* Calls the address in a register. `like` is a .callprototype, or any func of the same shape. */
PTX_API void ptx_emit_indirect_call(ptx_builder *b, ptx_value result, ptx_value pointer,
                                    ptx_value like, const ptx_value *arguments, size_t count);

/* Sets the result of the current function, unless it is no value, and returns. */
PTX_API void ptx_emit_return(ptx_builder *b, ptx_value result);

/* Calls the device's printf. The arguments are checked against the format, and promoted as in C.
 * That of %s is a generic address. */
PTX_API void ptx_emit_printf(ptx_builder *b, const char *format, const ptx_value *arguments,
                             size_t count);

PTX_END_DECLS
#endif
