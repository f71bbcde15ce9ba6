/* Resolves the addresses of one module to functions, files and lines. */
#ifndef RANKPROF_PROFILE_SYMBOLS_SYMBOLS_H
#define RANKPROF_PROFILE_SYMBOLS_SYMBOLS_H

#include "profile/profile.h"
#include "profile/symbols/binary.h"

/* Functions and files are numbers in the pool given to symbols_resolve. */
struct place {
    uint64_t function;
    uint64_t file;
    uint64_t line;
};

enum symbol_quality {
    QUALITY_NONE,
    QUALITY_FUNCTION_START, /* named "module+offset" after the start of its function */
    QUALITY_FUNCTION,
    QUALITY_LINE,
};

struct symbol {
    uint64_t offset;
    enum symbol_quality quality;
    ARRAY(struct place) places; /* the real function, and then those inlined into it */
};

enum {
    INLINING_LIMIT = 256
};

/* The index of the first symbol at or after an offset. */
size_t first_symbol_from(const struct symbol *symbols, size_t count, uint64_t offset);

/* The symbols ascend by offset, and have no places yet. Each gets at least one. */
void symbols_resolve(const struct binary *binary, const char *module_path, struct symbol *symbols,
                     size_t count, struct text_pool *texts, unsigned threads);

/* The part of symbols_resolve that reads DWARF. `linked_names` has each symbol's name in the symbol
 * table, or NULL. Places may be left without a function. */
void resolve_from_dwarf(Elf *elf, struct symbol *symbols, const char *const *linked_names,
                        size_t count, struct text_pool *texts, unsigned threads);

#endif
