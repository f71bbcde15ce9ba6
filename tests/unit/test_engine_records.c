/* Translated code reports the addresses that it accesses. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

#include "engine_rig.h"

struct expected_access {
    size_t offset;
    unsigned bytes;
    enum access_kind kind;
};

static void trap(int signal, siginfo_t *information, void *context)
{
    (void)signal, (void)information;
    rig_enter(context);
}

/* The function gets the sandbox's data as its argument. */
static void run_function(void (*function)(uint8_t *), enum engine_mode how)
{
    engine_flush(engine);
    sandbox->code[0] = 0x48, sandbox->code[1] = 0xb8; /* mov rax, function; jmp rax */
    memcpy(sandbox->code + 2, &function, sizeof function);
    sandbox->code[10] = 0xff, sandbox->code[11] = 0xe0;
    rig_prepare_machine(0);
    machine.flags = 0;
    machine.registers[6] = (uintptr_t)sandbox->data; /* rdi */
    told.seen_count = told.access_count = told.place_count = told.permit_count = 0;
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = trap, .sa_flags = SA_SIGINFO}, NULL);
    rig_run(how);
}

static void expect_accesses(void (*function)(uint8_t *), const struct expected_access *expected,
                            size_t count)
{
    run_function(function, ENGINE_TRACE);
    assert_int_equal(told.seen_count, count);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(record_address(told.seen[i]) - (uintptr_t)sandbox->data,
                         expected[i].offset);
        assert_int_equal(told.sites[record_site(told.seen[i])].bytes, expected[i].bytes);
        assert_int_equal(told.sites[record_site(told.seen[i])].kind, expected[i].kind);
    }
}

#define EXPECT_ACCESSES(name, code, ...)                                                      \
    do {                                                                                      \
        void name(uint8_t *);                                                                 \
        __asm__(".pushsection .text.probes, \"ax\"\n" #name ":\n" code "; ret\n.popsection"); \
        static const struct expected_access expected[] = {__VA_ARGS__};                       \
        expect_accesses(name, expected, sizeof expected / sizeof *expected);                  \
    } while (0)

static void plain_accesses_are_reported_in_order(void **state)
{
    (void)state;
    EXPECT_ACCESSES(plain_probe,
                    "mov $3, %ecx; mov 8(%rdi,%rcx,4), %eax; movb $1, 5(%rdi); incw 100(%rdi);"
                    "lea 7(%rdi), %rax; nopl (%rdi); prefetcht0 640(%rdi);"
                    "movntdq %xmm0, 32(%rdi); vmovups 65(%rdi), %ymm1;"
                    "mov %fs:0, %rax; neg %rax; mov %fs:48(%rdi,%rax), %rdx",
                    {20, 4, ACCESS_READ}, {5, 1, ACCESS_WRITE}, {100, 2, ACCESS_MODIFY},
                    {640, 1, ACCESS_PREFETCH}, {32, 16, ACCESS_STREAM}, {65, 32, ACCESS_READ},
                    {48, 8, ACCESS_READ});
}

static void the_stack_and_strings_are_reported(void **state)
{
    (void)state;
    EXPECT_ACCESSES(stack_probe,
                    "mov %rsp, %rbx; lea 16000(%rdi), %rsp; push %rax; call 1f; jmp 2f; 1: ret;"
                    "2: pop %rax; mov %rbx, %rsp;"
                    "lea 1024(%rdi), %rsi; mov $8, %ecx; rep movsq",
                    {15992, 8, ACCESS_WRITE}, {15984, 8, ACCESS_WRITE}, {15984, 8, ACCESS_READ},
                    {15992, 8, ACCESS_READ}, {0, 32, ACCESS_WRITE}, {1024, 32, ACCESS_READ},
                    {32, 32, ACCESS_WRITE}, {1056, 32, ACCESS_READ});
}

static size_t string_bytes;
static uint8_t string_data[2][1 << 17];

static void copy_strings(uint8_t *unused)
{
    (void)unused;
    for (int i = 0; i < 100; i++) {
        size_t count = string_bytes;
        uint8_t *to = string_data[0], *from = string_data[1];
        __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(count) : : "memory");
    }
}

static void strings_of_any_length_are_counted_in_pieces(void **state)
{
    (void)state;
    static const size_t lengths[] = {1, 32, 33, 255, 256, 65535, 65536, 100000};
    string_bytes = 0;
    run_function(copy_strings, ENGINE_COUNT);
    size_t others = told.access_count;
    for (size_t i = 0; i < sizeof lengths / sizeof *lengths; i++) {
        string_bytes = lengths[i];
        memset(string_data[1], (int)i + 1, sizeof string_data[1]);
        run_function(copy_strings, ENGINE_COUNT);
        assert_int_equal(told.access_count - others, (string_bytes + 31) / 32 * 2 * 100);
        assert_memory_equal(string_data[0], string_data[1], string_bytes);
        assert_int_not_equal(string_data[0][string_bytes], i + 1);
    }
}

/* Of 3 accesses in each round, the first loop makes 2. */
static void places_are_noted_by_their_share_of_the_accesses(void **state)
{
    (void)state;
    extern const char first_loop[], second_loop[];
    void loops_probe(uint8_t *);
    __asm__(
        ".pushsection .text.probes, \"ax\"\n"
        "loops_probe: mov $70000, %edx; 1: mov $1024, %ecx; jmp first_loop;"
        "first_loop: mov (%rsp), %eax; dec %ecx; jnz first_loop; mov $512, %ecx; jmp second_loop;"
        "second_loop: mov (%rsp), %eax; dec %ecx; jnz second_loop; dec %edx; jnz 1b; ret\n"
        ".popsection");
    for (enum engine_mode how = 0; how < ENGINE_LEAVE; how++) {
        run_function(loops_probe, how);
        size_t in_first = 0;
        for (size_t i = 0; i < MAX_PLACES; i++)
            in_first +=
                told.places[i] >= (uintptr_t)first_loop && told.places[i] < (uintptr_t)second_loop;
        assert_int_equal(told.place_count, MAX_PLACES);
        assert_in_range(100 * in_first / MAX_PLACES, 58, 75);
    }
}

/* The two functions lie 64 KiB apart, and each is called 100 times. */
static void indirect_targets_that_share_a_slot_are_told_apart(void **state)
{
    (void)state;
    void slot_probe(uint8_t *);
    __asm__(".pushsection .text.probes, \"ax\"\n"
            "slot_probe: xor %ebx, %ebx; mov $100, %edx; 1: lea 2f(%rip), %rax; call *%rax;"
            "lea 3f(%rip), %rax; call *%rax; dec %edx; jnz 1b; ret;"
            "2: add $1, %ebx; ret; .skip 65536 - (. - 2b); 3: add $1000, %ebx; ret\n"
            ".popsection");
    for (enum engine_mode how = 0; how < ENGINE_LEAVE; how++) {
        run_function(slot_probe, how);
        assert_int_equal(machine.registers[3], 100100); /* rbx */
        assert_in_range(told.permit_count, 1, 20);
    }
}

#define INDICES "jmp 2f; 1: .long 9, -2, 30, 4, 5, 6, 7, 8, 1, 1, 1, 1, 1, 1, 1, 77; 2:"

static void a_gather_reports_its_active_lanes(void **state)
{
    (void)state;
    if (!__builtin_cpu_supports("avx2")) {
        print_message("skipped: this processor has no AVX2\n");
        skip();
    }
    EXPECT_ACCESSES(gather_probe,
                    INDICES "vmovdqu 1b(%rip), %xmm1; vpcmpeqd %ymm2, %ymm2, %ymm2;"
                            "vpxor %xmm3, %xmm3, %xmm3; vblendpd $4, %ymm3, %ymm2, %ymm2;"
                            "vgatherdpd %ymm2, 64(%rdi,%xmm1,8), %ymm0",
                    {136, 8, ACCESS_READ}, {48, 8, ACCESS_READ}, {96, 8, ACCESS_READ});
}

static void a_scatter_reports_its_active_lanes(void **state)
{
    (void)state;
    if (!__builtin_cpu_supports("avx512f")) {
        print_message("skipped: this processor has no AVX-512\n");
        skip();
    }
    EXPECT_ACCESSES(scatter_probe,
                    INDICES "vmovdqu32 1b(%rip), %zmm21; mov $0x8005, %eax; kmovw %eax, %k3;"
                            "vscatterdps %zmm0, 256(%rdi,%zmm21,4){%k3}; vmovups 64(%rdi), %zmm2",
                    {292, 4, ACCESS_WRITE}, {376, 4, ACCESS_WRITE}, {564, 4, ACCESS_WRITE},
                    {64, 64, ACCESS_READ});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plain_accesses_are_reported_in_order),
        cmocka_unit_test(the_stack_and_strings_are_reported),
        cmocka_unit_test(strings_of_any_length_are_counted_in_pieces),
        cmocka_unit_test(places_are_noted_by_their_share_of_the_accesses),
        cmocka_unit_test(indirect_targets_that_share_a_slot_are_told_apart),
        cmocka_unit_test(a_gather_reports_its_active_lanes),
        cmocka_unit_test(a_scatter_reports_its_active_lanes),
    };
    return cmocka_run_group_tests(tests, rig_set_up, NULL);
}
