/* The services that the opt-in analyses get. */
#include "record/extension.h"

#include "record/arena.h"
#include "record/clock.h"
#include "record/modules.h"
#include "record/session/session.h"
#include "record/stack.h"

const struct recorder_services recorder_services = {
    .recorder_add_part = recorder_add_part,
    .arena_allocate = arena_allocate,
    .pages_allocate = pages_allocate,
    .mappings_scan = mappings_scan,
    .mapping_describe = mapping_describe,
    .memory_is_readable = memory_is_readable,
    .modules_refresh = modules_refresh,
    .modules_find = modules_find,
    .modules_find_known = modules_find_known,
    .frames_intern = frames_intern,
    .stack_here = stack_here,
    .thread_current = thread_current,
    .thread_call_in_progress = thread_call_in_progress,
    .clock_ticks = clock_ticks,
    .encoder_text = encoder_text,
    .encoder_row = encoder_row,
    .session_options = session_options,
    .session_note = session_note,
    .session_warn = session_warn,
};
