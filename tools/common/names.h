/* C++ names as their authors wrote them. One thread may use these at a time. */
#ifndef TOOLS_NAMES_H
#define TOOLS_NAMES_H

#include <stdbool.h>

/* The demangled name, which lasts until the next call, or NULL if it is not a mangled one. */
const char *demangled(const char *name);

/* Likewise, or else the name itself. */
const char *source_name(const char *name);

/* Whether `wanted` is a way to write the mangled name in C++. For `void a::f<int>(int *)` the ways
 * include `f`, `a::f`, `f<int>` and the whole. Spaces do not count. */
bool has_source_name(const char *name, const char *wanted);

#endif
