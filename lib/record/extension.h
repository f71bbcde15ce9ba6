/* What librankprof.so offers to the opt-in analyses, which are shared objects of their own.
 *
 * For each name in --collect that applies to this rank, the session loads the object and calls its
 * entry point once, on the main thread. Both come from one build, so this is no stable interface.
 * Each member does what the recorder's function of the same name does. */
#ifndef RANKPROF_RECORD_EXTENSION_H
#define RANKPROF_RECORD_EXTENSION_H

#include "record/frames.h"
#include "record/modules.h"
#include "record/recorder.h"
#include "record/session/options.h"
#include "record/unwind/mappings.h"

struct recorder_services {
    void (*recorder_add_part)(const struct recorder_part *part);
    void *(*arena_allocate)(size_t size);
    void *(*pages_allocate)(size_t size);
    bool (*mappings_scan)(void (*visit)(const struct mapping *mapping, void *context),
                          void *context);
    bool (*mapping_describe)(const struct mapping *mapping, struct module *module);
    bool (*memory_is_readable)(uintptr_t address);
    void (*modules_refresh)(void);
    const struct module *(*modules_find)(uintptr_t address);
    const struct module *(*modules_find_known)(uintptr_t address);
    uint32_t (*frames_intern)(uint32_t outermost, const uintptr_t *addresses, size_t count);
    uint32_t (*stack_here)(uintptr_t return_address);
    struct thread_state *(*thread_current)(void);
    struct call_in_progress (*thread_call_in_progress)(const struct thread_state *thread);
    uint64_t (*clock_ticks)(void);
    uint64_t (*encoder_text)(struct encoder *encoder, const char *text);
    uint64_t (*encoder_row)(struct encoder *encoder, enum table_id table, const void *row);
    const struct run_options *(*session_options)(void);
    void (*session_note)(const char *feature, const char *format, ...);
    void (*session_warn)(const char *feature, const char *format, ...);
};

extern const struct recorder_services recorder_services;

/* The entry point of librankprof-NAME.so, found with dlsym on its handle. */
__attribute__((visibility("default"))) void
rankprof_extension_start(const struct recorder_services *services);

#endif
