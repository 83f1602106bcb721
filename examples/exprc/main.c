/* exprc: compiles an expression, in the language of tree.h, into an elementwise kernel. */
#include "../example.h"
#include "tree.h"

#include <math.h>

enum {
    ELEMENTS = 300
};

static const char sample[] =
    "let root = fold guess = f64(1) for k < 8 do (guess + x * x / guess) / 2 in "
    "if x < 0 then -root * 0.5 "
    "else sqrt(x) + (fold product = i64(1) for k < i % 15 do product * (k + 1))";

static void run(example *e, const node *root) {
    int32_t count = ELEMENTS;
    float inputs[ELEMENTS];
    double outputs[ELEMENTS] = {0};
    for (int32_t i = 0; i < count; i++)
        inputs[i] = (float)i / 8 - 10;
    example_launch(e, "elementwise", ELEMENTS,
                   (example_argument[]){SCALAR(count), ARRAY(inputs), ARRAY(outputs)}, 3);
    for (int32_t i = 0; i < count; i++) {
        double expected = evaluate(root, inputs[i], i);
        example_compare(e, outputs[i] == expected || (isnan(outputs[i]) && isnan(expected)));
    }
}

int main(int argc, char **argv) {
    example e = example_start("exprc", "[EXPRESSION]", argc, argv);
    const char *source = e.operand ? e.operand : sample;
    tree parsed;
    parse(source, &parsed);
    if (!parsed.root) {
        fprintf(stderr, "exprc: %s\n%s\n%*s\n", parsed.error, source, parsed.error_column, "^");
        ptx_diagnostics_free(e.log);
        return 1;
    }
    ptx_builder *b = example_builder(&e, PTX_TARGET_NONE);
    ptx_emit_comment(b, source);
    compile(b, parsed.root);
    if (example_finish(&e, b))
        run(&e, parsed.root);
    return example_end(&e);
}
