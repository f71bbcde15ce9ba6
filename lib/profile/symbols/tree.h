/* Turns the united frames into the call tree that readers see. */
#ifndef RANKPROF_PROFILE_SYMBOLS_TREE_H
#define RANKPROF_PROFILE_SYMBOLS_TREE_H

#include "profile/symbols/symbols.h"
#include "profile/united.h"

struct module_symbols {
    ARRAY(struct symbol) symbols; /* by offset */
    time_t built;                 /* when the binary was last changed; 0 if it was not opened */
};

/* A row of a module's matrix in the table `symbols`. */
struct stored_place {
    uint64_t offset;
    uint64_t quality;
    struct place place;
};

#define STORED_PLACE_CELLS (sizeof(struct stored_place) / sizeof(uint64_t))

struct tree {
    ARRAY(struct node) nodes;       /* node n is items[n - 1] */
    struct module_symbols *modules; /* by row number */
    size_t module_count;            /* with the unused number 0 */
    struct text_pool symbol_texts;  /* of the symbols' places */
    uint32_t *united_texts; /* the united number of each; all are known once the tree is built */
};

/* Resolves every address, and replaces each FRAME cell of the united rows and processes with a
 * node. What `earlier` knew about an address is never lost; it may be NULL. */
struct tree tree_build(struct united *united, struct profile *earlier,
                       const struct profile_options *options);
void tree_free(struct tree *tree);

/* Fills in the symbols of one module. */
void resolve_module(struct tree *tree, size_t number, const struct module *module,
                    struct profile *earlier, const struct profile_options *options);

struct source {
    ARRAY(struct source_line) lines; /* by file and line; the texts are owned */
};

/* Reads the lines around every node. */
struct source source_collect(const struct tree *tree, const struct text_pool *texts,
                             struct profile *earlier, const char *search_path);
void source_free(struct source *source);

#endif
