#include "support/spelling.h"

#include <string.h>

enum {
    LONGEST_WORD = 63
};

static size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

static int folded(char c) {
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Insertions, deletions, substitutions and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length) {
    size_t rows[3][LONGEST_WORD + 1];
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i + 2) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            size_t substitution = above[j - 1] + (folded(a[i - 1]) != folded(b[j - 1]));
            row[j] = least(substitution, least(above[j], row[j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = least(row[j], rows[(i + 1) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

ptxi_suggestion ptxi_suggestion_for(const char *word, size_t length) {
    return (ptxi_suggestion){word, length, NULL, least((length + 1) / 3, 3) + 1};
}

void ptxi_suggest(ptxi_suggestion *suggestion, const char *candidate) {
    if (suggestion->length > LONGEST_WORD)
        return;
    size_t length = strnlen(candidate, LONGEST_WORD + 1);
    size_t gap = length + suggestion->length - 2 * least(length, suggestion->length);
    if (length > LONGEST_WORD || gap >= suggestion->distance)
        return;
    /* Mangled names differ in a few bytes of many, and only those need comparing. */
    const char *word = suggestion->word;
    size_t shorter = least(length, suggestion->length);
    size_t head = 0;
    size_t tail = 0;
    while (head < shorter && word[head] == candidate[head])
        head++;
    while (head + tail < shorter &&
           word[suggestion->length - 1 - tail] == candidate[length - 1 - tail])
        tail++;
    size_t distance = edit_distance(word + head, suggestion->length - head - tail, candidate + head,
                                    length - head - tail);
    if (distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}
