#include "support/phrase.h"

#include <string.h>

void ptxi_say_list(ptxi_phrase *phrase, const char *format, va_list arguments) {
    size_t length = strlen(phrase->text);
    (void)vsnprintf(phrase->text + length, sizeof phrase->text - length, format, arguments);
}

void ptxi_say(ptxi_phrase *phrase, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ptxi_say_list(phrase, format, arguments);
    va_end(arguments);
}

ptxi_phrase ptxi_phrase_of(const char *format, ...) {
    ptxi_phrase phrase;
    phrase.text[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    ptxi_say_list(&phrase, format, arguments);
    va_end(arguments);
    return phrase;
}

const char *ptxi_separator(size_t index, size_t count) {
    if (index == 0)
        return "";
    return index + 1 == count ? " or " : ", ";
}
