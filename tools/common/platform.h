/* All that the tools need of the system and that differs between systems. */
#ifndef TOOLS_PLATFORM_H
#define TOOLS_PLATFORM_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

#ifdef _WIN32
#define PRINTF_LIKE __attribute__((format(__MINGW_PRINTF_FORMAT, 1, 2)))
#else
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))
#endif

/* Makes files and standard streams plain bytes, and their failures errors and not signals. */
void prepare_process(void);

/* A function of the system's C++ run-time library, or NULL. */
void *cxx_runtime_symbol(const char *name);

/* The bytes of an open file, read-only, or NULL where they must be read. */
void *map_file(int descriptor, size_t length);
void unmap_file(void *bytes, size_t length);

/* A block for `free`, in huge pages where the system has them. */
enum {
    HUGE_PAGE = 2 * 1024 * 1024
};
void *allocate_huge(size_t size);

/* The whole path of a file, with links followed and `/` between folders, for `free`; or NULL. */
char *resolve_path(const char *path);

/* Gives an open file the owner and mode of another, and waits until it is on the disk. */
bool commit_file(int descriptor, const struct stat *like);

/* Renames over a file that exists, atomically. */
bool rename_over(const char *from, const char *to);

/* Whether two files were last written at one time, as finely as the system records it. */
bool have_same_time(const struct stat *a, const struct stat *b);

/* Makes the signals that would end the program wait, or lets them through again. */
void hold_signals(bool holds);

#endif
