/* The modules in what `cuobjdump -ptx` prints of a program or a library. */
#ifndef PTXTOOL_FATBIN_H
#define PTXTOOL_FATBIN_H

#include <ptx/isa.h>

/* A module's place in the listing, and what its banner says. */
typedef struct fatbin_module {
    size_t start, end;
    size_t lines_before;
    ptx_target arch;
    bool is_relocatable;
} fatbin_module;

bool is_fatbin_listing(const char *text, size_t length);

/* Moves *module, which starts as zeros, on to the next one. False if there is none. */
bool next_fatbin_module(const char *text, size_t length, fatbin_module *module);

#endif
