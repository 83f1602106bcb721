/* Links a chain of modules, and one ten times as long. Each has a weak twin of one func, an
 * internal name that all the others have, and a call of the next. */
#include "timing.h"

#include <ptx/ptx.h>

#include <string.h>

enum {
    MOST = 10000
};

static ptx_module *modules[MOST];

static bool link_chain(void *count) {
    size_t length = *(size_t *)count;
    ptx_module *linked = NULL;
    ptx_status status =
        ptx_link((const ptx_module *const *)modules + MOST - length, length, NULL, NULL, &linked);
    ptx_module_free(linked);
    return status == PTX_OK;
}

int main(void) {
    for (int i = 0; i < MOST; i++) {
        char text[512];
        snprintf(text, sizeof text,
                 ".version 8.0\n.target sm_80\n.address_size 64\n.file 1 \"%d.cu\"\n.global .u32 "
                 "own;\n.weak .func twin { ret; }\n"
                 ".extern .func %s%d;\n.visible .func f%d { .loc 1 1 1\n st.global.u32 [own], 1; "
                 "call twin; call %s%d; }\n.visible .entry k%d { call f%d; }\n",
                 i, i + 1 < MOST ? "f" : "__cuda_syscall", i + 1, i,
                 i + 1 < MOST ? "f" : "__cuda_syscall", i + 1, i, i);
        (void)ptx_read(text, strlen(text), NULL, NULL, &modules[i]);
    }
    size_t counts[] = {MOST / 100, MOST / 10, MOST};
    contender links[] = {{.work = link_chain, &counts[0]},
                         {.work = link_chain, &counts[1]},
                         {.work = link_chain, &counts[2]}};
    bool is_right = race(links, 3);
    for (int i = 0; is_right && i < 3; i++)
        printf("%6zu modules: %8.2f ms, %.1f us each\n", counts[i], links[i].seconds * 1e3,
               links[i].seconds * 1e6 / (double)counts[i]);
    for (int i = 0; i < MOST; i++)
        ptx_module_free(modules[i]);
    return !is_right;
}
