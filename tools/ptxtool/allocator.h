/* The allocator of modules. */
#ifndef PTXTOOL_ALLOCATOR_H
#define PTXTOOL_ALLOCATOR_H

#include <ptx/base.h>

/* Asks for huge pages for large blocks, which saves 511 page faults in every 512. */
extern const ptx_allocator huge_page_allocator;

#endif
