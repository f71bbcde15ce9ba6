/* Takes TAU's names apart: call paths, markers of samples, source positions and signatures. */
#include "profile/exchange/tau_names.h"

#include <string.h>

#include "profile/exchange/import.h"
#include "profile/exchange/text_input.h"

#define IDENTIFIER "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_"
#define THROTTLED "[THROTTLED]"

/* Rows of these groups split or sum up the time of other rows. */
static const char *const repeating_groups[] = {"TAU_PARAM", "TAU_CALLSITE", "TAU_DERIVED",
                                               "TAU_CALLPATH_DERIVED"};

static const char *keep(struct tau_names *names, const char *text)
{
    return text_pool_get(&names->texts, text_pool_add(&names->texts, text));
}

static char *collapse_blanks(const char *text)
{
    char *copy = copy_text(text), *end = copy;
    for (; *text; text++)
        if (!is_blank(*text))
            *end++ = *text;
        else if (end > copy && end[-1] != ' ')
            *end++ = ' ';
    *end = '\0';
    return trim(copy);
}

static bool cut_suffix(char *text, const char *suffix)
{
    size_t length = strlen(text), cut = strlen(suffix);
    if (length <= cut || strcmp(text + length - cut, suffix) != 0)
        return false;
    text[length - cut] = '\0';
    trim(text);
    return true;
}

/* Cuts off " [{file} {line,column}-{line,column}]" or " [{file} {line}]", and returns the file. */
static char *cut_position(char *element, uint64_t *line)
{
    char *file = strstr(element, "[{");
    char *numbers = file ? strstr(file, "} {") : NULL;
    if (!numbers || file == element || element[strlen(element) - 1] != ']')
        return NULL;
    uint64_t number = strtoull(numbers + strlen("} {"), NULL, 10);
    *line = number <= UINT32_MAX ? number : 0;
    *file = *numbers = '\0';
    trim(element);
    file += strlen("[{");
    return *file && strcmp(file, "(null)") != 0 && strcmp(file, "(unknown)") != 0 ? file : NULL;
}

/* A C function cannot be overloaded, so its signature says nothing that its name does not. */
static char *bare_name(char *signature)
{
    bool is_c = cut_suffix(signature, " C");
    char *parameters = strchr(signature, '(');
    if (!parameters)
        return signature;
    char *name = parameters;
    while (name > signature && strchr(IDENTIFIER, name[-1]))
        name--;
    bool is_mpi = name == signature && after_prefix(name, "MPI_") && strcmp(parameters, "()") == 0;
    if (name == parameters || !(is_c || is_mpi))
        return signature;
    *parameters = '\0';
    return name;
}

static enum tau_symbol_kind tau_symbol_kind(const char *function)
{
    static const struct {
        const char *function;
        enum tau_symbol_kind kind;
    } special[] = {
        {"MPI_Init", SYMBOL_MPI_INIT},
        {"MPI_Init_thread", SYMBOL_MPI_INIT},
        {"MPI_Session_init", SYMBOL_MPI_INIT},
        {"MPI_Finalize", SYMBOL_MPI_FINALIZE},
        {"MPI_Session_finalize", SYMBOL_MPI_FINALIZE},
        {"MPI Collective Sync", SYMBOL_MPI}, /* the barrier that TAU puts before a collective */
    };
    for (size_t i = 0; i < COUNT_OF(special); i++)
        if (strcmp(function, special[i].function) == 0)
            return special[i].kind;
    bool is_mpi =
        strncmp(function, "MPI_", strlen("MPI_")) == 0 && !function[strspn(function, IDENTIFIER)];
    return is_mpi ? SYMBOL_MPI : SYMBOL_CODE;
}

static size_t add_symbol(struct tau_names *names, char *element, bool sampled)
{
    struct tau_symbol symbol = {0};
    cut_suffix(element, THROTTLED);
    symbol.file = keep(names, cut_position(element, &symbol.line));
    symbol.function = keep(names, bare_name(element));
    symbol.kind = sampled ? SYMBOL_CODE : tau_symbol_kind(symbol.function);
    size_t number = 1 + key_map_add(&names->symbol_numbers,
                                    KEY((uintptr_t)symbol.function, (uintptr_t)symbol.file,
                                        symbol.line, symbol.kind));
    if (number == names->symbols.count)
        *ARRAY_APPEND(&names->symbols) = symbol;
    return number;
}

static size_t add_path(struct tau_names *names, size_t parent, size_t symbol)
{
    size_t number = 1 + key_map_add(&names->path_numbers, KEY(parent, symbol));
    if (number == names->paths.count) {
        struct tau_path caller = names->paths.items[parent];
        *ARRAY_APPEND(&names->paths) = (struct tau_path){
            .parent = parent,
            .symbol = symbol,
            .outermost = parent ? caller.outermost : symbol,
            .within_mpi =
                caller.within_mpi || names->symbols.items[caller.symbol].kind != SYMBOL_CODE,
        };
    }
    return number;
}

/* A sample is "timer => [CONTEXT] timer => [UNWIND] caller => [SAMPLE] function". Every part of
 * that path has a row too, and ParaProf adds [SUMMARY] elements. */
static bool add_element(struct tau_names *names, struct tau_name *name, char *element)
{
    char *sample = after_prefix(element, "[SAMPLE] ");
    char *caller = after_prefix(element, "[UNWIND] ");
    if (after_prefix(element, "[CONTEXT]") || after_prefix(element, "[INTERMEDIATE]")) {
        name->timer = name->path;
        name->kind = ROW_REPETITION;
    } else if (after_prefix(element, "[SUMMARY]") || after_prefix(element, "[CALLSITE]")) {
        name->kind = ROW_REPETITION;
    } else if (sample || caller) {
        element = sample ? sample : caller;
        char *after_callee = strstr(element, "[@] ");
        if (after_callee)
            element = after_callee + strlen("[@] ");
        name->path = add_path(names, name->path, add_symbol(names, element, true));
        name->kind = sample && name->timer ? ROW_SAMPLE : ROW_REPETITION;
    } else {
        name->path = add_path(names, name->path, add_symbol(names, element, false));
    }
    return *element;
}

static bool parse_name(struct tau_names *names, struct tau_name *name, char *text)
{
    name->throttled = strstr(text, THROTTLED);
    for (size_t depth = 0; depth < IMPORT_DEPTH_LIMIT; depth++) {
        /* The blanks keep "operator<=>" whole. */
        char *arrow = strstr(text, " => ");
        if (arrow)
            *arrow = '\0';
        if (!add_element(names, name, text))
            return false;
        if (!arrow)
            return true;
        text = arrow + strlen(" => ");
    }
    return false;
}

static void parse_groups(struct tau_names *names, struct tau_name *name, const char *groups)
{
    char *copy = copy_text(groups), *rest = copy;
    char *joined = allocate(strlen(groups) + 1, 1), *end = joined;
    while (rest) {
        char *group = trim(strsep(&rest, "|"));
        end = stpcpy(end > joined ? stpcpy(end, "|") : end, group);
        for (size_t i = 0; i < COUNT_OF(repeating_groups); i++)
            if (strcmp(group, repeating_groups[i]) == 0)
                name->kind = ROW_REPETITION;
        name->uncounted |= strcmp(group, TAU_UNCOUNTED_GROUP) == 0;
        name->throttled |= strcmp(group, "TAU_DISABLE") == 0;
    }
    name->groups = *joined ? keep(names, joined) : NULL;
    free(joined);
    free(copy);
}

size_t tau_names_add(struct tau_names *names, const char *name, const char *groups)
{
    size_t known = text_pool_find(&names->spellings, name);
    if (known)
        return known;
    if (!names->names.count) {
        names->symbol_numbers.width = 4;
        names->path_numbers.width = 2;
        ARRAY_APPEND(&names->symbols);
        ARRAY_APPEND(&names->paths);
        ARRAY_APPEND(&names->names);
    }
    struct tau_name parsed = {.kind = ROW_TIMER};
    char *text = collapse_blanks(name);
    bool valid = parse_name(names, &parsed, text);
    free(text);
    if (!valid)
        return 0;
    parse_groups(names, &parsed, groups);
    *ARRAY_APPEND(&names->names) = parsed;
    return text_pool_add(&names->spellings, name);
}

void tau_names_free(struct tau_names *names)
{
    free(names->symbols.items);
    free(names->paths.items);
    free(names->names.items);
    text_pool_free(&names->spellings);
    text_pool_free(&names->texts);
    key_map_free(&names->symbol_numbers);
    key_map_free(&names->path_numbers);
}
