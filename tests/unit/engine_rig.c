/* The passage into the sandbox, and a client of the engine that notes what it is told. */
#include "engine_rig.h"

#include <immintrin.h>
#include <string.h>
#include <sys/mman.h>

struct machine machine;
struct sandbox *sandbox;
struct engine *engine;
struct told told;
static enum engine_mode mode;
static uint16_t site_count;

void run_machine(void);
__asm__(".pushsection .text\n"
        "run_machine:\n"
        ".irp r, rbx, rbp, r12, r13, r14, r15\n push %\\r\n .endr\n"
        "mov $0xe7, %eax; xor %edx, %edx; xrstor64 machine(%rip)\n"
        "push machine + 2688 + 128(%rip)\n"
        ".set place, 2688\n"
        ".irp r, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "mov machine + place(%rip), %\\r\n .set place, place + 8\n .endr\n"
        "popfq; int3; call *sandbox(%rip)\n"
        ".globl stop_engine_here\n"
        "stop_engine_here: pushfq; pop machine + 2688 + 128(%rip)\n"
        ".set place, 2688\n"
        ".irp r, rax, rcx, rdx, rbx, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15\n"
        "mov %\\r, machine + place(%rip)\n .set place, place + 8\n .endr\n"
        "cld; mov $0xe7, %eax; xor %edx, %edx; xsave64 machine(%rip)\n"
        "fninit; push $0x1f80; ldmxcsr (%rsp); pop %rax\n"
        ".irp r, r15, r14, r13, r12, rbp, rbx\n pop %\\r\n .endr\n"
        "ret\n"
        ".popsection");

static struct code_permit permit(struct engine_client *client, uintptr_t address, bool called)
{
    (void)client, (void)called;
    bool stops = address == (uintptr_t)stop_engine_here;
    told.permit_count++;
    told.whole_runs += stops;
    return (struct code_permit){.end = stops ? 0 : address + 4096};
}

static uint16_t site(struct engine_client *client, const struct operand_site *found)
{
    (void)client;
    site_count = site_count % UINT16_MAX + 1;
    told.sites[site_count] = *found;
    return site_count;
}

static void loop(struct engine_client *client, uintptr_t head, uintptr_t tail)
{
    (void)client, (void)head, (void)tail;
}

static enum engine_mode observe(struct engine_client *client, const uint64_t *records, size_t count,
                                uintptr_t place)
{
    (void)client;
    if (place && told.place_count < MAX_PLACES)
        told.places[told.place_count++] = place;
    told.access_count += count;
    for (size_t i = 0; records && i < count && told.seen_count < MAX_SEEN; i++)
        if (record_site(records[i]) != NO_SITE &&
            record_address(records[i]) - (uintptr_t)sandbox->data < SANDBOX_DATA_BYTES)
            told.seen[told.seen_count++] = records[i];
    return mode;
}

static bool may_call_system(struct engine_client *client, uintptr_t address, long number,
                            const uint64_t arguments[6])
{
    (void)client, (void)address, (void)number, (void)arguments;
    return false;
}

static void left(struct engine_client *client, bool refused)
{
    (void)client, (void)refused;
}

int rig_set_up(void **state)
{
    (void)state;
    static struct engine_client client = {permit, site, loop, observe, may_call_system, left};
    sandbox = mmap((void *)0x200000000000, sizeof *sandbox, PROT_READ | PROT_WRITE | PROT_EXEC,
                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    engine = engine_new(&client);
    return sandbox == MAP_FAILED || engine_prepare() || !engine;
}

void __attribute__((target("xsave"))) rig_prepare_machine(uint64_t seed)
{
    memset(&machine, 0, sizeof machine);
    _xsave64(machine.vectors, 0xe7);
    for (size_t i = 160; i < VECTOR_BYTES; i++)
        if (i < 416 || i >= 576)
            machine.vectors[i] = random_next(&seed) % 4 ? 0 : random_next(&seed);
    machine.vectors[512] = _xgetbv(0) & 0xe6;
    for (int i = 0; i < 16; i++)
        machine.registers[i] = random_next(&seed) >> random_next(&seed) % 64;
    machine.flags = random_next(&seed) & PROGRAM_FLAGS;
    for (size_t i = 0; i < SANDBOX_DATA_BYTES; i++)
        sandbox->data[i] = random_next(&seed);
}

void rig_run(enum engine_mode how)
{
    mode = how;
    run_machine();
}

void rig_enter(ucontext_t *context)
{
    if (mode != ENGINE_LEAVE)
        engine_enter_context(engine, context);
}
