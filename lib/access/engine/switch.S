/* The passage from translated code to engine_dispatch and back.
 *
 * To an unwinder it looks like a signal frame on top of the program's instruction, so exceptions,
 * cancellation and backtraces work in a handler that interrupts the engine. */
#define RED_ZONE 128
#define SAVED_COMPONENTS 0xe7 /* x87, SSE, AVX and AVX-512: what compiled code may touch */
#define XSAVE_BYTES 2688
#define XSAVE_HEADER 512

    .macro save register
    push %\register
    .cfi_adjust_cfa_offset 8
    .cfi_rel_offset %\register, 0
    .endm

    .macro restore register
    pop %\register
    .cfi_adjust_cfa_offset -8
    .cfi_restore %\register
    .endm

    .text

/* void engine_switch_from_call(struct engine *): continues at its own return address. */
    .globl engine_switch_from_call
    .hidden engine_switch_from_call
    .type engine_switch_from_call, @function
engine_switch_from_call:
    .cfi_startproc
    lea -(RED_ZONE - 8)(%rsp), %rsp
    .cfi_def_cfa_offset RED_ZONE
    push (RED_ZONE - 8)(%rsp)
    .cfi_adjust_cfa_offset 8
    push %rdi
    .cfi_adjust_cfa_offset 8
    jmp engine_switch
    .cfi_endproc
    .size engine_switch_from_call, . - engine_switch_from_call

/* On entry the stack holds the engine, the program's next address, and the program's red zone.
 * The pushes complete a struct guest. */
    .globl engine_switch
    .hidden engine_switch
    .type engine_switch, @function
engine_switch:
    .cfi_startproc
    .cfi_signal_frame
    .cfi_def_cfa_offset RED_ZONE + 16
    .cfi_offset %rip, -(RED_ZONE + 8)
    pushfq
    .cfi_adjust_cfa_offset 8
    .irp register, r15, r14, r13, r12, r11, r10, r9, r8, rdi, rsi, rbp
    save \register
    .endr
    lea -8(%rsp), %rsp
    .cfi_adjust_cfa_offset 8
    .irp register, rbx, rdx, rcx, rax
    save \register
    .endr
    mov %rsp, %rbx
    .cfi_def_cfa_register %rbx
    cld

    sub $(XSAVE_BYTES + 8), %rsp
    and $-64, %rsp
    xor %edx, %edx
    .irp word, 0, 1, 2, 3, 4, 5, 6, 7
    mov %rdx, (XSAVE_HEADER + 8 * \word)(%rsp)
    .endr
    mov $SAVED_COMPONENTS, %eax
    xsave64 (%rsp)
    /* The program may have unmasked floating-point exceptions. */
    movl $0x1f80, XSAVE_BYTES(%rsp)
    ldmxcsr XSAVE_BYTES(%rsp)
    vzeroupper

    mov %rbx, %rdi
    call engine_dispatch

    xor %edx, %edx
    mov $SAVED_COMPONENTS, %eax
    xrstor64 (%rsp)
    mov %rbx, %rsp
    .cfi_def_cfa_register %rsp
    .irp register, rax, rcx, rdx, rbx
    restore \register
    .endr
    lea 8(%rsp), %rsp
    .cfi_adjust_cfa_offset -8
    .irp register, rbp, rsi, rdi, r8, r9, r10, r11, r12, r13, r14, r15
    restore \register
    .endr
    popfq
    .cfi_adjust_cfa_offset -8
    ret $(RED_ZONE + 8)
    .cfi_endproc
    .size engine_switch, . - engine_switch

    .section .note.GNU-stack, "", @progbits
