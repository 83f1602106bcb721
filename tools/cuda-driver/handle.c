#include "driver.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static handle *handles;

void *new_handle(handle_kind kind, size_t size, CUcontext owner, uint64_t address) {
    handle *made = calloc(1, size);
    if (!made)
        return NULL;
    *made = (handle){.key = {kind, address ? address : (uintptr_t)made}, .owner = owner};
    pthread_mutex_lock(&lock);
    HASH_ADD(hh, handles, key, sizeof made->key, made);
    bool is_added = made->hh.tbl;
    pthread_mutex_unlock(&lock);
    if (!is_added)
        free(made);
    return is_added ? made : NULL;
}

void *find_handle(handle_kind kind, uint64_t address) {
    uint64_t key[2] = {kind, address};
    handle *found = NULL;
    pthread_mutex_lock(&lock);
    // NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): it hashes words as bytes.
    HASH_FIND(hh, handles, key, sizeof key, found);
    pthread_mutex_unlock(&lock);
    return found;
}

static void destroy(handle *object) {
    if (object->clear)
        object->clear(object);
    free(object);
}

void free_handle(void *object) {
    handle *own = object;
    if (!own)
        return;
    pthread_mutex_lock(&lock);
    HASH_DELETE(hh, handles, own);
    pthread_mutex_unlock(&lock);
    destroy(own);
}

void free_handles_of(CUcontext owner) {
    handle *taken = NULL;
    pthread_mutex_lock(&lock);
    for (handle *each = handles, *next = NULL; each; each = next) {
        next = each->hh.next;
        if (each->owner != owner)
            continue;
        HASH_DELETE(hh, handles, each);
        each->hh.next = taken;
        taken = each;
    }
    pthread_mutex_unlock(&lock);
    for (handle *next = NULL; taken; taken = next) {
        next = taken->hh.next;
        destroy(taken);
    }
}
