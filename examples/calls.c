/* Funcs, recursion, a table of functions and printf. Thread i applies function i % 3 to i / 3. */
#include "example.h"

#include <ptx/typed.h>

enum {
    THREADS = 36,
    FUNCTIONS = 3
};

/* Begins `.u32 name(.u32 n)`. */
static ptx_value begin_unary(ptx_builder *b, const char *name, ptx_u32 *n) {
    ptx_value function = ptx_begin_function(b, PTX_FUNCTION_FUNC, PTX_LINKAGE_INTERNAL, name);
    ptx_new_result(b, PTX_U32);
    *n = ptx_new_parameter_u32(b, "n");
    return function;
}

static ptx_value build_square(ptx_builder *b) {
    ptx_u32 n;
    ptx_value square = begin_unary(b, "square", &n);
    ptx_mul_lo_u32(b, n, n, n);
    ptx_emit_return(b, n);
    ptx_end_function(b);
    return square;
}

static ptx_value build_factorial(ptx_builder *b) {
    ptx_u32 n;
    ptx_value factorial = begin_unary(b, "factorial", &n);
    ptx_pred is_zero = ptx_new_pred(b);
    ptx_u32 product = ptx_new_u32(b);
    ptx_setp_u32(b, is_zero, n, 0, PTX_EQ);
    ptx_guard_next(b, is_zero);
    ptx_emit_return(b, 1);
    ptx_sub_u32(b, product, n, 1);
    ptx_emit_call(b, product, factorial, PTX_VALUES(product));
    ptx_mul_lo_u32(b, product, product, n);
    ptx_emit_return(b, product);
    ptx_end_function(b);
    return factorial;
}

static ptx_value build_sum_of_squares(ptx_builder *b, ptx_value square) {
    ptx_u32 n;
    ptx_value function = begin_unary(b, "sum_of_squares", &n);
    ptx_u32 k = ptx_new_u32(b);
    ptx_u32 term = ptx_new_u32(b);
    ptx_u32 sum = ptx_new_u32(b);
    ptx_mov_u32(b, sum, 0);
    ptx_begin_for(b, k, n, 0, -1);
    ptx_emit_call(b, term, square, PTX_VALUES(k));
    ptx_add_u32(b, sum, sum, term);
    ptx_end_loop(b);
    ptx_emit_return(b, sum);
    ptx_end_function(b);
    return function;
}

static void build(ptx_builder *b) {
    ptx_value square = build_square(b);
    ptx_value factorial = build_factorial(b);
    ptx_value sum_of_squares = build_sum_of_squares(b, square);
    ptx_value table = ptx_declare_array(b, "table", PTX_GLOBAL, PTX_U64, FUNCTIONS, 0);
    ptx_set_initializer(b, table, ptx_vector(b, PTX_VALUES(square, factorial, sum_of_squares)));

    ptx_begin_entry(b, "apply");
    ptx_u32 count = ptx_new_parameter_u32(b, "count");
    ptx_u64 results = ptx_new_parameter_u64(b, "results");
    ptx_u32 i = ptx_new_u32(b);
    ptx_pred p = ptx_new_pred(b);
    ptx_emit_thread_index(b, i, PTX_SELECTOR_X);
    ptx_setp_u32(b, p, i, count, PTX_GE);
    ptx_guard_next(b, p);
    ptx_ret(b);

    ptx_u32 choice = ptx_new_u32(b);
    ptx_u32 n = ptx_new_u32(b);
    ptx_u32 result = ptx_new_u32(b);
    ptx_u64 function = ptx_new_u64(b);
    ptx_rem_u32(b, choice, i, FUNCTIONS);
    ptx_div_u32(b, n, i, FUNCTIONS);
    ptx_mov_u64(b, function, table);
    ptx_mad_wide_u32(b, function, choice, sizeof(uint64_t), function);
    ptx_ld_u64(b, function, ptx_at(b, function, 0), PTX_GLOBAL);
    ptx_emit_indirect_call(b, result, function, square, PTX_VALUES(n));
    ptx_mad_wide_u32(b, results, i, sizeof(uint32_t), results);
    ptx_st_u32(b, ptx_at(b, results, 0), result, PTX_GLOBAL);

    ptx_setp_u32(b, p, n, 5, PTX_EQ);
    ptx_guard_next(b, p);
    ptx_emit_printf(b, "table[%u](%u) = %u\n", PTX_VALUES(choice, n, result));
    ptx_ret(b);
    ptx_end_function(b);
}

static uint32_t on_host(uint32_t i) {
    uint32_t n = i / FUNCTIONS;
    uint32_t answers[FUNCTIONS] = {n * n, 1, 0};
    for (uint32_t k = 1; k <= n; k++) {
        answers[1] *= k;
        answers[2] += k * k;
    }
    return answers[i % FUNCTIONS];
}

static void run(example *e) {
    uint32_t count = THREADS;
    uint32_t results[THREADS] = {0};
    example_launch(e, "apply", count, (example_argument[]){SCALAR(count), ARRAY(results)}, 2);
    for (uint32_t i = 0; i < count; i++)
        example_compare(e, results[i] == on_host(i));
}

int main(int argc, char **argv) {
    example e = example_start("calls", NULL, argc, argv);
    ptx_builder *b = example_builder(&e, PTX_TARGET_NONE);
    build(b);
    if (example_finish(&e, b))
        run(&e);
    return example_end(&e);
}
