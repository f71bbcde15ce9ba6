/* Reads and writes lists of ranks. */
#include "format/rank_list.h"

#include <stdio.h>
#include <string.h>

static const char blanks[] = " \t\r\n";
static const char separators[] = ", \t\r\n";

static bool read_number(const char **cursor, uint32_t *number)
{
    size_t digits = strspn(*cursor, "0123456789");
    uint64_t value = 0;
    for (size_t i = 0; i < digits && value <= INT32_MAX; i++)
        value = value * 10 + (uint64_t)((*cursor)[i] - '0');
    if (digits == 0 || value > INT32_MAX)
        return false;
    *cursor += digits;
    *number = (uint32_t)value;
    return true;
}

/* Moves past a sign and the blanks around it, if the sign comes next. */
static bool read_sign(const char **cursor, char sign)
{
    const char *at = *cursor + strspn(*cursor, blanks);
    if (*at != sign)
        return false;
    *cursor = at + 1 + strspn(at + 1, blanks);
    return true;
}

bool rank_list_next(const char **cursor, struct rank_range *range)
{
    *cursor += strspn(*cursor, separators);
    const char *at = *cursor;
    if (!read_number(&at, &range->first))
        return false;
    range->last = range->first;
    range->step = 1;
    if (read_sign(&at, '-')) {
        range->last = UINT32_MAX;
        read_number(&at, &range->last);
        if (read_sign(&at, ':') && !read_number(&at, &range->step))
            return false;
    }
    if (range->last < range->first || range->step == 0 || !strchr(separators, *at))
        return false;
    *cursor = at;
    return true;
}

bool rank_list_is_valid(const char *list)
{
    struct rank_range range;
    size_t items = 0;
    while (rank_list_next(&list, &range))
        items++;
    return items > 0 && *list == '\0';
}

bool rank_list_contains(const char *list, uint32_t rank)
{
    struct rank_range range;
    while (rank_list_next(&list, &range))
        if (rank >= range.first && rank <= range.last && (rank - range.first) % range.step == 0)
            return true;
    return false;
}

/* How many ranks from the first on are best written as one item. */
static size_t item_length(const uint32_t *ranks, size_t count)
{
    if (count < 2)
        return count;
    uint32_t step = ranks[1] - ranks[0];
    size_t length = 2;
    while (length < count && ranks[length] - ranks[length - 1] == step)
        length++;
    /* A step is harder to read than a few single ranks. */
    return step == 1 || length >= 6 ? length : 1;
}

size_t rank_list_fold(char *text, size_t size, const uint32_t *ranks, size_t count)
{
    size_t done = 0;
    size_t used = 0;
    text[0] = '\0';
    while (done < count) {
        const uint32_t *item = ranks + done;
        size_t length = item_length(item, count - done);
        char piece[40];
        int written = sprintf(piece, "%s%u", done ? "," : "", item[0]);
        if (length > 1)
            written += sprintf(piece + written, "-%u", item[length - 1]);
        if (length > 1 && item[1] - item[0] != 1)
            written += sprintf(piece + written, ":%u", item[1] - item[0]);
        if (used + (size_t)written >= size)
            break;
        memcpy(text + used, piece, (size_t)written + 1);
        used += (size_t)written;
        done += length;
    }
    return done;
}
