/* Builds, matches and reads small texts. */
#include "record/session/words.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LETTERS_AND_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

void words_append(char *text, size_t size, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, size - length, format, arguments);
    va_end(arguments);
}

void words_append_quoted(char *text, size_t size, const char *word)
{
    if (*word && !word[strspn(word, LETTERS_AND_DIGITS "_-+=.,:/@%")]) {
        words_append(text, size, "%s", word);
        return;
    }
    words_append(text, size, "'");
    for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
        words_append(text, size, "%.*s'\\''", (int)(quote - word), word);
    words_append(text, size, "%s'", word);
}

void words_append_plain(char *text, size_t size, const char *word, const char *kept)
{
    size_t length = strlen(text);
    for (; *word && length + 1 < size; word++)
        text[length++] = strchr(LETTERS_AND_DIGITS, *word) || strchr(kept, *word) ? *word : '_';
    text[length] = '\0';
}

bool words_match(const char *word, const char *const *patterns)
{
    while (*patterns && fnmatch(*patterns, word, 0) != 0)
        patterns++;
    return *patterns != NULL;
}

size_t words_read_file(const char *path, char *text, size_t size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = descriptor < 0 ? 0 : read(descriptor, text, size - 1);
    if (descriptor >= 0)
        close(descriptor);
    if (length < 0)
        length = 0;
    text[length] = '\0';
    return (size_t)length;
}
