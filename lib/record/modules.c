/* The list of modules: append-only, and filled from the kernel's map of the process on demand. */
#include "record/modules.h"

#include <link.h>
#include <stdatomic.h>
#include <string.h>

#include "record/clock.h"
#include "record/sampling/kernel.h"
#include "record/unwind/mappings.h"

enum {
    MODULE_LIMIT = 8192,
    TEXT_LIMIT = 2 << 20,
    HINT_COUNT = 1024,
    PAGE_BITS = 12,
    FUTILE_SCAN_RATIO = 500, /* scans that find nothing take at most one part in this of the time */
};

struct entry {
    struct module module;
    atomic_bool ready;
    atomic_uint seen; /* the last epoch in which it was known to be loaded */
};

static struct entry entries[MODULE_LIMIT];
static atomic_uint entries_used;
static char texts[TEXT_LIMIT];
static atomic_size_t texts_used;

/* An unload ends an epoch: any address may then belong to another file. */
static atomic_uint epoch = 1;

/* Whether the loader has added something that no scan for a snapshot has seen. */
static atomic_bool has_news = true;

/* By page: the entry that held it last, and whether a scan has already failed to find it. */
static atomic_ushort hints[HINT_COUNT];
static atomic_uintptr_t pages_without_module[HINT_COUNT];

/* Generated code and wrong unwind tables give ever new addresses that lie in no module. */
static _Atomic uint64_t no_scan_before;
static atomic_uint futile_epoch;

static unsigned entry_count(void)
{
    unsigned used = entries_used;
    return used < MODULE_LIMIT ? used : MODULE_LIMIT;
}

static const char *keep_text(const char *text)
{
    if (!text)
        return NULL;
    size_t size = strlen(text) + 1;
    size_t start = atomic_fetch_add(&texts_used, size);
    return start + size <= TEXT_LIMIT ? memcpy(texts + start, text, size) : NULL;
}

static bool spans(const struct entry *entry, uintptr_t address)
{
    return entry->ready && address >= entry->module.start && address < entry->module.end;
}

static bool same_text(const char *first, const char *second)
{
    return first && second ? strcmp(first, second) == 0 : first == second;
}

/* Where the loader put a file, or 0. */
static uintptr_t known_header(uint64_t inode)
{
    for (unsigned index = entry_count(); index-- > 0;) {
        const struct module *module = &entries[index].module;
        if (entries[index].ready && module->inode == inode && !module->displacement)
            return module->start;
    }
    return 0;
}

/* Threads that scan at once may each add the same module. The merge unites such rows. */
static void note_mapping(const struct mapping *mapping, void *scan_epoch)
{
    unsigned now = *(unsigned *)scan_epoch;
    unsigned count = entry_count();
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        if (!spans(entry, mapping->start) || entry->seen < now)
            continue;
        if (entry->module.inode == mapping->inode)
            return;
        entry->seen = 0; /* libc unloads its own plug-ins without dlclose */
    }

    struct module module;
    struct mapping placed = *mapping;
    if (!placed.header)
        placed.header = known_header(mapping->inode);
    if (!mapping_describe(&placed, &module))
        return;
    count = entry_count();
    for (struct entry *entry = entries; entry < entries + count; entry++) {
        /* A rebuilt file may get the inode of the one that it replaced. */
        if (spans(entry, mapping->start) && entry->module.bias == module.bias &&
            entry->module.end == module.end && entry->module.inode == module.inode &&
            same_text(entry->module.build_id, module.build_id)) {
            unsigned seen = entry->seen;
            while (seen < now && !atomic_compare_exchange_weak(&entry->seen, &seen, now))
                continue;
            return;
        }
    }
    if (count == MODULE_LIMIT)
        return;
    unsigned index = atomic_fetch_add(&entries_used, 1);
    if (index >= MODULE_LIMIT)
        return;
    module.row = index + 1;
    module.path = keep_text(module.path);
    module.build_id = keep_text(module.build_id);
    entries[index].module = module;
    entries[index].seen = now;
    entries[index].ready = true;
}

static bool scan(unsigned now)
{
    return mappings_scan(note_mapping, &now);
}

static const struct module *search(uintptr_t address, unsigned since)
{
    atomic_ushort *hint = &hints[(address >> PAGE_BITS) % HINT_COUNT];
    const struct entry *entry = &entries[atomic_load_explicit(hint, memory_order_relaxed)];
    if (spans(entry, address) && entry->seen >= since)
        return &entry->module;
    for (unsigned index = entry_count(); index-- > 0;) {
        if (spans(&entries[index], address) && entries[index].seen >= since) {
            atomic_store_explicit(hint, index, memory_order_relaxed);
            return &entries[index].module;
        }
    }
    return NULL;
}

const struct module *modules_find(uintptr_t address)
{
    unsigned now = epoch;
    const struct module *module = search(address, now);
    uintptr_t page = address >> PAGE_BITS;
    if (module || pages_without_module[page % HINT_COUNT] == page || !memory_is_readable(address))
        return module;
    uint64_t time = clock_monotonic_nanoseconds();
    if (futile_epoch == now && time < no_scan_before)
        return NULL;
    int64_t cpu_time = kernel_cpu_time(0);
    /* With no file descriptor to spare, what was there before is the best answer. */
    if (!scan(now))
        return search(address, 1);
    module = search(address, now);
    if (!module) {
        pages_without_module[page % HINT_COUNT] = page;
        no_scan_before = time + FUTILE_SCAN_RATIO * (kernel_cpu_time(0) - cpu_time);
        futile_epoch = now;
    }
    return module;
}

const struct module *modules_find_known(uintptr_t address)
{
    return search(address, epoch);
}

struct code_location modules_locate(uintptr_t address)
{
    const struct module *module = modules_find(address);
    if (!module)
        return (struct code_location){0, address};
    return (struct code_location){module->row, address - module->bias};
}

/* The loader's lock keeps callers apart. */
static int note_changes(struct dl_phdr_info *first, size_t size, void *unused)
{
    (void)size, (void)unused;
    static unsigned long long loads, unloads;
    if (first->dlpi_subs != unloads)
        epoch++;
    if (first->dlpi_adds != loads) {
        has_news = true;
        no_scan_before = 0;
        for (size_t index = 0; index < HINT_COUNT; index++)
            atomic_store_explicit(&pages_without_module[index], 0, memory_order_relaxed);
    }
    loads = first->dlpi_adds;
    unloads = first->dlpi_subs;
    return 1;
}

void modules_refresh(void)
{
    dl_iterate_phdr(note_changes, NULL);
}

void modules_save(struct encoder *encoder)
{
    if (atomic_exchange(&has_news, false))
        scan(epoch);
    unsigned count = entry_count();
    for (const struct entry *entry = entries; entry < entries + count; entry++) {
        struct module module = entry->ready ? entry->module : (struct module){0};
        ENCODE_ROW(encoder, modules, .path = encoder_text(encoder, module.path),
                   .build_id = encoder_text(encoder, module.build_id));
    }
}
