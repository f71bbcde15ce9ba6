/* Messages, checked allocation and growable arrays. */
#include "profile/utility.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void *must_have(void *memory)
{
    if (!memory) {
        fputs("rankprof: out of memory\n", stderr);
        exit(1);
    }
    return memory;
}

static char *format_arguments(const char *format, va_list arguments)
{
    char *text;
    return must_have(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

void report_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_arguments(format, arguments);
    va_end(arguments);
    for (unsigned char *at = (unsigned char *)message; *at; at++) {
        if (at[0] == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0) /* U+0080 to U+009F */
            at[0] = at[1] = '?';
        else if (*at < ' ' || *at == 0x7f)
            *at = '?';
    }
    fprintf(stderr, "rankprof: %s\n", message);
    free(message);
}

void *allocate(size_t count, size_t size)
{
    return must_have(calloc(count ? count : 1, size ? size : 1));
}

void *reallocate(void *memory, size_t count, size_t size)
{
    return must_have(reallocarray(memory, count ? count : 1, size ? size : 1));
}

char *copy_text(const char *text)
{
    return text ? must_have(strdup(text)) : NULL;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_arguments(format, arguments);
    va_end(arguments);
    return text;
}

void array_grow(void *items_pointer, size_t count, size_t *capacity, size_t size, size_t extra)
{
    char *items;
    memcpy(&items, items_pointer, sizeof items);
    *capacity = count + (extra > count ? extra : count + 1);
    items = reallocate(items, *capacity, size);
    memcpy(items_pointer, &items, sizeof items);
}
