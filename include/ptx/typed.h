/* The typed layer, for C11 and C++11: instructions whose operands are checked at compile time.
 * <ptx/ptx.h> does not include it. It is all macros and inline functions over ptx_emit.
 *
 * A register is a ptx_pred, ptx_u32, ptx_f64 and so on, one struct for each register type. A
 * ptx_bf16 serves wherever a ptx_b16 does, and a ptx_bf16x2 wherever a ptx_b32 does.
 *
 *     ptx_u32 n = ptx_new_parameter_u32(b, "n");
 *     ptx_f32 x = ptx_new_f32(b);
 *     ptx_f32 y = ptx_as_f32(some_value);        and back: y.value
 *
 * An instruction is its opcode and types, then its operands, then any other modifiers. Where
 * modifiers or options add operands, the name ends in the number of operands.
 *
 *     ptx_fma_f32(b, y, x, 2.0f, y, PTX_RN);          fma.rn.f32 y, x, 0f40000000, y;
 *     ptx_ld_f32(b, x, ptx_at(b, p, 4), PTX_GLOBAL);  ld.global.f32 x, [p+4];
 *     ptx_setp_u32_4(b, q, n, 0, r, PTX_NE, PTX_AND); setp.ne.and.u32 q, n, 0, r;
 *
 * An operand is a register or a C number that PTX allows there, or any ptx_value, which like the
 * modifiers is checked at the finish. Each argument is evaluated once. Names that end in `_` are
 * private. */
#ifndef PTX_TYPED_H
#define PTX_TYPED_H

#include <ptx/compose.h>
#include <ptx/edit.h>
#include <ptx/typed_calls.h>

#include <string.h>

#define PTX_DEFINE_REGISTER_(type)                                                                 \
    typedef struct ptx_##type {                                                                    \
        ptx_value value;                                                                           \
    } ptx_##type;                                                                                  \
    static inline ptx_##type ptx_as_##type(ptx_value value) {                                      \
        ptx_##type typed = {value};                                                                \
        return typed;                                                                              \
    }                                                                                              \
    static inline ptx_value ptx_from_##type##_(ptx_##type typed) {                                 \
        return typed.value;                                                                        \
    }
PTX_EACH_REGISTER_(PTX_DEFINE_REGISTER_)

static inline ptx_value ptx_from_value_(ptx_value value) {
    return value;
}

/* Every operand takes a ptx_value, so that has a bit which each check adds to its mask. */
#define PTX_HOLDS_value_ 0x40000000

/* X(C type, what it is to an operand, the function that makes its value) */
#define PTX_EACH_UNTYPED_(X)                                                                       \
    X(ptx_value, value, ptx_from_value_)                                                           \
    X(float, float32, ptx_float)                                                                   \
    X(double, float64, ptx_double)                                                                 \
    X(bool, integer, ptx_uint)                                                                     \
    X(char, integer, ptx_int)                                                                      \
    X(signed char, integer, ptx_int)                                                               \
    X(short, integer, ptx_int)                                                                     \
    X(int, integer, ptx_int)                                                                       \
    X(long, integer, ptx_int)                                                                      \
    X(long long, integer, ptx_int)                                                                 \
    X(unsigned char, integer, ptx_uint)                                                            \
    X(unsigned short, integer, ptx_uint)                                                           \
    X(unsigned, integer, ptx_uint)                                                                 \
    X(unsigned long, integer, ptx_uint)                                                            \
    X(unsigned long long, integer, ptx_uint)

#ifdef __cplusplus

/* The includer may have wrapped this header in extern "C". */
extern "C++" {
#include <initializer_list>

template <int bit> struct ptx_holder_ { static const int value = bit; };
#define PTX_OVERLOAD_(type, holder, make)                                                          \
    ptx_holder_<PTX_HOLDS_##holder##_> ptx_holder_of_(type);                                       \
    static inline ptx_value ptx_value_of_(type x) {                                                \
        return make(x);                                                                            \
    }
#define PTX_OVERLOAD_REGISTER_(type) PTX_OVERLOAD_(ptx_##type, type, ptx_from_##type##_)
PTX_EACH_REGISTER_(PTX_OVERLOAD_REGISTER_)
PTX_EACH_UNTYPED_(PTX_OVERLOAD_)
/* A modifier where an operand belongs means that an operand is missing. */
ptx_holder_<0> ptx_holder_of_(ptx_modifier);

template <int mask, typename Operand> static inline ptx_value ptx_take_(Operand x) {
    static_assert((decltype(ptx_holder_of_(x))::value & (mask | PTX_HOLDS_value_)) != 0,
                  "this operand has the wrong type for the instruction");
    return ptx_value_of_(x);
}

#define PTX_TAKE_(mask, x) ptx_take_<mask>(x)
#define PTX_VALUE(x) ptx_value_of_(x)
#define PTX_ITEMS_(type, ...) std::initializer_list<type>{__VA_ARGS__}.begin()
#define PTX_ARRAY_(type, ...)                                                                      \
    PTX_ITEMS_(type, __VA_ARGS__), sizeof(ptx_length_<type>({__VA_ARGS__}))
template <typename Item, size_t length> char (&ptx_length_(const Item (&)[length]))[length];
}

#else

/* NOLINTBEGIN(bugprone-macro-parentheses): these are types. */
#define PTX_HOLDER_CASE_(type, holder, make) , type : PTX_HOLDS_##holder##_
#define PTX_MAKER_CASE_(type, holder, make) , type : make
/* NOLINTEND(bugprone-macro-parentheses) */
#define PTX_REGISTER_HOLDER_CASE_(type) PTX_HOLDER_CASE_(ptx_##type, type, )
#define PTX_REGISTER_MAKER_CASE_(type) PTX_MAKER_CASE_(ptx_##type, , ptx_from_##type##_)
#define PTX_HOLDER_OF_(x)                                                                          \
    _Generic((x)PTX_EACH_REGISTER_(PTX_REGISTER_HOLDER_CASE_) PTX_EACH_UNTYPED_(PTX_HOLDER_CASE_))

#define PTX_TAKE_(mask, x)                                                                         \
    ((void)sizeof(struct {                                                                         \
         _Static_assert(PTX_HOLDER_OF_(x) & ((mask) | PTX_HOLDS_value_),                           \
                        "this operand has the wrong type for the instruction: " #x);               \
         char fits;                                                                                \
     }),                                                                                           \
     PTX_VALUE(x))

/* The ptx_value of a typed register, a C number or a ptx_value. */
#define PTX_VALUE(x)                                                                               \
    _Generic((x)PTX_EACH_REGISTER_(PTX_REGISTER_MAKER_CASE_) PTX_EACH_UNTYPED_(PTX_MAKER_CASE_))(x)
#define PTX_ITEMS_(type, ...) ((const type[]){__VA_ARGS__})
#define PTX_ARRAY_(type, ...)                                                                      \
    PTX_ITEMS_(type, __VA_ARGS__), sizeof PTX_ITEMS_(type, __VA_ARGS__) / sizeof(type)

#endif

#define PTX_UNWRAP_(...) __VA_ARGS__

/* Each stands for two arguments, an array and its length: ptx_vector(b, PTX_VALUES(x, y, 0.0f)).
 * PTX_VALUES takes 1 to 16 of what PTX_VALUE does. The array lasts for the call. */
#define PTX_MODIFIERS(...) PTX_ARRAY_(ptx_modifier, __VA_ARGS__)
#define PTX_VALUES(...) PTX_VALUES_(PTX_COUNT_(__VA_ARGS__), __VA_ARGS__)
#define PTX_VALUES_(count, ...) PTX_ITEMS_(ptx_value, PTX_MAP_(count)(__VA_ARGS__)), count
#define PTX_COUNT_(...)                                                                            \
    PTX_17TH_(__VA_ARGS__, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, )
#define PTX_17TH_(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, ...) q
#define PTX_MAP_(count) PTX_MAP##count##_
#define PTX_MAP1_(x) PTX_VALUE(x)
#define PTX_MAP2_(x, ...) PTX_VALUE(x), PTX_MAP1_(__VA_ARGS__)
#define PTX_MAP3_(x, ...) PTX_VALUE(x), PTX_MAP2_(__VA_ARGS__)
#define PTX_MAP4_(x, ...) PTX_VALUE(x), PTX_MAP3_(__VA_ARGS__)
#define PTX_MAP5_(x, ...) PTX_VALUE(x), PTX_MAP4_(__VA_ARGS__)
#define PTX_MAP6_(x, ...) PTX_VALUE(x), PTX_MAP5_(__VA_ARGS__)
#define PTX_MAP7_(x, ...) PTX_VALUE(x), PTX_MAP6_(__VA_ARGS__)
#define PTX_MAP8_(x, ...) PTX_VALUE(x), PTX_MAP7_(__VA_ARGS__)
#define PTX_MAP9_(x, ...) PTX_VALUE(x), PTX_MAP8_(__VA_ARGS__)
#define PTX_MAP10_(x, ...) PTX_VALUE(x), PTX_MAP9_(__VA_ARGS__)
#define PTX_MAP11_(x, ...) PTX_VALUE(x), PTX_MAP10_(__VA_ARGS__)
#define PTX_MAP12_(x, ...) PTX_VALUE(x), PTX_MAP11_(__VA_ARGS__)
#define PTX_MAP13_(x, ...) PTX_VALUE(x), PTX_MAP12_(__VA_ARGS__)
#define PTX_MAP14_(x, ...) PTX_VALUE(x), PTX_MAP13_(__VA_ARGS__)
#define PTX_MAP15_(x, ...) PTX_VALUE(x), PTX_MAP14_(__VA_ARGS__)
#define PTX_MAP16_(x, ...) PTX_VALUE(x), PTX_MAP15_(__VA_ARGS__)

/* ptx_modifier_named gives none for a misspelt name, and ptx_emit leaves none out. So the names
 * that are written out in the text of a call are checked. Compilers drop the search where there are
 * none. */
static inline ptx_builder *ptx_check_spellings_(ptx_builder *b, const char *call) {
    while ((call = strstr(call, "ptx_modifier_named(\"")) != NULL) {
        char name[64] = "";
        call = strchr(call, '"') + 1;
        size_t length = strcspn(call, "\"");
        if (length < sizeof name && call[length + 1] == ')')
            ptx_checked_modifier(b, (const char *)memcpy(name, call, length));
    }
    return b;
}

/* From here on, the builder's own calls take typed registers and C numbers wherever they take a
 * ptx_value, and those that add something record the line that they are called from. Write a name
 * in parentheses to call the plain function. */
#define PTX_PREDICATE_(x) PTX_TAKE_(PTX_HOLDS_pred_, x)

#define ptx_not(p) (ptx_not)(PTX_PREDICATE_(p))
#define ptx_flagged(x, flags) (ptx_flagged)(PTX_VALUE(x), flags)
#define ptx_constant(type, x) (ptx_constant)(type, PTX_VALUE(x))
#define ptx_emit_address(b, d, memory) (ptx_emit_address)(PTX_HERE(b), PTX_VALUE(d), memory)
#define ptx_emit_generic_address(b, d, ...)                                                        \
    (ptx_emit_generic_address)(PTX_HERE(b), PTX_VALUE(d), __VA_ARGS__)
#define ptx_part(b, x, selector) (ptx_part)(b, PTX_VALUE(x), selector)
#define ptx_at(b, base, offset) (ptx_at)(b, PTX_VALUE(base), offset)
#define ptx_plus(b, x, offset) (ptx_plus)(b, PTX_VALUE(x), offset)
#define ptx_pair(b, x, y) (ptx_pair)(b, PTX_VALUE(x), PTX_VALUE(y))
#define ptx_value_type(b, x) (ptx_value_type)(b, PTX_VALUE(x))
#define ptx_value_symbol(b, x) (ptx_value_symbol)(b, PTX_VALUE(x))
#define ptx_guard_next(b, p) (ptx_guard_next)(PTX_HERE(b), PTX_PREDICATE_(p))
#define ptx_set_initializer(b, v, x) (ptx_set_initializer)(PTX_HERE(b), v, PTX_VALUE(x))
#define ptx_begin_if(b, p) (ptx_begin_if)(PTX_HERE(b), PTX_PREDICATE_(p))
#define ptx_emit_while(b, p) (ptx_emit_while)(PTX_HERE(b), PTX_PREDICATE_(p))
#define ptx_begin_for(b, counter, first, limit, step)                                              \
    (ptx_begin_for)(PTX_HERE(b), PTX_VALUE(counter), PTX_VALUE(first), PTX_VALUE(limit),           \
                    PTX_VALUE(step))
#define ptx_emit_select(b, d, p, x, y)                                                             \
    (ptx_emit_select)(PTX_HERE(b), PTX_VALUE(d), PTX_PREDICATE_(p), PTX_VALUE(x), PTX_VALUE(y))
#define ptx_emit_convert(b, to, d, from, x)                                                        \
    (ptx_emit_convert)(PTX_HERE(b), to, PTX_VALUE(d), from, PTX_VALUE(x))
#define ptx_emit_thread_index(b, d, axis) (ptx_emit_thread_index)(PTX_HERE(b), PTX_VALUE(d), axis)
#define ptx_emit_call(b, d, ...) (ptx_emit_call)(PTX_HERE(b), PTX_VALUE(d), __VA_ARGS__)
#define ptx_emit_indirect_call(b, d, pointer, ...)                                                 \
    (ptx_emit_indirect_call)(PTX_HERE(b), PTX_VALUE(d), PTX_VALUE(pointer), __VA_ARGS__)
#define ptx_emit_return(b, x) (ptx_emit_return)(PTX_HERE(b), PTX_VALUE(x))

#define ptx_begin_else(b) (ptx_begin_else)(PTX_HERE(b))
#define ptx_end_if(b) (ptx_end_if)(PTX_HERE(b))
#define ptx_begin_loop(b) (ptx_begin_loop)(PTX_HERE(b))
#define ptx_end_loop(b) (ptx_end_loop)(PTX_HERE(b))
#define ptx_emit_break(b) (ptx_emit_break)(PTX_HERE(b))
#define ptx_emit_continue(b) (ptx_emit_continue)(PTX_HERE(b))
#define ptx_begin_block(b) (ptx_begin_block)(PTX_HERE(b))
#define ptx_end_block(b) (ptx_end_block)(PTX_HERE(b))
#define ptx_end_function(b) (ptx_end_function)(PTX_HERE(b))
#define ptx_end_declaration(b) (ptx_end_declaration)(PTX_HERE(b))
#define ptx_named(b, ...) (ptx_named)(PTX_HERE(b), __VA_ARGS__)
#define ptx_begin_function(b, ...) (ptx_begin_function)(PTX_HERE(b), __VA_ARGS__)
#define ptx_begin_entry(b, ...) (ptx_begin_entry)(PTX_HERE(b), __VA_ARGS__)
#define ptx_new_parameter(b, ...) (ptx_new_parameter)(PTX_HERE(b), __VA_ARGS__)
#define ptx_new_result(b, ...) (ptx_new_result)(PTX_HERE(b), __VA_ARGS__)
#define ptx_new_label(b, ...) (ptx_new_label)(PTX_HERE(b), __VA_ARGS__)
#define ptx_declare_function(b, ...) (ptx_declare_function)(PTX_HERE(b), __VA_ARGS__)
#define ptx_declare_parameter(b, ...) (ptx_declare_parameter)(PTX_HERE(b), __VA_ARGS__)
#define ptx_declare_result(b, ...) (ptx_declare_result)(PTX_HERE(b), __VA_ARGS__)
#define ptx_declare_variable(b, ...) (ptx_declare_variable)(PTX_HERE(b), __VA_ARGS__)
#define ptx_declare_global(b, ...) (ptx_declare_global)(PTX_HERE(b), __VA_ARGS__)
#define ptx_declare_array(b, ...) (ptx_declare_array)(PTX_HERE(b), __VA_ARGS__)
#define ptx_declare_shared(b, ...) (ptx_declare_shared)(PTX_HERE(b), __VA_ARGS__)
#define ptx_checked_modifier(b, ...) (ptx_checked_modifier)(PTX_HERE(b), __VA_ARGS__)
#define ptx_emit(b, ...) (ptx_emit)(ptx_check_spellings_(PTX_HERE(b), #__VA_ARGS__), __VA_ARGS__)
#define ptx_emit_mnemonic(b, ...) (ptx_emit_mnemonic)(PTX_HERE(b), __VA_ARGS__)
#define ptx_edit_linkage(b, ...) (ptx_edit_linkage)(PTX_HERE(b), __VA_ARGS__)
#define ptx_emit_label(b, ...) (ptx_emit_label)(PTX_HERE(b), __VA_ARGS__)
#define ptx_emit_text(b, ...) (ptx_emit_text)(PTX_HERE(b), __VA_ARGS__)
#define ptx_emit_directive(b, ...) (ptx_emit_directive)(PTX_HERE(b), __VA_ARGS__)
#define ptx_emit_function_directive(b, ...) (ptx_emit_function_directive)(PTX_HERE(b), __VA_ARGS__)
#define ptx_emit_loc(b, ...) (ptx_emit_loc)(PTX_HERE(b), __VA_ARGS__)
#define ptx_emit_printf(b, ...) (ptx_emit_printf)(PTX_HERE(b), __VA_ARGS__)
#define ptx_edit_remove(b, ...) (ptx_edit_remove)(PTX_HERE(b), __VA_ARGS__)
#define ptx_edit_replace(b, ...) (ptx_edit_replace)(PTX_HERE(b), __VA_ARGS__)
#define ptx_edit_rename(b, ...) (ptx_edit_rename)(PTX_HERE(b), __VA_ARGS__)
#define ptx_edit_copy(b, ...) (ptx_edit_copy)(PTX_HERE(b), __VA_ARGS__)

#endif
