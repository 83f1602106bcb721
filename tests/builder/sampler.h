#ifndef TESTS_BUILDER_SAMPLER_H
#define TESTS_BUILDER_SAMPLER_H

#include <ptx/ptx.h>

void build_sampler(ptx_builder *b);

#endif
