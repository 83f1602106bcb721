/* All that the library needs of the system and that differs between systems. */
#ifndef PTXI_PLATFORM_H
#define PTXI_PLATFORM_H

#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>

#ifdef _WIN32
#define PTXI_DRIVER_NAME "nvcuda.dll"
#define PTXI_FORMAT __MINGW_PRINTF_FORMAT
#define PTXI_READ_MODE "rbN" /* No child process inherits the file. */
#else
#define PTXI_DRIVER_NAME "libcuda.so.1"
#define PTXI_FORMAT printf
#define PTXI_READ_MODE "rbe"
#endif

/* Opens a shared library whose code then stays mapped for good. Gives NULL, and writes why. */
void *ptxi_library_open(const char *path, char *why, size_t size);
void *ptxi_library_symbol(void *library, const char *name);
void ptxi_library_close(void *library);

/* fma and fmaf, rounded once. mingw-w64's round twice, so there the processor must have them. */
#if defined _WIN32 && !defined __FMA__
#define PTXI_HAS_FMA __builtin_cpu_supports("fma")
double ptxi_fma(double a, double b, double c);
float ptxi_fmaf(float a, float b, float c);
#else
#define PTXI_HAS_FMA 1
#define ptxi_fma fma
#define ptxi_fmaf fmaf
#endif

/* Rounds to nearest, and keeps subnormals. */
void ptxi_reset_float_environment(void);

/* At least 1. */
unsigned ptxi_processor_count(void);

/* Starts a thread for the caller to join, or gives false. On Linux it is moved off the caller's
 * processor, which the two may otherwise share for most of a short launch. */
bool ptxi_start_thread(pthread_t *thread, void *(*run)(void *), void *argument);

#endif
