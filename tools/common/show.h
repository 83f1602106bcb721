/* Diagnostics for people: with their own source lines quoted, and C++ names demangled. */
#ifndef TOOLS_SHOW_H
#define TOOLS_SHOW_H

#include <ptx/print.h>

/* Prints a list on standard error. One thread may call it at a time. */
void show_list(const ptx_diagnostics *list, bool colored);

#endif
