/* The registers that unwinding follows, for each architecture. */
#ifndef RANKPROF_RECORD_UNWIND_REGISTERS_H
#define RANKPROF_RECORD_UNWIND_REGISTERS_H

#include <libunwind.h>
#include <stdint.h>
#include <ucontext.h>

/* The order matters: the others may be found from the caller's stack pointer. */
enum followed_register {
    STACK_POINTER,
    INSTRUCTION_POINTER,
    FRAME_POINTER,
    SPARE_POINTER,
    FOLLOWED_COUNT,
};

#if defined(__x86_64__)

/* The lazy binder and realigned frames of clang keep their base in rbx. */
static const int followed_registers[FOLLOWED_COUNT] = {UNW_X86_64_RSP, UNW_X86_64_RIP,
                                                       UNW_X86_64_RBP, UNW_X86_64_RBX};
#define CODE_ADDRESS_MASK UINTPTR_MAX

/* Takes libunwind's number of a register. */
static inline uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    static const unsigned char places[] = {REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                           REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                           REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
    return number < sizeof places ? context->uc_mcontext.gregs[places[number]] : 0;
}

static inline __attribute__((always_inline)) void registers_capture(uintptr_t *registers)
{
    __asm__ volatile("mov %%rsp, (%0); mov %%rbp, 16(%0); mov %%rbx, 24(%0);"
                     "lea 0(%%rip), %%rax; mov %%rax, 8(%0)"
                     :
                     : "D"(registers)
                     : "rax", "memory");
}

#elif defined(__aarch64__)

static const int followed_registers[FOLLOWED_COUNT] = {UNW_AARCH64_SP, UNW_AARCH64_PC,
                                                       UNW_AARCH64_X29, UNW_AARCH64_X30};
/* Pointer authentication signs return addresses in their upper bits. */
#define CODE_ADDRESS_MASK (UINTPTR_MAX >> 16)

static inline uintptr_t context_register(const ucontext_t *context, unsigned number)
{
    if (number <= UNW_AARCH64_X30)
        return context->uc_mcontext.regs[number];
    return number == UNW_AARCH64_SP ? context->uc_mcontext.sp : context->uc_mcontext.pc;
}

static inline __attribute__((always_inline)) void registers_capture(uintptr_t *registers)
{
    __asm__ volatile("mov x9, sp; adr x10, .; stp x9, x10, [%0]; stp x29, x30, [%0, 16]"
                     :
                     : "r"(registers)
                     : "x9", "x10", "memory");
}

#else
#error "rankprof records on x86-64 and aarch64 only"
#endif

#endif
