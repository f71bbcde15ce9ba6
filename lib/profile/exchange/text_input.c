/* Lines, words and numbers of a text file, whichever system saved it. */
#include "profile/exchange/text_input.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum {
    FILE_GIB_LIMIT = 2,
    EXACT_DIGITS = 18, /* that always fit into 63 bits */
};

/* Returns NULL, or what went wrong. */
static const char *read_whole(struct text_input *input, int descriptor)
{
    struct stat status;
    if (fstat(descriptor, &status) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    if (status.st_size > (off_t)FILE_GIB_LIMIT << 30)
        return "it is larger than the limit of 2 GiB";
    size_t size = (size_t)status.st_size;
    if (size >= input->capacity) {
        input->capacity = size + 1;
        input->bytes = reallocate(input->bytes, input->capacity, 1);
    }
    input->next = input->end = input->bytes;
    while (input->end < input->bytes + size) {
        ssize_t got = read(descriptor, input->end, (size_t)(input->bytes + size - input->end));
        if (got < 0)
            return strerror(errno);
        if (got == 0)
            break;
        input->end += got;
    }
    *input->end = '\0';
    if (input->bytes + strlen(input->bytes) != input->end)
        return "it holds zero bytes, so it is damaged or not ASCII or UTF-8 text";
    return NULL;
}

bool text_input_open(struct text_input *input, const char *path)
{
    /* Without O_NONBLOCK, a named pipe would hang here. */
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        return report_error("cannot read %s: %s", path, strerror(errno));
    const char *problem = read_whole(input, descriptor);
    close(descriptor);
    if (problem)
        return report_error("cannot read %s: %s", path, problem);
    input->path = path;
    input->line_number = 0;
    input->separator = strchr(input->next, '\n') ? '\n' : '\r';
    if (after_prefix(input->next, BYTE_ORDER_MARK))
        input->next += strlen(BYTE_ORDER_MARK);
    return true;
}

void text_input_free(struct text_input *input)
{
    free(input->bytes);
    *input = (struct text_input){0};
}

char *text_input_line(struct text_input *input)
{
    while (input->next < input->end) {
        char *line = input->next;
        char *end = strchrnul(line, input->separator);
        input->next = end < input->end ? end + 1 : end;
        input->line_number++;
        while (end > line && is_blank(end[-1]))
            end--;
        if (end > line) {
            *end = '\0';
            line = skip_blanks(line);
            input->line_length = (size_t)(end - line);
            return line;
        }
    }
    return NULL;
}

void text_input_note(const struct text_input *input, const char *format, ...)
{
    char message[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    report_note("%s:%zu: %s", input->path, input->line_number ? input->line_number : 1, message);
}

char *trim(char *text)
{
    text = skip_blanks(text);
    char *end = text + strlen(text);
    while (end > text && is_blank(end[-1]))
        end--;
    *end = '\0';
    return text;
}

char *after_prefix(char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static bool ends_word(char character)
{
    return !character || is_blank(character);
}

char *take_word(char **cursor)
{
    char *word = skip_blanks(*cursor);
    if (!*word)
        return NULL;
    char *end = word;
    while (!ends_word(*end))
        end++;
    *cursor = *end ? end + 1 : end;
    *end = '\0';
    return word;
}

static char *append_digits(char *at, uint64_t *value)
{
    uint64_t digits = *value;
    for (; *at >= '0' && *at <= '9'; at++)
        digits = digits * 10 + (uint64_t)(*at - '0');
    *value = digits;
    return at;
}

/* Plain decimals are nearly all of the input, and strtod would take most of an import's time. */
bool take_number(char **cursor, double *value)
{
    static const double powers_of_ten[EXACT_DIGITS] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,
                                                       1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                                       1e12, 1e13, 1e14, 1e15, 1e16, 1e17};
    char *start = skip_blanks(*cursor);
    uint64_t digits = 0;
    char *point = append_digits(start, &digits);
    char *end = *point == '.' ? append_digits(point + 1, &digits) : point;
    if (point > start && end - start <= EXACT_DIGITS && ends_word(*end)) {
        *value = (double)(int64_t)digits;
        if (end > point)
            *value /= powers_of_ten[end - point - 1];
    } else {
        *value = strtod(start, &end);
        if (end == start || !ends_word(*end))
            return false;
    }
    *cursor = end;
    return true;
}

bool take_amount(char **cursor, double *value)
{
    char *end = *cursor;
    if (!take_number(&end, value) || !isfinite(*value))
        return false;
    *cursor = end;
    return true;
}

bool take_count(char **cursor, uint64_t *value)
{
    char *start = skip_blanks(*cursor);
    *value = 0;
    char *end = append_digits(start, value);
    if (end == start || end - start > EXACT_DIGITS || !ends_word(*end))
        return false;
    *cursor = end;
    return true;
}
