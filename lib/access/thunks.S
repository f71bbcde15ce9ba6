/* One entry point for each signal handler that handlers.c stands in for. A thunk passes on its
 * number, and where the kernel would have put the context. */
#include "access/handlers.h"

    .text
    .globl handler_thunks
    .hidden handler_thunks
    .type handler_thunks, @function
    .balign THUNK_BYTES
handler_thunks:
    .cfi_startproc
    .set number, 0
    .rept THUNK_COUNT
    mov $number, %ecx
    lea 8(%rsp), %r8
    jmp handlers_deliver
    .balign THUNK_BYTES
    .set number, number + 1
    .endr
    .cfi_endproc
    .size handler_thunks, . - handler_thunks

    .section .note.GNU-stack, "", @progbits
