/* The dispatcher: what happens each time translated code cannot go on by itself. */
#include "access/engine/translate.h"

#include <errno.h>
#include <sys/mman.h>

#include "access/clock.h"

enum {
    DIRECTION_FLAG = 1 << 10,
    SYSTEM_CALL_BYTES = 2,
    /* Nanoseconds that these add at least, on a fast processor. */
    DISPATCH_COST = 80,
    DECODING_COST = 80,
    MOST_UNOBSERVED = 200 * MICROSECOND, /* of overhead, however few the accesses */
};

/* The program's state, as switch.S lays it on the stack. */
struct guest {
    uint64_t registers[REGISTER_COUNT]; /* but for rsp */
    uint64_t flags;
    union {
        struct engine *engine; /* on the way in */
        uintptr_t destination; /* on the way out */
    };
    uintptr_t address;
};

struct engine {
    struct engine_client *client;
    struct code_cache *cache; /* the one in use */
    _Atomic bool stale;
    uint64_t overhead; /* of the dispatcher */
    uint64_t observed_overhead;
    uint64_t random;
    struct block block;
    struct code_cache caches[ENGINE_LEAVE];
};

void engine_switch(void);
void engine_switch_from_call(struct engine *engine);
void engine_dispatch(struct guest *guest);

const char *engine_prepare(void)
{
    if (!__builtin_cpu_supports("avx"))
        return "it needs a processor with AVX";
    uint64_t shadow_stack = 0;
    __asm__ volatile(".byte 0xf3, 0x48, 0x0f, 0x1e, 0xc8" : "+a"(shadow_stack)); /* rdsspq */
    if (shadow_stack)
        return "the program runs with a shadow stack";
    /* Binds Zydis's own symbols, which is not safe to do in a signal handler. */
    struct instruction instruction;
    uintptr_t code = (uintptr_t)engine_switch_from_call;
    instruction_decode(&instruction, code, code + ZYDIS_MAX_INSTRUCTION_LENGTH);
    return NULL;
}

struct engine *engine_new(struct engine_client *client)
{
    struct engine *engine = mmap(NULL, sizeof *engine, PROT_READ | PROT_WRITE,
                                 MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (engine == MAP_FAILED)
        return NULL;
    for (enum engine_mode mode = 0; mode < ENGINE_LEAVE; mode++) {
        struct code_cache *cache = &engine->caches[mode];
        if (mprotect(cache->code, CODE_BYTES, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
            engine_free(engine);
            return NULL;
        }
        cache->mode = mode;
        cache->engine = engine;
        cache->engine_switch = engine_switch;
    }
    engine->client = client;
    engine_flush(engine);
    return engine;
}

void engine_free(struct engine *engine)
{
    munmap(engine, sizeof *engine);
}

void engine_flush(struct engine *engine)
{
    engine->stale = false;
    for (enum engine_mode mode = 0; mode < ENGINE_LEAVE; mode++) {
        engine->cache = &engine->caches[mode];
        engine->cache->cursor = engine->cache->observed = (uintptr_t)engine->cache->records;
        passages_reset(engine->cache);
    }
}

/* Code in another object is only ever reached by an indirect branch. */
void engine_invalidate(struct engine *engine)
{
    engine->stale = true;
    for (enum engine_mode mode = 0; mode < ENGINE_LEAVE; mode++)
        for (size_t i = 0; i < INDIRECT_SLOTS; i++)
            if (engine->caches[mode].indirect[i])
                engine->caches[mode].indirect[i] = 0;
}

struct overhead engine_overhead(const struct engine *engine)
{
    return (struct overhead){engine->overhead, engine->caches[ENGINE_COUNT].indirect_branches};
}

static size_t waiting_records(const struct code_cache *cache)
{
    return (cache->cursor - cache->observed) / sizeof(uint64_t);
}

/* Returns false if the client wants to leave. */
static bool observe_waiting(struct engine *engine, uintptr_t place)
{
    struct code_cache *cache = engine->cache;
    size_t count = waiting_records(cache);
    const uint64_t *records = cache->mode == ENGINE_TRACE ? (uint64_t *)cache->observed : NULL;
    bool full = cache->cursor >= code_cache_limit(cache);
    if (full) {
        /* Batches differ in length, so that their ends do not keep step with a loop. */
        engine->random = engine->random * UINT64_C(6364136223846793005) + 1;
        cache->cursor = (uintptr_t)&cache->records[engine->random >> 56];
    }
    cache->observed = cache->cursor;
    engine->observed_overhead = engine->overhead;
    uint64_t began = records ? 0 : nanoseconds(CLOCK_MONOTONIC);
    enum engine_mode mode =
        engine->client->observe(engine->client, records, count, full ? place : 0);
    /* What follows a full batch lies within the client's measure of the counting. */
    if (!records && full && mode == ENGINE_COUNT)
        engine->overhead += nanoseconds(CLOCK_MONOTONIC) - began;
    if (mode != ENGINE_LEAVE)
        engine->cache = &engine->caches[mode];
    return mode != ENGINE_LEAVE;
}

/* Records all that a rep movs or rep stos is about to access. */
static bool record_string(struct engine *engine, const struct guest *guest)
{
    struct instruction *instruction = &engine->block.instructions[0];
    instruction_decode(instruction, guest->address, UINTPTR_MAX);
    engine->overhead += DECODING_COST;
    uint64_t starts[2];
    unsigned streams = 0;
    unsigned element = instruction->operands[0].size / 8;
    uint64_t bytes = guest->registers[RCX] * element;
    for (unsigned i = 0; i < instruction->decoded.operand_count; i++) {
        struct operand_site site;
        if (!instruction_site(instruction, i, &site))
            continue;
        site.bytes = STRING_PIECE;
        uint64_t start = guest->registers[general_register(instruction->operands[i].mem.base)];
        if (guest->flags & DIRECTION_FLAG)
            start -= bytes - element;
        starts[streams++] =
            (uint64_t)engine->client->site(engine->client, &site) << 48 | record_address(start);
    }
    for (uint64_t done = 0; done < bytes; done += STRING_PIECE) {
        while (engine->cache->cursor >= code_cache_limit(engine->cache))
            if (!observe_waiting(engine, guest->address))
                return false;
        for (unsigned i = 0; i < streams; i++, engine->cache->cursor += sizeof(uint64_t))
            if (engine->cache->mode == ENGINE_TRACE)
                *(uint64_t *)engine->cache->cursor = starts[i] + done;
    }
    return true;
}

static bool call_system(struct engine *engine, struct guest *guest)
{
    uint64_t *registers = guest->registers;
    const uint64_t arguments[] = {registers[RDI], registers[RSI], registers[RDX],
                                  registers[R10], registers[R8],  registers[R9]};
    if (!engine->client->may_call_system(engine->client, guest->address, (long)registers[RAX],
                                         arguments))
        return false;
    register uint64_t fourth __asm__("r10") = arguments[3];
    register uint64_t fifth __asm__("r8") = arguments[4];
    register uint64_t sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(registers[RAX])
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    guest->address += SYSTEM_CALL_BYTES;
    registers[RCX] = guest->address;
    registers[R11] = guest->flags;
    return true;
}

static struct block_slot *find_block(struct engine *engine, uintptr_t address,
                                     struct code_permit permit, struct mark from)
{
    struct code_cache *cache = engine->cache;
    size_t index = address * UINT64_C(0x9e3779b97f4a7c15) >> 48;
    while (cache->blocks[index].address && cache->blocks[index].address != address)
        index = (index + 1) % BLOCK_SLOTS;
    struct block_slot *slot = &cache->blocks[index];
    if (!slot->address) {
        struct block *block = &engine->block;
        block->cache = cache;
        block->client = engine->client;
        block->permit = permit;
        block->start = address;
        *slot = translate_block(block, from);
        cache->block_count++;
    }
    return slot;
}

/* Returns the translation of an address, and makes sure that the same exit finds it by itself. */
static uintptr_t connect(struct engine *engine, uintptr_t address, struct code_permit permit,
                         enum exit_reason reason, uint32_t exit_offset)
{
    struct code_cache *cache = engine->cache;
    uint64_t began = nanoseconds(CLOCK_MONOTONIC);
    if (!code_cache_has_room(cache)) {
        passages_reset(cache);
        reason = EXIT_OBSERVE;
    }
    struct mark from = {.loan = USUAL_LOAN};
    if (reason == EXIT_BRANCH)
        from = *code_cache_mark(cache, code_cache_target(cache, exit_offset));
    struct block_slot *block = find_block(engine, address, permit, from);
    if (reason == EXIT_BRANCH)
        code_cache_aim(cache, exit_offset, passage_from(cache, from, block));
    else if (reason == EXIT_INDIRECT || reason == EXIT_RETURN)
        passage_from_table(cache, block);
    uint32_t entry = passage_from_dispatcher(cache, block);
    engine->overhead += nanoseconds(CLOCK_MONOTONIC) - began;
    return (uintptr_t)cache->code + entry;
}

static uintptr_t leave(struct engine *engine, const struct guest *guest, bool refused)
{
    bool may_go_on = waiting_records(engine->cache) == 0 || observe_waiting(engine, guest->address);
    if (engine->stale)
        engine_flush(engine);
    engine->client->left(engine->client, refused && may_go_on);
    return guest->address;
}

/* Returns false if the thread must leave. */
static bool serve_exit(struct engine *engine, struct guest *guest, enum exit_reason reason)
{
    switch (reason) {
    case EXIT_OBSERVE:
        return observe_waiting(engine, guest->address);
    case EXIT_REPEAT:
        return record_string(engine, guest);
    case EXIT_SYSTEM_CALL:
        return call_system(engine, guest) && observe_waiting(engine, guest->address);
    default:
        return reason != EXIT_NATIVE;
    }
}

static uintptr_t destination(struct engine *engine, struct guest *guest)
{
    struct code_cache *cache = engine->cache;
    enum exit_reason reason = cache->exit & ((1 << EXIT_REASON_BITS) - 1);
    uint32_t exit_offset = cache->exit >> EXIT_REASON_BITS;
    if (reason == EXIT_BRANCH && engine->overhead - engine->observed_overhead > MOST_UNOBSERVED)
        reason = EXIT_OBSERVE;
    if (!serve_exit(engine, guest, reason) || engine->stale)
        return leave(engine, guest, false);
    if (reason == EXIT_REPEAT && engine->cache == cache)
        return (uintptr_t)cache->code + exit_offset;
    struct code_permit permit =
        engine->client->permit(engine->client, guest->address, reason == EXIT_INDIRECT);
    return permit.end ? connect(engine, guest->address, permit, reason, exit_offset)
                      : leave(engine, guest, true);
}

void engine_dispatch(struct guest *guest)
{
    int error = errno;
    guest->engine->overhead += DISPATCH_COST;
    guest->destination = destination(guest->engine, guest);
    errno = error;
}

void engine_enter(struct engine *engine)
{
    engine->cache->exit = EXIT_OBSERVE;
    engine_switch_from_call(engine);
}

void engine_enter_context(struct engine *engine, ucontext_t *context)
{
    struct code_cache *cache = engine->cache;
    greg_t *address = &context->uc_mcontext.gregs[REG_RIP];
    cache->exit = EXIT_OBSERVE;
    cache->next_address = *address;
    *address = (greg_t)(cache->code + cache->switch_offset);
}

bool engine_recover_context(struct engine *engine, ucontext_t *context)
{
    static const int places[REGISTER_COUNT] = {
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
    };
    struct code_cache *cache = engine->cache;
    greg_t *registers = context->uc_mcontext.gregs;
    uintptr_t offset = registers[REG_RIP] - (uintptr_t)cache->code;
    if (offset >= CODE_BYTES)
        return false;
    const struct mark *mark = code_cache_mark(cache, offset);
    if (mark->loan.cursor != NO_REGISTER)
        cache->cursor = registers[places[mark->loan.cursor]] + mark->records * sizeof(uint64_t);
    registers[REG_RCX] = registers[places[mark->rcx_register]];
    for (enum general_register number = 0; number < REGISTER_COUNT; number++)
        if (mark->spilled >> number & 1)
            registers[places[number]] = (greg_t)cache->spills[number];
    registers[REG_RSP] += mark->stack_shift;
    registers[REG_RIP] = (greg_t)(mark->address ? mark->address : cache->next_address);
    return true;
}
