/* Learns unwind rules from libunwind, and caches them.
 *
 * libunwind's local unwinder is not safe in a signal handler: it calls dl_iterate_phdr, which waits
 * for a lock that the interrupted code may be taking. Its remote unwinder asks us for everything
 * instead. We give it the unwind table from our own list of modules, and symbols in place of
 * registers and stack. What one step makes of those symbols is the rule. */
#include "record/unwind/rules.h"

#include <stdatomic.h>
#include <string.h>
#include <unwind.h>

#include "record/attributes.h"
#include "record/unwind/mappings.h"

/* libunwind exports this for remote unwinders such as perf's, but declares it in no header. */
#define search_unwind_table UNW_OBJ(dwarf_search_unwind_table)
extern int search_unwind_table(unw_addr_space_t space, unw_word_t address, unw_dyn_info_t *table,
                               unw_proc_info_t *procedure, int need_unwind_info, void *argument);

/* libunwind also exports _Unwind_*, and must not displace libgcc_s, whose state exceptions and
 * thread cancellation depend on. This reference keeps libgcc_s linked, and so ahead of it. */
__attribute__((used)) static const void *const keeps_libgcc = (const void *)_Unwind_GetCFA;

enum {
    CACHE_BITS = 12,
    PAGE_BITS = 12,
    SYMBOL_BITS = 40,
    FIRST_LOAD = 128, /* symbols below this stand for registers */
    LOAD_LIMIT = 32,
};

/* No address of a process is this high. */
static const uint64_t first_symbol = (uint64_t)1 << 60;

struct lesson {
    const struct module *module;
    uintptr_t address;
    uintptr_t good_page;
    bool has_information;
    unsigned load_count;
    uint64_t loaded_from[LOAD_LIMIT];
};

/* The version is odd while the entry is written. */
static struct cached_rule {
    _Alignas(64) atomic_uint version;
    uintptr_t address;
    const struct module *module;
    struct unwind_rule rule;
} cache[1 << CACHE_BITS];

static unw_addr_space_t symbolic_space;

/* libunwind's allocator has a lock, which a handler must not wait for on the thread that has it. */
static THREAD_LOCAL volatile bool learning;

/* The words belong to other frames, which a sanitizer may have marked. */
__attribute__((no_sanitize_address)) bool unwind_read(uintptr_t address, uintptr_t *word,
                                                      uintptr_t *good_page)
{
    if (address % sizeof *word || address >> PAGE_BITS == 0)
        return false;
    if (address >> PAGE_BITS != *good_page && !memory_is_readable(address))
        return false;
    *good_page = address >> PAGE_BITS;
    *word = *(const uintptr_t *)address;
    return true;
}

static uint64_t symbol_value(unsigned symbol)
{
    return first_symbol + ((uint64_t)symbol << SYMBOL_BITS);
}

/* The nearest symbol; a huge number for a value that is none. */
static uint64_t symbol_of(uint64_t value)
{
    return (value - first_symbol + ((uint64_t)1 << (SYMBOL_BITS - 1))) >> SYMBOL_BITS;
}

static int access_register(unw_addr_space_t space, unw_regnum_t number, unw_word_t *value,
                           int writes, void *argument)
{
    (void)space;
    const struct lesson *lesson = argument;
    if (writes || number < 0 || number >= FIRST_LOAD)
        return -UNW_EBADREG;
    bool is_address = number == followed_registers[INSTRUCTION_POINTER];
    *value = is_address ? lesson->address : symbol_value(number);
    return 0;
}

static int access_memory(unw_addr_space_t space, unw_word_t address, unw_word_t *value, int writes,
                         void *argument)
{
    (void)space;
    struct lesson *lesson = argument;
    if (writes)
        return -UNW_EINVAL;
    if (symbol_of(address) < FIRST_LOAD + lesson->load_count) {
        if (lesson->load_count == LOAD_LIMIT)
            return -UNW_EINVAL;
        lesson->loaded_from[lesson->load_count] = address;
        *value = symbol_value(FIRST_LOAD + lesson->load_count++);
        return 0;
    }
    /* libunwind 1.6 reads the table's 32-bit numbers through aligned words, later ones may not. */
    uintptr_t words[2] = {0};
    uintptr_t skew = address % sizeof *words;
    if (!unwind_read(address - skew, &words[0], &lesson->good_page) ||
        (skew && !unwind_read(address - skew + sizeof *words, &words[1], &lesson->good_page)))
        return -UNW_EINVAL;
    memcpy(value, (char *)words + skew, sizeof *value);
    return 0;
}

static int find_procedure(unw_addr_space_t space, unw_word_t address, unw_proc_info_t *procedure,
                          int need_unwind_info, void *argument)
{
    /* The head of .eh_frame_hdr as every linker writes it: version 1, a relative pointer, a 32-bit
     * count, and then sorted pairs of 32-bit offsets. */
    static const unsigned char usual_encodings[] = {1, 0x1b, 0x03, 0x3b};
    struct lesson *lesson = argument;
    uintptr_t index = lesson->module->unwind_index;
    unw_word_t head, count;
    if (access_memory(space, index, &head, false, lesson) < 0 ||
        access_memory(space, index + 8, &count, false, lesson) < 0 ||
        memcmp(&head, usual_encodings, sizeof usual_encodings) != 0)
        return -UNW_ENOINFO;
    unw_dyn_info_t table = {
        .format = UNW_INFO_FORMAT_REMOTE_TABLE,
        .start_ip = lesson->module->start - lesson->module->displacement,
        .end_ip = lesson->module->end - lesson->module->displacement,
        .u.rti = {.segbase = index, .table_data = index + 12, .table_len = (uint32_t)count},
    };
    if (address < table.start_ip || address >= table.end_ip)
        return -UNW_ENOINFO;
    int status = search_unwind_table(space, address, &table, procedure, need_unwind_info, lesson);
    lesson->has_information |= status == 0;
    return status;
}

static void release_procedure(unw_addr_space_t space, unw_proc_info_t *procedure, void *argument)
{
    (void)space, (void)procedure, (void)argument;
}

static int find_generated_code(unw_addr_space_t space, unw_word_t *list, void *argument)
{
    (void)space, (void)list, (void)argument;
    return -UNW_ENOINFO;
}

/* Before every other constructor, since creating the space calls malloc. */
__attribute__((constructor(101))) static void create_symbolic_space(void)
{
    static unw_accessors_t accessors = {
        .find_proc_info = find_procedure,
        .put_unwind_info = release_procedure,
        .get_dyn_info_list_addr = find_generated_code,
        .access_mem = access_memory,
        .access_reg = access_register,
    };
    symbolic_space = unw_create_addr_space(&accessors, 0);
}

static struct recipe recipe_for(const struct lesson *lesson, uint64_t value, uint64_t caller_stack)
{
    static const struct recipe none = {.base = BASE_NONE};
    struct recipe recipe = {0};
    uint64_t symbol = symbol_of(value);
    if (symbol >= FIRST_LOAD && symbol < FIRST_LOAD + lesson->load_count) {
        int64_t addend = value - symbol_value(symbol);
        if (addend != (int16_t)addend)
            return none;
        recipe = (struct recipe){.loads = true, .addend = addend};
        value = lesson->loaded_from[symbol - FIRST_LOAD];
        symbol = symbol_of(value);
    }
    if (symbol >= FIRST_LOAD && (!caller_stack || symbol != symbol_of(caller_stack)))
        return none;
    int64_t offset = value - (symbol < FIRST_LOAD ? symbol_value(symbol) : caller_stack);
    recipe.base = symbol < FIRST_LOAD ? symbol : BASE_CALLER_STACK;
    recipe.offset = offset;
    return offset == recipe.offset ? recipe : none;
}

static struct unwind_rule learn(const struct module *module, uintptr_t address)
{
    struct lesson lesson = {.module = module, .address = address - module->displacement};
    struct unwind_rule rule = {.kind = RULE_UNKNOWN};
    unw_cursor_t cursor;
    if (unw_init_remote(&cursor, symbolic_space, &lesson) < 0)
        return rule;
    int status = unw_step(&cursor);
    /* Without information libunwind guesses, and a guess can skip a caller unnoticed. */
    if (status < 0 || !lesson.has_information)
        return rule;
    rule.kind = status == 0 ? RULE_OUTERMOST : RULE_CALLED;
    unw_word_t caller_stack = 0;
    for (int index = 0; index < FOLLOWED_COUNT; index++) {
        /* On aarch64, a step leaves the program counter alone. */
        int number = index == INSTRUCTION_POINTER ? UNW_REG_IP : followed_registers[index];
        unw_word_t value;
        if (unw_get_reg(&cursor, number, &value) < 0)
            value = 0;
        rule.recipes[index] = recipe_for(&lesson, value, caller_stack);
        if (index == STACK_POINTER)
            caller_stack = value;
    }
    return rule;
}

struct unwind_rule unwind_rule_find(const struct module *module, uintptr_t address)
{
    struct cached_rule *entry = &cache[address * 0x9e3779b97f4a7c15 >> (64 - CACHE_BITS)];
    unsigned version = atomic_load_explicit(&entry->version, memory_order_acquire);
    struct unwind_rule rule = entry->rule;
    bool matches = entry->address == address && entry->module == module;
    atomic_thread_fence(memory_order_acquire);
    if (matches && version % 2 == 0 && version == entry->version)
        return rule;

    if (learning || !symbolic_space)
        return (struct unwind_rule){.kind = RULE_UNKNOWN};
    learning = true;
    /* libunwind's own cache knows nothing of unloading, and makes threads wait for each other. */
    unw_set_caching_policy(symbolic_space, UNW_CACHE_NONE);
    rule = learn(module, address);
    learning = false;

    if (version % 2 == 0 &&
        atomic_compare_exchange_strong(&entry->version, &version, version + 1)) {
        entry->address = address;
        entry->module = module;
        entry->rule = rule;
        atomic_store_explicit(&entry->version, version + 2, memory_order_release);
    }
    return rule;
}
