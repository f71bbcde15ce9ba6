/* Asks the kernel, because sysconf adds up the separate last-level caches of an AMD processor. */
#include "access/machine.h"

#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

#include "access/access.h"

enum {
    MAX_CACHES = 8,
    WORD_SIZE = 32,
};

static struct access_caches_row caches[MAX_CACHES];
static size_t cache_count;

static bool read_word(int cpu, int index, const char *name, char word[WORD_SIZE])
{
    char path[96];
    snprintf(path, sizeof path, "/sys/devices/system/cpu/cpu%d/cache/index%d/%s", cpu, index, name);
    FILE *file = fopen(path, "re");
    bool found = file && fgets(word, WORD_SIZE, file);
    if (file)
        fclose(file);
    return found;
}

void machine_read(void)
{
    int cpu = sched_getcpu();
    char type[WORD_SIZE], level[WORD_SIZE], kibibytes[WORD_SIZE];
    for (int index = 0; index < MAX_CACHES; index++)
        if (read_word(cpu, index, "type", type) && type[0] != 'I' &&
            read_word(cpu, index, "level", level) && read_word(cpu, index, "size", kibibytes))
            caches[cache_count++] = (struct access_caches_row){
                .level = strtoull(level, NULL, 10),
                .bytes = strtoull(kibibytes, NULL, 10) << 10,
            };
}

void machine_save(struct encoder *encoder)
{
    for (size_t i = 0; i < cache_count; i++)
        services->encoder_row(encoder, TABLE_access_caches, &caches[i]);
}
