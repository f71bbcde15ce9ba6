/* Starts the core, keeps the pause state, and passes events on to the parts. */
#include "record/core.h"

#include <stdatomic.h>

#include "record/arena.h"
#include "record/clock.h"
#include "record/frames.h"
#include "record/modules.h"

enum {
    MAX_PARTS = 16,
};

static const struct recorder_part *_Atomic parts[MAX_PARTS + 1];
static atomic_int part_count;
static atomic_bool running;
static _Atomic uint64_t pause_began; /* 0 while recording */
static _Atomic uint64_t past_pauses;

#define FOR_EACH_PART(member, ...)                  \
    for (int number = 0; parts[number]; number++) { \
        if (parts[number]->member)                  \
            parts[number]->member(__VA_ARGS__);     \
    }

bool recorder_start(size_t memory_limit)
{
    clock_start();
    arena_start(memory_limit);
    running = frames_start() && threads_start();
    if (running)
        modules_refresh();
    return running;
}

bool recorder_is_running(void)
{
    return running;
}

void recorder_add_part(const struct recorder_part *part)
{
    int number = part_count++;
    if (number >= MAX_PARTS)
        return;
    parts[number] = part;
    if (part->thread_began && thread_current())
        part->thread_began(thread_current());
}

void parts_thread_began(struct thread_state *thread)
{
    FOR_EACH_PART(thread_began, thread)
}

void parts_thread_ends(struct thread_state *thread)
{
    FOR_EACH_PART(thread_ends, thread)
}

/* Returns false if the event changes nothing. */
static bool apply(enum recorder_event event)
{
    uint64_t began = 0;
    switch (event) {
    case RECORDER_PAUSED:
        return atomic_compare_exchange_strong(&pause_began, &began, clock_ticks());
    case RECORDER_RESUMED:
        began = atomic_exchange(&pause_began, 0);
        if (began)
            past_pauses += clock_ticks() - began;
        return began != 0;
    case RECORDER_FORKED:
        running = false;
        return true;
    default:
        return true;
    }
}

void recorder_notify(enum recorder_event event)
{
    if (!apply(event))
        return;
    regions_notify(event);
    FOR_EACH_PART(notify, event)
}

bool recorder_is_paused(void)
{
    return pause_began != 0;
}

uint64_t recorder_paused_ticks(uint64_t now)
{
    uint64_t past = past_pauses;
    uint64_t began = pause_began;
    return past + (began && now > began ? now - began : 0);
}

void recorder_save(struct encoder *encoder, uint64_t now)
{
    FOR_EACH_PART(save, encoder, now)
    if (arena_was_exhausted())
        ENCODE_ROW(encoder, attributes, .kind = encoder_text(encoder, "note"),
                   .name = encoder_text(encoder, "memory"),
                   .value = encoder_text(encoder, "the memory limit was reached, so later call "
                                                  "paths were folded into one row"));
    threads_save(encoder, now);
    regions_save(encoder, now);
    frames_save(encoder);
    modules_save(encoder);
}
