#include "platform.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef _WIN32
#include <fcntl.h>
#include <windows.h>

void prepare_process(void) {
    _fmode = O_BINARY;
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        _setmode(descriptor, O_BINARY);
}

void *cxx_runtime_symbol(const char *name) {
    HMODULE library = LoadLibraryA("libstdc++-6.dll");
    FARPROC function = library ? GetProcAddress(library, name) : NULL;
    void *address = NULL;
    memcpy(&address, &function, sizeof address);
    return address;
}

void *map_file(int descriptor, size_t length) {
    (void)descriptor;
    (void)length;
    return NULL;
}

void unmap_file(void *bytes, size_t length) {
    (void)bytes;
    (void)length;
}

void *allocate_huge(size_t size) {
    return malloc(size);
}

char *resolve_path(const char *path) {
    char *whole = _fullpath(NULL, path, 0);
    for (char *at = whole; at && (at = strchr(at, '\\'));)
        *at = '/';
    return whole;
}

bool commit_file(int descriptor, const struct stat *like) {
    (void)like;
    return _commit(descriptor) == 0;
}

bool rename_over(const char *from, const char *to) {
    errno = EACCES;
    return MoveFileExA(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH);
}

bool have_same_time(const struct stat *a, const struct stat *b) {
    return a->st_mtime == b->st_mtime;
}

void hold_signals(bool holds) {
    SetConsoleCtrlHandler(NULL, holds);
}

#else
#include <dlfcn.h>
#include <sys/mman.h>

#ifdef __APPLE__
#define CXX_RUNTIME "libc++abi.dylib"
#define st_mtim st_mtimespec
#else
#define CXX_RUNTIME "libstdc++.so.6"
#endif

static void stop_on_lost_page(int number) {
    (void)number;
    static const char message[] = "ptxtool: a file shrank or failed while it was being read\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(2);
}

void prepare_process(void) {
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGBUS, stop_on_lost_page); /* Of a mapped file. */
}

void *cxx_runtime_symbol(const char *name) {
    void *library = dlopen(CXX_RUNTIME, RTLD_LAZY | RTLD_LOCAL);
    return library ? dlsym(library, name) : NULL;
}

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

void *map_file(int descriptor, size_t length) {
    void *bytes = mmap(NULL, length, PROT_READ, MAP_PRIVATE | MAP_POPULATE, descriptor, 0);
    return bytes == MAP_FAILED ? NULL : bytes;
}

void unmap_file(void *bytes, size_t length) {
    munmap(bytes, length);
}

void *allocate_huge(size_t size) {
    void *block = NULL;
    if (posix_memalign(&block, HUGE_PAGE, size) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(block, size, MADV_HUGEPAGE);
#endif
    return block;
}

char *resolve_path(const char *path) {
    return realpath(path, NULL);
}

bool commit_file(int descriptor, const struct stat *like) {
    /* Only root may give a file away, but anyone may pick a group of their own. */
    if (fchown(descriptor, like->st_uid, like->st_gid) != 0)
        (void)!fchown(descriptor, (uid_t)-1, like->st_gid);
    return fchmod(descriptor, like->st_mode & ALLPERMS) == 0 && fsync(descriptor) == 0;
}

bool rename_over(const char *from, const char *to) {
    return rename(from, to) == 0;
}

bool have_same_time(const struct stat *a, const struct stat *b) {
    return a->st_mtim.tv_sec == b->st_mtim.tv_sec && a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

void hold_signals(bool holds) {
    static sigset_t before;
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, holds ? &all : &before, holds ? &before : NULL);
}
#endif
