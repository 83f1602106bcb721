#define _DARWIN_C_SOURCE /* NOLINT: macOS hides the count of processors without it. */
#define _GNU_SOURCE      /* NOLINT: likewise Linux, which processor a thread is on. */

#include "support/platform.h"

#include <fenv.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#include <xmmintrin.h>

void *ptxi_library_open(const char *path, char *why, size_t size) {
    HMODULE library = LoadLibraryA(path);
    if (!library)
        (void)snprintf(why, size, "%s: system error %lu", path, GetLastError());
    return library;
}

void *ptxi_library_symbol(void *library, const char *name) {
    FARPROC function = GetProcAddress(library, name);
    void *address = NULL;
    memcpy(&address, &function, sizeof address);
    return address;
}

void ptxi_library_close(void *library) {
    (void)library; /* FreeLibrary would unmap it. */
}

void ptxi_reset_float_environment(void) {
    fesetenv(FE_DFL_ENV); /* In mingw-w64 this resets only the x87. */
    _mm_setcsr(_MM_MASK_MASK);
}

#ifndef __FMA__
__attribute__((target("fma"))) double ptxi_fma(double a, double b, double c) {
    return __builtin_fma(a, b, c);
}

__attribute__((target("fma"))) float ptxi_fmaf(float a, float b, float c) {
    return __builtin_fmaf(a, b, c);
}
#endif

unsigned ptxi_processor_count(void) {
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors;
}

#else
#include <dlfcn.h>
#include <unistd.h>

void *ptxi_library_open(const char *path, char *why, size_t size) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!library)
        (void)snprintf(why, size, "%s", dlerror());
    return library;
}

void *ptxi_library_symbol(void *library, const char *name) {
    return dlsym(library, name);
}

void ptxi_library_close(void *library) {
    dlclose(library);
}

void ptxi_reset_float_environment(void) {
    fesetenv(FE_DFL_ENV);
}

unsigned ptxi_processor_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (unsigned)count : 1;
}
#endif

#ifdef __linux__
#include <sched.h>

/* Narrowing a thread's processors moves it at once, and widening them again leaves it there. */
static void move_aside(pthread_t thread) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return;
    cpu_set_t others = allowed;
    CPU_CLR((size_t)sched_getcpu(), &others);
    if (pthread_setaffinity_np(thread, sizeof others, &others) == 0)
        pthread_setaffinity_np(thread, sizeof allowed, &allowed);
}
#else
static void move_aside(pthread_t thread) {
    (void)thread;
}
#endif

bool ptxi_start_thread(pthread_t *thread, void *(*run)(void *), void *argument) {
    if (pthread_create(thread, NULL, run, argument) != 0)
        return false;
    move_aside(*thread);
    return true;
}
