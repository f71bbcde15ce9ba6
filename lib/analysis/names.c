/* Finds the name that a user meant. */
#include <ctype.h>
#include <string.h>

#include "analysis/text.h"
#include "profile/utility.h"

enum {
    LONGEST_NAME = 200
};

static size_t normalise(const char *name, char result[LONGEST_NAME + 1])
{
    size_t length = 0;
    for (; *name && length < LONGEST_NAME; name++)
        if (!strchr(" \t\r\n-_()", *name))
            result[length++] = (char)tolower((unsigned char)*name);
    result[length] = '\0';
    return length;
}

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t name_distance(const char *first, const char *second)
{
    char a[LONGEST_NAME + 1];
    char b[LONGEST_NAME + 1];
    size_t a_length = normalise(first, a);
    size_t b_length = normalise(second, b);
    /* Edit distance in which swapping two neighbours is one mistake; three rows take turns. */
    size_t rows[3][LONGEST_NAME + 1];
    for (size_t j = 0; j <= b_length; j++)
        rows[0][j] = j;
    for (size_t i = 1; i <= a_length; i++) {
        size_t *row = rows[i % 3];
        const size_t *above = rows[(i - 1) % 3];
        row[0] = i;
        for (size_t j = 1; j <= b_length; j++) {
            row[j] =
                smaller(smaller(above[j], row[j - 1]) + 1, above[j - 1] + (a[i - 1] != b[j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                row[j] = smaller(row[j], rows[(i - 2) % 3][j - 2] + 1);
        }
    }
    return rows[a_length % 3][b_length];
}

static bool has_word_near(const char *name, const char *typed)
{
    for (size_t length; strlen(typed) >= 5 && *name; name += length + (name[length] != '\0')) {
        char word[LONGEST_NAME + 1];
        length = strcspn(name, "_- :");
        snprintf(word, sizeof word, "%.*s", (int)length, name);
        if (name_distance(word, typed) <= 1)
            return true;
    }
    return false;
}

void suggestions_offer(struct suggestions *suggestions, const char *name)
{
    char typed[LONGEST_NAME + 1];
    char offered[LONGEST_NAME + 1];
    size_t length = normalise(suggestions->typed, typed);
    size_t offered_length = normalise(name, offered);
    size_t distance = name_distance(typed, offered);
    bool contains = length >= 3 && strstr(offered, typed);
    bool contained = offered_length >= 5 && strstr(typed, offered);
    size_t allowed = (length + 1) / 4 + (length == 2);
    if (distance > allowed && !contains && !contained && !has_word_near(name, typed))
        return;
    for (size_t i = 0; i < suggestions->count; i++)
        if (strcmp(suggestions->names[i], name) == 0)
            return;

    size_t limit = COUNT_OF(suggestions->names);
    size_t at = suggestions->count;
    for (; at > 0 && suggestions->distances[at - 1] > distance; at--)
        if (at < limit) {
            suggestions->names[at] = suggestions->names[at - 1];
            suggestions->distances[at] = suggestions->distances[at - 1];
        }
    if (at < limit) {
        suggestions->names[at] = name;
        suggestions->distances[at] = distance;
    }
    suggestions->count = smaller(suggestions->count + 1, limit);
}

char *suggestions_text(const struct suggestions *suggestions, const char *otherwise)
{
    if (suggestions->count == 0)
        return copy_text(otherwise);
    char *text = copy_text("; did you mean ");
    for (size_t i = 0; i < suggestions->count; i++) {
        size_t left = suggestions->count - 1 - i;
        const char *joint = left == 1 ? " or " : ", ";
        char *longer = format_text("%s%s%s", text, suggestions->names[i], left ? joint : "?");
        free(text);
        text = longer;
    }
    return text;
}
