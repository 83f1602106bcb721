/* What every part of libptx shares: status codes, the allocator and text output.
 *
 * Conventions of the whole API:
 * - A call that can fail returns a ptx_status and gives its result through its last parameter.
 *   Given NULL for what it needs, that is PTX_ERROR_ARGUMENT. The calls of a builder are the
 *   exception: it keeps the first error for ptx_builder_finish.
 * - A query returns its answer. Given NULL, an index out of range or an object of another kind, it
 *   returns NULL, 0 or false, or PTX_NO_INDEX where the answer is a number within a ptx_flow.
 * - What a query returns belongs to the object queried, and lives as long as that does.
 * - The caller frees only what a call says that it does. Each ptx_*_free accepts NULL.
 * - A struct that begins with `size` may grow. Start it as `= PTX_INIT(its_type)`, which gives
 *   every default. A NULL options pointer means the same. After copying one that the library
 *   made, set `size` to the size of the copy: a later library's may be longer.
 * - Enums only gain values, so give each switch a default. */
#ifndef PTX_BASE_H
#define PTX_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#if defined(_WIN32) && defined(PTXI_EXPORTS)
#define PTX_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define PTX_API __attribute__((visibility("default")))
#else
#define PTX_API
#endif

#ifdef __cplusplus
#define PTX_BEGIN_DECLS extern "C" {
#define PTX_END_DECLS }
extern "C++" template <typename Sized> inline Sized ptx_init_() {
    Sized value = Sized();
    value.size = sizeof value;
    return value;
}
#define PTX_INIT(type) ptx_init_<type>()
#else
#define PTX_BEGIN_DECLS
#define PTX_END_DECLS
/* The initializer of a struct that begins with `size`: that size, and every default. */
#define PTX_INIT(type)                                                                             \
    { .size = sizeof(type) }
#endif

PTX_BEGIN_DECLS

typedef enum ptx_status {
    PTX_OK = 0,
    PTX_ERROR_INVALID = 1,   /* The PTX has errors. The diagnostics say which. */
    PTX_ERROR_MEMORY = 2,    /* An allocation failed. Nothing has leaked. */
    PTX_ERROR_ARGUMENT = 3,  /* The call broke its contract, as with a NULL module. */
    PTX_ERROR_IO = 4,        /* A file or a writer failed. errno is as it left it. */
    PTX_ERROR_NOT_FOUND = 5, /* Nothing has the name that was given. */
    PTX_ERROR_NO_DRIVER = 6, /* No usable CUDA driver. */
    PTX_ERROR_NO_DEVICE = 7, /* A driver, but no GPU. */
    PTX_ERROR_DRIVER = 8,    /* A driver call or a kernel failed. The diagnostics say which. */
    PTX_ERROR_FINDINGS = 9   /* A kernel ran to its end, but its checks found errors. */
} ptx_status;

/* A short English phrase for a status. Static, and never NULL. */
PTX_API const char *ptx_status_message(ptx_status status);

/* The release of the library that is running, such as "1.0.0". Static. */
PTX_API const char *ptx_library_version(void);

/* Where memory comes from. Wherever one is asked for, NULL means malloc. The library copies the
 * struct; `context` must outlive everything allocated through it. */
typedef struct ptx_allocator {
    /* `size` bytes, aligned as malloc's are, or NULL. `size` is never 0. */
    void *(*allocate)(void *context, size_t size);
    /* Takes back a block, with the size that was asked for. `block` is never NULL. */
    void (*release)(void *context, void *block, size_t size);
    void *context;
} ptx_allocator;

/* Where text goes. `write` is called with successive pieces, which are not NUL-terminated. If it
 * returns false it is not called again, and the call that was writing gives PTX_ERROR_IO. */
typedef struct ptx_writer {
    bool (*write)(void *context, const char *bytes, size_t length);
    void *context;
} ptx_writer;

/* A writer to an open stream, which stays the caller's to flush and close. With NULL, as
 * from an fopen that failed, every write fails. */
PTX_API ptx_writer ptx_file_writer(FILE *file);

/* Frees a string that the library gave to the caller to own. */
PTX_API void ptx_string_free(char *string);

PTX_END_DECLS
#endif
