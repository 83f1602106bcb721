/* What the tests against the double share. */
#ifndef TESTS_JIT_FIXTURE_H
#define TESTS_JIT_FIXTURE_H

#include "fake_cuda.h"
#include "harness.h"

#define HOPPER ".version 8.0\n.target sm_90\n.address_size 64\n"

/* Made before each test, and freed after it. The device and the program start as NULL. */
extern ptx_diagnostics *found;
extern ptx_device *device;
extern ptx_program *program;

/* Resets the double for each test, and after it checks that nothing was misused or left behind. */
void use_fake_driver(TCase *tests);

ptx_status open_device(const ptx_allocator *allocator);

/* Opens the device if need be, and loads the text as `program`. */
ptx_status load_text(const char *text);

/* Frees the program and the device, and checks that the double is as it began. */
void close_device(void);

/* That `found` has just one diagnostic, with this code and with this in its message. */
void expect_only(const char *code, const char *words);

#endif
