/* Finds the program's innermost frame for every node of the call tree. */
#include "analysis/advice/ownership.h"

#include <fnmatch.h>

#define SYSTEM_LIBRARIES                                                                      \
    "?(*/)@(lib@(c|m|mvec|pthread|rt|gcc_s|stdc++|c++|gfortran|gomp|omp|iomp5|rankprof)[.-]*" \
    "|ld-*|*vdso*)"
#define SYSTEM_HEADERS "@(/usr/include/*|*/include/c++/*|*/lib/gcc/*)"
#define FILE_FUNCTIONS                                                                      \
    "*(_|GI_|libc_|IO_|isoc99_|isoc23_)@(?(p|f)@(read|write)?(v|64)|?(v)f@(printf|scanf)*|" \
    "f@(gets|puts|flush|sync|datasync|open*|close)|open?(64)|gfortran_@(st|transfer)_*)"

/* Tries a pattern once on each distinct text. */
struct matcher {
    const char *pattern;
    struct key_map texts;
    ARRAY(bool) results;
};

static bool matches(struct matcher *matcher, struct profile *profile, uint64_t text)
{
    if (!text)
        return false;
    size_t index = key_map_add(&matcher->texts, KEY(text));
    if (index >= matcher->results.count)
        *ARRAY_APPEND(&matcher->results) =
            fnmatch(matcher->pattern, profile_text(profile, text), FNM_EXTMATCH) == 0;
    return matcher->results.items[index];
}

static void find_owners(struct ownership *ownership)
{
    struct profile *profile = ownership->profile;
    const struct rows *modules = profile_rows(profile, TABLE_modules);
    struct matcher libraries = {SYSTEM_LIBRARIES, .texts.width = 1};
    struct matcher headers = {SYSTEM_HEADERS, .texts.width = 1};
    struct matcher file_functions = {FILE_FUNCTIONS, .texts.width = 1};
    size_t count = profile_node_count(profile);
    ownership->owners = allocate(count + 1, sizeof *ownership->owners);
    for (size_t n = 1; n <= count; n++) {
        const struct node *node = profile_node(profile, n);
        uint64_t library = node->module ? ROW(modules, modules, node->module)->path : 0;
        struct owner *owner = &ownership->owners[n];
        bool in_library = matches(&libraries, profile, library);
        if (in_library || matches(&headers, profile, node->file)) {
            *owner = ownership->owners[node->parent];
            if (in_library && owner->frame && !owner->entry)
                owner->entry = n;
            owner->io |= matches(&file_functions, profile, node->function);
        } else if (node->kind == FRAME_ADDRESS || node->kind == FRAME_NAMED) {
            owner->frame = n;
        }
    }
    struct matcher *matchers[] = {&libraries, &headers, &file_functions};
    for (size_t i = 0; i < COUNT_OF(matchers); i++) {
        key_map_free(&matchers[i]->texts);
        free(matchers[i]->results.items);
    }
}

struct owner owner_of(struct ownership *ownership, uint64_t frame)
{
    if (!ownership->owners)
        find_owners(ownership);
    struct owner owner = ownership->owners[frame];
    if (!owner.frame)
        owner.frame = frame;
    return owner;
}

void ownership_free(struct ownership *ownership)
{
    free(ownership->owners);
}
