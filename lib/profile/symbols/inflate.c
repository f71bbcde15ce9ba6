/* Unpacks compressed debug sections, which is most of the work on a large program. libdw would
 * unpack them all, one after the other. */
#include <stdatomic.h>

#include "profile/symbols/binary.h"
#include "profile/threads.h"

struct queue {
    ARRAY(Elf_Scn *) sections;
    atomic_size_t next;
};

/* Once the headers are read, elf_compress touches only its own section. */
static void *inflate_sections(void *context)
{
    struct queue *queue = context;
    for (size_t i; (i = queue->next++) < queue->sections.count;)
        elf_compress(queue->sections.items[i], 0, 0);
    return NULL;
}

static Elf_Scn *find_compressed(Elf *elf, const char *name, GElf_Shdr *header)
{
    Elf_Scn *section = find_section(elf, name);
    return gelf_getshdr(section, header) && header->sh_flags & SHF_COMPRESSED ? section : NULL;
}

void inflate_debug_sections(Elf *elf, unsigned threads)
{
    /* Usually the largest comes first. */
    static const char *const needed[] = {".debug_info",   ".debug_str",      ".debug_line",
                                         ".debug_ranges", ".debug_rnglists", ".debug_abbrev"};
    static const char *const unneeded[] = {".debug_loc",     ".debug_loclists", ".debug_macro",
                                           ".debug_macinfo", ".debug_frame",    ".debug_pubnames"};
    struct queue queue = {0};
    Elf_Scn *section;
    GElf_Shdr header;
    for (size_t i = 0; i < COUNT_OF(unneeded); i++) {
        if ((section = find_compressed(elf, unneeded[i], &header))) {
            header.sh_type = SHT_NOBITS;
            gelf_update_shdr(section, &header);
        }
    }
    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if ((section = find_compressed(elf, needed[i], &header)))
            *ARRAY_APPEND(&queue.sections) = section;
    run_threads(thread_count(threads, queue.sections.count), inflate_sections, &queue);
    free((void *)queue.sections.items);
}
