/* Gathers the glossary from its parts. */
#include "analysis/glossary.h"

#include "analysis/text.h"
#include "profile/utility.h"

/* clang-format off */
#define PARTS(P) \
    P(reports)   \
    P(advice)    \
    P(compute)   \
    P(memory)    \
    P(process)   \
    P(store)     \
    P(exchange)
/* clang-format on */

#define DECLARE(name) extern const struct glossary_entry glossary_##name[];
#define ADDRESS(name) glossary_##name,
PARTS(DECLARE)
static const struct glossary_entry *const parts[] = {PARTS(ADDRESS)};

const struct glossary_entry *glossary_at(size_t index)
{
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        for (const struct glossary_entry *entry = parts[i]; entry->term; entry++)
            if (index-- == 0)
                return entry;
    return NULL;
}

const struct glossary_entry *glossary_find(const char *term)
{
    const struct glossary_entry *entry;
    for (size_t i = 0; (entry = glossary_at(i)); i++)
        if (name_distance(term, entry->term) == 0)
            return entry;
    return NULL;
}

char *glossary_of_counter(const char *counted, bool inclusive)
{
    return format_text("A counter: %s%s.", counted,
                       inclusive ? ", in the code and all that it calls" : "");
}
