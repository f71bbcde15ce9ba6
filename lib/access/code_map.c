/* Sorts the executable mappings of the process by the names of their files. */
#include "access/code_map.h"

#include <string.h>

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
    return hash_bits(hash_bits(mapping->inode, 63) + mapping->start + 3 * mapping->end, 32);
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
        .class = code_class_of(mapping->path),
    };
}

bool code_map_refresh(struct code_map *map)
{
    uint64_t signature = 0;
    if (map->count > 0 && services->mappings_scan(add_to_signature, &signature) &&
        signature == map->signature)
        return false;
    map->signature = map->count = 0;
    services->mappings_scan(add_range, map);
    return true;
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
