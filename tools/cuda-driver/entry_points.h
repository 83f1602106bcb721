/* The table that entry_points.py generates. */
#ifndef CUDA_DRIVER_ENTRY_POINTS_H
#define CUDA_DRIVER_ENTRY_POINTS_H

typedef struct entry_point {
    const char *name; /* With no suffix. NULL ends the table. */
    int since;        /* Those of one name come oldest first. */
    unsigned (*function)(void);
} entry_point;

extern const entry_point entry_points[];

/* Says so on standard error, and gives CUDA_ERROR_NOT_SUPPORTED. */
unsigned lacks(const char *what);

#define NOT_SUPPORTED(symbol)                                                                      \
    __attribute__((weak, visibility("default"))) unsigned symbol(void) {                           \
        return lacks(#symbol);                                                                     \
    }

#endif
