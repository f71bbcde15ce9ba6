/* Names addresses by the best that a binary offers: DWARF, symbol tables, or unwind tables. */
#include "profile/symbols/symbols.h"

#include <dwarf.h>
#include <inttypes.h>
#include <string.h>

#include "profile/symbols/names.h"

/* No C library's _start is longer before it calls on. */
enum {
    ENTRY_CODE_BYTES = 64
};

size_t first_symbol_from(const struct symbol *symbols, size_t count, uint64_t offset)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (symbols[middle].offset < offset)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* Among aliases, "write" is better known than "__libc_write", and "MPI_Send" than "PMPI_Send". */
static bool is_better_name(const char *name, const char *other)
{
    if (!other)
        return true;
    size_t underscores = strspn(name, "_");
    size_t other_underscores = strspn(other, "_");
    return underscores != other_underscores ? underscores < other_underscores
                                            : strlen(name) < strlen(other);
}

/* Only a symbol whose extent holds the address counts, so stripped code never gets the name of a
 * neighbour. */
static void read_symbol_table(Elf *elf, const char *section_name, const struct symbol *symbols,
                              const char **names, size_t count)
{
    Elf_Scn *section = find_section(elf, section_name);
    GElf_Shdr header;
    Elf_Data *data = section && gelf_getshdr(section, &header) ? elf_getdata(section, NULL) : NULL;
    GElf_Sym entry;
    for (int index = 0; data && gelf_getsym(data, index, &entry); index++) {
        int type = GELF_ST_TYPE(entry.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC && type != STT_OBJECT) ||
            entry.st_shndx == SHN_UNDEF)
            continue;
        for (size_t i = first_symbol_from(symbols, count, entry.st_value);
             i < count && symbols[i].offset - entry.st_value < entry.st_size; i++) {
            const char *name = elf_strptr(elf, header.sh_link, entry.st_name);
            if (name && *name && is_better_name(name, names[i]))
                names[i] = name;
        }
    }
}

/* The search table of .eh_frame_hdr, in the one encoding that linkers write. */
struct function_starts {
    uint64_t base;
    const int32_t *pairs; /* a function's start and its unwind entry, both from the base */
    size_t count;
    uint64_t code_end;
};

static struct function_starts find_function_starts(Elf *elf)
{
    Elf_Scn *section = find_section(elf, ".eh_frame_hdr");
    GElf_Shdr header;
    Elf_Data *data = section && gelf_getshdr(section, &header) ? elf_rawdata(section, NULL) : NULL;
    const unsigned char usual[] = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                                   DW_EH_PE_datarel | DW_EH_PE_sdata4};
    const size_t header_words = 3;
    if (!data || data->d_size < header_words * sizeof(int32_t) ||
        (uintptr_t)data->d_buf % sizeof(int32_t) || memcmp(data->d_buf, usual, sizeof usual) != 0)
        return (struct function_starts){0};
    const int32_t *words = data->d_buf;
    size_t count = (uint32_t)words[2];
    if (count > (data->d_size / sizeof *words - header_words) / 2)
        return (struct function_starts){0};
    struct function_starts starts = {header.sh_addr, words + header_words, count, 0};
    GElf_Phdr segment;
    for (int index = 0; gelf_getphdr(elf, index, &segment); index++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            starts.code_end = segment.p_vaddr + segment.p_memsz;
    return starts;
}

static uint64_t function_start(const struct function_starts *starts, uint64_t offset)
{
    uint64_t start = FORMAT_UNKNOWN;
    for (size_t low = 0, high = offset < starts->code_end ? starts->count : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        uint64_t candidate = starts->base + (uint64_t)(int64_t)starts->pairs[2 * middle];
        if (candidate <= offset) {
            start = candidate;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return start;
}

/* The linker's stubs for calls into other libraries have no symbols. */
static bool is_in_stubs(Elf *elf, uint64_t offset)
{
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    GElf_Shdr header;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (gelf_getshdr(find_section(elf, sections[i]), &header) &&
            offset - header.sh_addr < header.sh_size)
            return true;
    return false;
}

static char *name_stripped(struct symbol *symbol, Elf *code, const char *module_path,
                           const struct function_starts *starts, uint64_t entry)
{
    uint64_t start = function_start(starts, symbol->offset);
    symbol->quality = start == FORMAT_UNKNOWN ? QUALITY_NONE : QUALITY_FUNCTION_START;
    if (is_in_stubs(code, symbol->offset))
        return copy_text("(jump to a library)");
    if (entry && start == entry && symbol->offset - entry < ENTRY_CODE_BYTES)
        return copy_text("_start");
    const char *slash = strrchr(module_path, '/');
    return format_text("%s+0x%" PRIx64, slash ? slash + 1 : module_path,
                       start == FORMAT_UNKNOWN ? symbol->offset : start);
}

void symbols_resolve(const struct binary *binary, const char *module_path, struct symbol *symbols,
                     size_t count, struct text_pool *texts, unsigned threads)
{
    Elf *code = binary->code.elf;
    Elf *debug = binary->debug.elf ? binary->debug.elf : code;
    const char **names = (const char **)allocate(count, sizeof *names);
    read_symbol_table(find_section(code, ".symtab") ? code : debug, ".symtab", symbols, names,
                      count);
    read_symbol_table(code, ".dynsym", symbols, names, count);
    if (has_debug_information(debug))
        resolve_from_dwarf(debug, symbols, names, count, texts, threads);

    struct function_starts starts = find_function_starts(code);
    GElf_Ehdr header;
    uint64_t entry = code && gelf_getehdr(code, &header) ? header.e_entry : 0;
    for (size_t i = 0; i < count; i++) {
        struct symbol *symbol = &symbols[i];
        if (!symbol->places.count)
            ARRAY_APPEND(&symbol->places);
        symbol->quality = QUALITY_FUNCTION;
        if (!symbol->places.items[0].function) {
            char *name = names[i] ? readable_name(names[i])
                                  : name_stripped(symbol, code, module_path, &starts, entry);
            symbol->places.items[0].function = text_pool_add(texts, name);
            free(name);
        }
        if (symbol->places.items[0].file)
            symbol->quality = QUALITY_LINE;
    }
    free((void *)names);
}
