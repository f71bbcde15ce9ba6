/* Reads and replaces the commands of a spawn. In Fortran, argument j of command i is the
 * blank-padded string at j * count + i, and a blank one ends the list. */
#include "wrappers/spawn_arguments.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "wrappers/fortran.h"

void *spawn_allocate(struct call *call, size_t size)
{
    void **block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    *block = call->caller->spawn_memory;
    call->caller->spawn_memory = block;
    return block + 1;
}

void spawn_release(struct call *call)
{
    while (call->caller->spawn_memory) {
        void **block = call->caller->spawn_memory;
        call->caller->spawn_memory = *block;
        free(block);
    }
}

size_t word_count(const char *const *words)
{
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

static const char **read_c(const struct spawn_arguments *spawn, int index)
{
    const char *command = *spawn->commands.value;
    const char *const *arguments = *spawn->arguments.value;
    if (spawn->is_multiple) {
        command = command ? ((char **)*spawn->commands.value)[index] : NULL;
        arguments = arguments ? ((const char ***)*spawn->arguments.value)[index] : NULL;
    }
    size_t count = word_count(arguments);
    const char **words = command ? spawn_allocate(spawn->call, (count + 2) * sizeof *words) : NULL;
    if (!words)
        return NULL;
    words[0] = command;
    if (arguments)
        memcpy(words + 1, arguments, count * sizeof *words);
    return words;
}

static struct text element(struct replaceable strings, size_t index)
{
    return fortran_text((char *)*strings.value + index * *strings.length, *strings.length);
}

static const char **read_fortran(const struct spawn_arguments *spawn, int index)
{
    const void *arguments = *spawn->arguments.value;
    size_t count = 0;
    if (!fortran_is(FORTRAN_ARGV_NULL, arguments) && !fortran_is(FORTRAN_ARGVS_NULL, arguments)) {
        while (element(spawn->arguments, count * spawn->count + index).length)
            count++;
    }
    const char **words = spawn_allocate(spawn->call, (count + 2) * sizeof *words);
    for (size_t i = 0; words && i <= count; i++) {
        struct text text = i ? element(spawn->arguments, (i - 1) * spawn->count + index)
                             : element(spawn->commands, index);
        char *word = spawn_allocate(spawn->call, text.length + 1);
        if (!word)
            return NULL;
        words[i] = memcpy(word, text.characters, text.length);
    }
    return words;
}

const char **spawn_read(const struct spawn_arguments *spawn, int index)
{
    return spawn->call->fortran ? read_fortran(spawn, index) : read_c(spawn, index);
}

static void replace_c(const struct spawn_arguments *spawn, const char **const *lists)
{
    const char **commands = spawn_allocate(spawn->call, spawn->count * sizeof *commands);
    const char ***arguments = spawn_allocate(spawn->call, spawn->count * sizeof *arguments);
    if (!commands || !arguments)
        return;
    for (int i = 0; i < spawn->count; i++) {
        commands[i] = lists[i][0];
        arguments[i] = lists[i] + 1;
    }
    *spawn->commands.value = spawn->is_multiple ? (void *)commands : (void *)commands[0];
    *spawn->arguments.value = spawn->is_multiple ? (void *)arguments : (void *)arguments[0];
}

static void replace_fortran(const struct spawn_arguments *spawn, const char **const *lists)
{
    size_t width = 1, rows = 0;
    for (int i = 0; i < spawn->count; i++) {
        rows = MAX(rows, word_count(lists[i]) + 1);
        for (size_t j = 0; lists[i][j]; j++)
            width = MAX(width, strlen(lists[i][j]));
    }
    size_t row_size = spawn->count * width;
    char *strings = spawn_allocate(spawn->call, rows * row_size);
    if (!strings)
        return;
    memset(strings, ' ', rows * row_size);
    for (int i = 0; i < spawn->count; i++) {
        for (size_t j = 0; lists[i][j]; j++)
            mempcpy(strings + j * row_size + i * width, lists[i][j], strlen(lists[i][j]));
    }
    *spawn->commands.value = strings;
    *spawn->arguments.value = strings + row_size;
    *spawn->commands.length = *spawn->arguments.length = width;
}

void spawn_replace(const struct spawn_arguments *spawn, const char **const *lists)
{
    (spawn->call->fortran ? replace_fortran : replace_c)(spawn, lists);
}
