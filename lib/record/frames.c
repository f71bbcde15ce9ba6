/* The call tree. The children of a frame form a digital search tree over the hash of their
 * location, so a new frame needs one compare-and-swap and nothing ever moves. */
#include "record/frames.h"

#include <stdatomic.h>

#include "record/arena.h"
#include "record/modules.h"

enum {
    FRAMES_PER_BLOCK = 1024,
    MAX_BLOCKS = 4096,
};

struct frame {
    uint64_t offset;
    uint32_t module;
    uint32_t parent;
    _Atomic uint32_t children;
    _Atomic uint32_t siblings[2];
};

static struct frame *_Atomic blocks[MAX_BLOCKS];
static _Atomic uint32_t frame_count;

static struct frame *frame_at(uint32_t number)
{
    return &blocks[number / FRAMES_PER_BLOCK][number % FRAMES_PER_BLOCK];
}

/* Returns ROOT_FRAME when the tree is full. */
static uint32_t frame_create(uint32_t parent, struct code_location location)
{
    uint32_t number = frame_count;
    do {
        uint32_t block = number / FRAMES_PER_BLOCK;
        if (block == MAX_BLOCKS)
            return ROOT_FRAME;
        if (!blocks[block]) {
            struct frame *none = NULL;
            struct frame *fresh = arena_allocate(FRAMES_PER_BLOCK * sizeof *fresh);
            if (!fresh)
                return ROOT_FRAME;
            atomic_compare_exchange_strong(&blocks[block], &none, fresh);
        }
    } while (!atomic_compare_exchange_weak(&frame_count, &number, number + 1));
    struct frame *frame = frame_at(number);
    frame->offset = location.offset;
    frame->module = location.module;
    frame->parent = parent;
    return number;
}

bool frames_start(void)
{
    blocks[0] = arena_allocate(FRAMES_PER_BLOCK * sizeof(struct frame));
    frame_count = FOLDED_FRAME + 1;
    return blocks[0] != NULL;
}

static uint32_t child_at(uint32_t parent, struct code_location location)
{
    uint64_t hash = (location.offset ^ (uint64_t)location.module << 40) * 0x9e3779b97f4a7c15;
    _Atomic uint32_t *link = &frame_at(parent)->children;
    uint32_t created = ROOT_FRAME;
    for (;; hash = hash << 1 | hash >> 63) {
        uint32_t number = *link;
        if (!number) {
            if (!created && !(created = frame_create(parent, location)))
                return FOLDED_FRAME;
            if (atomic_compare_exchange_strong(link, &number, created))
                return created;
        }
        struct frame *frame = frame_at(number);
        if (frame->offset == location.offset && frame->module == location.module)
            return number;
        link = &frame->siblings[hash >> 63];
    }
}

uint32_t frames_intern(uint32_t outermost, const uintptr_t *addresses, size_t count)
{
    uint32_t frame = outermost;
    while (count > 0 && frame != FOLDED_FRAME)
        frame = child_at(frame, modules_locate(addresses[--count]));
    return frame;
}

void frames_save(struct encoder *encoder)
{
    static const enum frame_kind stand_ins[] = {
        [CUT_FRAME] = FRAME_CUT,
        [INCOMPLETE_FRAME] = FRAME_INCOMPLETE,
        [FOLDED_FRAME] = FRAME_FOLDED,
    };
    uint32_t count = frame_count;
    for (uint32_t number = 1; number < count; number++) {
        const struct frame *frame = frame_at(number);
        ENCODE_ROW(encoder, frames, .parent = frame->parent,
                   .kind = number <= FOLDED_FRAME ? stand_ins[number] : FRAME_ADDRESS,
                   .module = frame->module, .offset = frame->offset);
    }
}
