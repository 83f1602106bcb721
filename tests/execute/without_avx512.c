/* Linked with --wrap, this ends the library's list of vector sets after the baseline and AVX2. */
#include <stddef.h>

struct ptxi_vector_set;

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names.
const struct ptxi_vector_set *__real_ptxi_vector_set_at(size_t index);
const struct ptxi_vector_set *__wrap_ptxi_vector_set_at(size_t index);

const struct ptxi_vector_set *__wrap_ptxi_vector_set_at(size_t index) {
    return index < 2 ? __real_ptxi_vector_set_at(index) : NULL;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
