/* A library built with AddressSanitizer has to be told when a jump leaves its frames behind. */
#ifndef JUMPS_H
#define JUMPS_H

void leave_sanitized_frames(void) __asm__("__asan_handle_no_return") __attribute__((weak));

static inline void before_jump(void)
{
    if (leave_sanitized_frames)
        leave_sanitized_frames();
}

#endif
