/* Finding the word that a misspelt one was meant to be. */
#ifndef PTXI_SPELLING_H
#define PTXI_SPELLING_H

#include <stddef.h>

typedef struct ptxi_suggestion {
    const char *word;
    size_t length;
    const char *best; /* The nearest candidate so far, or NULL if none is near enough. */
    size_t distance;
} ptxi_suggestion;

ptxi_suggestion ptxi_suggestion_for(const char *word, size_t length);

/* Offers a candidate, which must outlive the suggestion. The first of equals wins. */
void ptxi_suggest(ptxi_suggestion *suggestion, const char *candidate);

#endif
