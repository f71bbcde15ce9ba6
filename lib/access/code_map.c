/* Sorts the executable mappings of the process by the names of their files. */
#include "access/code_map.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "access/access.h"

/* By how the file's name begins; the first match counts. */
static const struct {
    const char *prefix;
    enum code_class class;
} classes[] = {
    {"librankprof.so", CODE_WRAPPERS},
    {"librankprof-", CODE_SILENT},
    {"ld-", CODE_SILENT},
    {"[vdso]", CODE_SILENT},
    /* MPI, where it is reached by a function that has no wrapper. */
    {"libmpi", CODE_SILENT},
    {"libopen-", CODE_SILENT},
    {"libpmi", CODE_SILENT},
    {"mca_", CODE_SILENT},
    /* OpenMP, whose accesses are mostly spinning. */
    {"libgomp", CODE_SILENT},
    {"libiomp", CODE_SILENT},
    {"libnvomp", CODE_SILENT},
    {"libomp.", CODE_SILENT},
    /* The kernel restarts their restartable sequences only at the original addresses. */
    {"librseq", CODE_NATIVE},
    {"libtcmalloc", CODE_NATIVE},
};

enum code_class code_class_of(const char *path)
{
    const char *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < sizeof classes / sizeof *classes; i++)
        if (strncmp(name, classes[i].prefix, strlen(classes[i].prefix)) == 0 &&
            (!slash || strstr(name, ".so")))
            return classes[i].class;
    return CODE_RECORDED;
}

static uint32_t identity_of(const struct mapping *mapping)
{
    uint64_t source = hash_bits(hash_bits(mapping->inode, 63) + mapping->file_offset, 63);
    return hash_bits(source + mapping->start + 3 * mapping->end, 32);
}

static uint32_t hash_name(const char *path, size_t length)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < length; i++)
        hash = hash_bits(hash + (unsigned char)path[i], 63);
    return (uint32_t)(hash >> 31) | 1;
}

static void add_to_signature(const struct mapping *mapping, void *signature)
{
    if (!mapping->writable)
        *(uint64_t *)signature += identity_of(mapping);
}

static void add_range(const struct mapping *mapping, void *context)
{
    struct code_map *map = context;
    struct module module;
    add_to_signature(mapping, &map->signature);
    if (mapping->writable || map->count == MAX_CODE_RANGES ||
        !services->mapping_describe(mapping, &module))
        return;
    map->ranges[map->count++] = (struct code_range){
        .start = mapping->start,
        .end = mapping->end,
        .module_start = module.start,
        .module_end = module.end,
        .identity = identity_of(mapping),
        .name =
            strcmp(mapping->path, "[vdso]") ? hash_name(mapping->path, strlen(mapping->path)) : 0,
        .class = code_class_of(mapping->path),
    };
}

bool code_map_refresh(struct code_map *map)
{
    uint64_t signature = 0;
    map->is_in_doubt = false;
    if (map->count > 0 && services->mappings_scan(add_to_signature, &signature) &&
        signature == map->signature)
        return false;
    map->is_changing = true;
    map->signature = map->count = 0;
    services->mappings_scan(add_range, map);
    map->is_changing = false;
    return true;
}

/* The kernel has a link for each mapping of a file, named by its exact bounds. */
static bool is_still_mapped(const struct code_range *range)
{
    char link[64], path[NAME_MAX];
    snprintf(link, sizeof link, "/proc/self/map_files/%lx-%lx", range->start, range->end);
    ssize_t length = syscall(SYS_readlink, link, path, sizeof path);
    return length > 0 && hash_name(path, length) == range->name;
}

bool code_map_still_holds(const struct code_map *map)
{
    bool holds = map->count > 0 && !map->is_in_doubt;
    for (const struct code_range *range = map->ranges; holds && range < map->ranges + map->count;
         range++)
        holds = !range->is_used || !range->name || is_still_mapped(range);
    return holds;
}

/* A map that is being made anew may lack the range, so it is doubted too. */
bool code_map_doubt(struct code_map *map, uintptr_t start, size_t size)
{
    bool holds_code = map->is_changing;
    for (size_t i = 0; i < map->count && !holds_code; i++)
        holds_code = start + size > map->ranges[i].start && start < map->ranges[i].end;
    if (holds_code || map->is_changing)
        map->is_in_doubt = holds_code = true;
    return holds_code;
}

const struct code_range *code_map_find(const struct code_map *map, uintptr_t address)
{
    for (size_t low = 0, high = map->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (address < map->ranges[middle].start)
            high = middle;
        else if (address >= map->ranges[middle].end)
            low = middle + 1;
        else
            return &map->ranges[middle];
    }
    return NULL;
}

bool code_map_overlaps(const struct code_map *map, uintptr_t start, size_t size)
{
    for (size_t i = 0; i < map->count; i++)
        if (start + size > map->ranges[i].module_start && start < map->ranges[i].module_end)
            return true;
    return false;
}
