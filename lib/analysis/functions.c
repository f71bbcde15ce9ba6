/* Matches function names, and sorts MPI's functions into groups. */
#include "analysis/functions.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "profile/utility.h"

enum {
    SHORT_ARGUMENTS = 12
};

static const char blanks[] = " \t\r\n";

/* Whether the pattern matches the text up to its end, its parameters or its template arguments.
 * fnmatch would read the brackets of operator[] as a set of characters. */
static bool matches_from(const char *pattern, const char *text)
{
    const char *after_star = NULL;
    const char *resume = NULL;
    for (;;) {
        if (*pattern == '*') {
            after_star = ++pattern;
            resume = text;
        } else if (!pattern[strspn(pattern, blanks)] && strchr("(<", *text)) {
            return true;
        } else if (*text && (*pattern == '?' ||
                             tolower((unsigned char)*pattern) == tolower((unsigned char)*text))) {
            pattern++;
            text++;
        } else if (after_star && *resume) {
            pattern = after_star;
            text = ++resume;
        } else {
            return false;
        }
    }
}

bool function_matches(const char *pattern, const char *function)
{
    pattern += strspn(pattern, blanks);
    if (matches_from(pattern, function))
        return true;
    int nesting = 0;
    for (const char *at = function; *at; at++) {
        nesting += (*at == '<' || *at == '(') - (*at == '>' || *at == ')');
        if (nesting == 0 && at[0] == ':' && at[1] == ':' && matches_from(pattern, at + 2))
            return true;
    }
    return false;
}

/* Whether the text is a function's own template arguments, short enough to keep: they are all that
 * tells its instances apart. */
static bool is_short_ending(const char *text)
{
    size_t inside = *text == '<' ? strcspn(text + 1, "<>(:") : 0;
    return inside > 0 && inside <= SHORT_ARGUMENTS && strcmp(text + 1 + inside, ">") == 0;
}

char *function_short_name(const char *function)
{
    /* Brackets are part of the name in "(anonymous namespace)", operators and marks like "(cut)".
     */
    static const char anonymous[] = "(anonymous namespace)::";
    char *name = allocate(strlen(function) + 1, 1);
    size_t length = 0;
    size_t scopes[2] = {0, 0}; /* where the last two parts begin */
    int nesting = 0;
    for (const char *at = function; *at; at++) {
        if (nesting == 0 && strncmp(at, anonymous, strlen(anonymous)) == 0) {
            at += strlen(anonymous) - 1;
        } else if (nesting == 0 &&
                   (length == scopes[1] ? strchr("(<{[", *at) || strncmp(at, "operator", 8) == 0
                                        : is_short_ending(at))) {
            memcpy(name + length, at, strlen(at) + 1);
            break;
        } else if (*at == '<' || *at == '(') {
            nesting++;
        } else if (nesting > 0) {
            nesting -= *at == '>' || *at == ')';
        } else if (at > function && at[-1] == ')' && *at == ' ') {
            break;
        } else {
            name[length++] = *at;
            if (length > 2 && *at == ':' && name[length - 2] == ':') {
                scopes[0] = scopes[1];
                scopes[1] = length;
            }
        }
    }
    return memmove(name, name + scopes[0], strlen(name + scopes[0]) + 1);
}

const char *mpi_function_group(const char *function)
{
    static const struct {
        const char *group;
        const char *pattern;
    } groups[] = {
        {"io", "MPI_File_*"},
        {"one-sided", "MPI_@(Win_*|?(R)@(put|get|accumulate|get_accumulate)?(_c)|Fetch_and_op|"
                      "Compare_and_swap)"},
        {"management", "MPI_Reduce_local*"},
        {"collective", "MPI_?(I)?(Neighbor_)@(barrier|bcast|?(all)gather|scatter|alltoall|"
                       "?(all)reduce|scan|exscan)*"},
        {"point-to-point", "MPI_@(?(I|P)?(b|r|s)send*|?(I|P)?(m)recv*|?(I)?(m)probe|Start?(all)|"
                           "@(Wait|Test)?(all|any|some)|Cancel|Pready*|Parrived|"
                           "Request_get_status*)"},
    };
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        if (fnmatch(groups[i].pattern, function, FNM_EXTMATCH | FNM_CASEFOLD) == 0)
            return groups[i].group;
    return "management";
}
