/* Quantities, places and names as text for people. */
#include "analysis/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>
#include <wchar.h>

#include "format/rank_list.h"
#include "profile/utility.h"

static struct short_text with_separators(double value)
{
    struct short_text result;
    char digits[32];
    int length = snprintf(digits, sizeof digits, "%.0f", fabs(value));
    char *at = result.text;
    if (value <= -0.5)
        *at++ = '-';
    for (int i = 0; i < length; i++) {
        if (i > 0 && (length - i) % 3 == 0)
            *at++ = ',';
        *at++ = digits[i];
    }
    *at = '\0';
    return result;
}

/* Three significant digits, or all the whole ones. */
static struct short_text with_suffix(double value, const char *suffix, bool whole)
{
    struct short_text result;
    double size = fabs(value);
    if (size >= 1e18 || (size < 0.001 && size > 0 && !whole))
        snprintf(result.text, sizeof result.text, "%.3g%s", value, suffix);
    else if (whole || size >= 99.95 || size == 0)
        snprintf(result.text, sizeof result.text, "%.32s%s", with_separators(value).text, suffix);
    else
        snprintf(result.text, sizeof result.text, "%.*f%s", 2 - (int)floor(log10(size / 0.9995)),
                 value, suffix);
    return result;
}

static struct short_text duration(double seconds)
{
    static const char *const suffixes[] = {" s", " ms", " us", " ns"};
    size_t step = 0;
    for (; seconds != 0 && fabs(seconds) < 0.9995 && step + 1 < COUNT_OF(suffixes); step++)
        seconds *= 1000;
    return with_suffix(seconds, suffixes[step], step == 3);
}

static struct short_text amount(double bytes, const char *per)
{
    static const char *const prefixes[] = {"", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"};
    size_t step = 0;
    for (; fabs(bytes) >= 1024 && step + 1 < COUNT_OF(prefixes); step++)
        bytes /= 1024;
    char suffix[16];
    snprintf(suffix, sizeof suffix, " %sB%s", prefixes[step], per);
    return with_suffix(bytes, suffix, step == 0 || bytes == floor(bytes));
}

static struct short_text large_count(double count)
{
    static const char *const suffixes[] = {" G", " T", " P"};
    size_t step = 0;
    for (count /= 1e9; fabs(count) >= 999.5 && step + 1 < COUNT_OF(suffixes); step++)
        count /= 1000;
    return with_suffix(count, suffixes[step], false);
}

struct short_text text_quantity(double value, enum unit unit)
{
    struct short_text result = {"-"};
    if (!isfinite(value))
        return result;
    switch (unit) {
    case UNIT_FLAG:
        return value != 0 ? (struct short_text){"yes"} : (struct short_text){"no"};
    case UNIT_INDEX:
        snprintf(result.text, sizeof result.text, "%.17g", value);
        return result;
    case UNIT_BYTES:
        return amount(value, "");
    case UNIT_RATE:
        return amount(value, "/s");
    case UNIT_SECONDS:
        return duration(value);
    case UNIT_FRACTION:
        snprintf(result.text, sizeof result.text, "%.*f %%", value != 0 && fabs(value) < 0.0995,
                 value * 100);
        return result;
    default:
        if (fabs(value) >= 1e10 && fabs(value) < 1e18)
            return large_count(value);
        return with_suffix(value, "", value == floor(value));
    }
}

struct short_text text_ranks(const uint32_t *ranks, size_t count)
{
    struct short_text result;
    if (rank_list_fold(result.text, 41, ranks, count) < count) {
        rank_list_fold(result.text, 25, ranks, count);
        sprintf(strchr(result.text, '\0'), ",... (%.20s in all)",
                with_separators((double)count).text);
    }
    return result;
}

struct short_text text_place(const char *file, int64_t line)
{
    struct short_text result = {""};
    if (!file)
        return result;
    int length = snprintf(result.text, 72, "%s", basename(file));
    if (line > 0)
        sprintf(result.text + (length < 71 ? length : 71), ":%" PRId64, line);
    return result;
}

size_t text_character(const char *text, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)text;
    *code = bytes[0];
    if (bytes[0] < 0x80)
        return 1;
    size_t length = (size_t)__builtin_clz(~((uint32_t)bytes[0] << 24));
    if (length < 2 || length > 4)
        return 0;
    uint32_t value = bytes[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        value = value << 6 | (bytes[i] & 0x3f);
    }
    if (value < smallest[length] || value > 0x10ffff || (value >= 0xd800 && value <= 0xdfff))
        return 0;
    *code = value;
    return length;
}

bool text_is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7f && code < 0xa0) || reorders;
}

/* Writes the characters before `end` that fit into `width` columns. */
static size_t put_span(FILE *out, const char *text, const char *end, size_t width)
{
    size_t used = 0;
    while (text < end) {
        uint32_t code;
        size_t length = text_character(text, &code);
        char escape[12] = "";
        if (code == '\n' || code == '\t')
            sprintf(escape, "\\%c", code == '\n' ? 'n' : 't');
        else if (length == 0 || text_is_control(code))
            sprintf(escape, length > 1 ? "\\u%04x" : "\\x%02x", code);
        int wide = code < 0x80 ? 1 : wcwidth((wchar_t)code);
        size_t columns = escape[0] ? strlen(escape) : (size_t)(wide < 0 ? 1 : wide);
        if (columns > width - used)
            break;
        if (out && escape[0])
            fputs(escape, out);
        else if (out)
            fwrite(text, 1, length, out);
        used += columns;
        text += length ? length : 1;
    }
    return used;
}

size_t text_put(FILE *out, const char *text)
{
    return put_span(out, text, strchr(text, '\0'), SIZE_MAX);
}

size_t text_put_within(FILE *out, const char *text, size_t width)
{
    if (text_put(NULL, text) <= width)
        return text_put(out, text);
    /* A call path is cut between two functions. */
    const char *end = strchr(text, '\0');
    for (const char *at = text; (at = strstr(at, " < ")); at += 3)
        if (put_span(NULL, text, at + 3, SIZE_MAX) + 3 <= width)
            end = at + 3;
    size_t used = put_span(out, text, end, width > 3 ? width - 3 : 0);
    return used + text_put(out, "...");
}

/* A number stays on one line with its unit, as in "61 %" or "3 ms". */
static const char *word_end(const char *word)
{
    static const char *const units[] = {"%", "s", "ms", "us", "ns", "B", "KiB", "MiB", "GiB"};
    const char *end = strchrnul(word, ' ');
    if (!*end || end[-1] < '0' || end[-1] > '9')
        return end;
    size_t length = strcspn(end + 1, " ,.;:)");
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (length == strlen(units[i]) && strncmp(end + 1, units[i], length) == 0)
            return strchrnul(end + 1, ' ');
    return end;
}

void text_wrap(FILE *out, const char *text, size_t indent, size_t width)
{
    size_t column = indent;
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        const char *end = word_end(text);
        if (column > indent && column + 1 + put_span(NULL, text, end, SIZE_MAX) > width) {
            fprintf(out, "\n%*s", (int)indent, "");
            column = indent;
        } else if (column > indent) {
            column += text_put(out, " ");
        }
        column += put_span(out, text, end, SIZE_MAX);
        text = end;
    }
    fputc('\n', out);
}
