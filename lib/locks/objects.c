/* Numbers locks and names files, up to a limit for each. */
#include "locks/objects.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum {
    NAME_LIMIT = 1024,
    BUCKET_COUNT = 1024,
};

struct name {
    struct name *next;
    uint64_t key;
    char text[];
};

struct names {
    struct name *_Atomic buckets[BUCKET_COUNT];
    atomic_uint count;
};

static struct names locks, files;

static struct name *_Atomic *bucket_of(struct names *names, uint64_t key)
{
    return &names->buckets[(key * 0x9e3779b97f4a7c15 >> 32) % BUCKET_COUNT];
}

static const char *find(const struct name *name, uint64_t key)
{
    while (name && name->key != key)
        name = name->next;
    return name ? name->text : NULL;
}

/* Returns NULL if there is no room. */
static const char *add(struct names *names, uint64_t key, const char *text)
{
    size_t size = strlen(text) + 1;
    struct name *name = services->arena_allocate(sizeof *name + size);
    if (!name)
        return NULL;
    name->key = key;
    memcpy(name->text, text, size);
    struct name *_Atomic *bucket = bucket_of(names, key);
    name->next = *bucket;
    do {
        const char *rival = find(name->next, key);
        if (rival)
            return rival;
    } while (!atomic_compare_exchange_weak(bucket, &name->next, name));
    return name->text;
}

/* Writes backwards from `end`, and returns the start. */
static char *put_number(char *end, unsigned number)
{
    *--end = '\0';
    do
        *--end = '0' + number % 10;
    while (number /= 10);
    return end;
}

const char *object_name(const void *object)
{
    uint64_t key = (uintptr_t)object;
    const char *name = find(*bucket_of(&locks, key), key);
    if (!name && locks.count < NAME_LIMIT) {
        char buffer[16];
        char *text = put_number(buffer + sizeof buffer, ++locks.count);
        *--text = '#';
        name = add(&locks, key, text);
    }
    return name ? name : "(further objects)";
}

const char *file_name(int descriptor)
{
    /* Descriptors are closed and reused in too many ways to remember their names. */
    char digits[16], link[32], path[1024];
    stpcpy(stpcpy(link, "/proc/self/fd/"), put_number(digits + sizeof digits, descriptor));
    ssize_t length = readlink(link, path, sizeof path - 1);
    if (length <= 0)
        return NULL;
    path[length] = '\0';
    if (path[0] != '/')
        path[strcspn(path, ":")] = '\0'; /* "pipe:[1234]" */

    uint64_t key = 0xcbf29ce484222325; /* FNV-1a */
    for (const char *letter = path; *letter; letter++)
        key = (key ^ (unsigned char)*letter) * 0x100000001b3;
    const char *name = find(*bucket_of(&files, key), key);
    if (!name && files.count < NAME_LIMIT) {
        files.count++;
        name = add(&files, key, path);
    }
    return name ? name : "(further files)";
}
