/* Finds the namespaces, classes and functions around a function's declaration. */
#include "profile/symbols/scopes.h"

#include <dwarf.h>

enum {
    LINK_LIMIT = 8,
    SCOPE_LIMIT = 32,
};

static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int followed = 0; followed < LINK_LIMIT; followed++)
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&die, DW_AT_specification, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    return die;
}

/* Moves to the child that is or holds the entry at this address. */
static bool descend(struct scope_index *index, Dwarf_Die *scope, uintptr_t address)
{
    size_t number = key_map_add(&index->parents, KEY((uintptr_t)scope->addr));
    if (number == index->ends.count) {
        Dwarf_Die child;
        for (int status = dwarf_child(scope, &child); status == 0;
             status = dwarf_siblingof(&child, &child))
            *ARRAY_APPEND(&index->children) = child;
        *ARRAY_APPEND(&index->ends) = index->children.count;
    }
    size_t first = number ? index->ends.items[number - 1] : 0;
    size_t low = first;
    for (size_t high = index->ends.items[number]; low < high;) {
        size_t middle = low + (high - low) / 2;
        if ((uintptr_t)index->children.items[middle].addr <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low > first)
        *scope = index->children.items[low - 1];
    return low > first;
}

static const char *scope_name(Dwarf_Die *scope)
{
    const char *name = dwarf_diename(scope);
    int tag = dwarf_tag(scope);
    if (!name && tag == DW_TAG_namespace)
        return "(anonymous namespace)";
    return !name && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type) ? "{unnamed type}"
                                                                               : name;
}

char *qualified_name(struct scope_index *index, Dwarf_Die *function, const char *name)
{
    Dwarf_Die declaration = declaration_of(*function);
    Dwarf_Die scope;
    char *prefix = copy_text("");
    bool found = dwarf_diecu(&declaration, &scope, NULL, NULL);
    for (int depth = 0;
         found && depth < SCOPE_LIMIT && descend(index, &scope, (uintptr_t)declaration.addr) &&
         scope.addr != declaration.addr;
         depth++) {
        const char *part = scope_name(&scope);
        char *longer = format_text("%s%s%s", prefix, part ? part : "", part ? "::" : "");
        free(prefix);
        prefix = longer;
    }
    char *qualified = format_text("%s%s", prefix, name);
    free(prefix);
    return qualified;
}

void scope_index_free(struct scope_index *index)
{
    key_map_free(&index->parents);
    free(index->ends.items);
    free(index->children.items);
    *index = (struct scope_index){.parents = index->parents};
}
