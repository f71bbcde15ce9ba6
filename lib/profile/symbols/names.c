/* Demangles C++ and Fortran symbols, and tidies paths. */
#include "profile/symbols/names.h"

#include <libiberty/demangle.h>
#include <string.h>

/* The demangler's own limit of 1,024 bytes is too low for templates. It takes stack in proportion.
 */
enum {
    MANGLED_BYTE_LIMIT = 8192
};

/* How Fortran compilers spell a module's procedure: PREFIX module INFIX procedure SUFFIX. */
static const struct {
    const char *prefix;
    const char *infix;
    const char *suffix;
} fortran_schemes[] = {
    {"__", "_MOD_", ""}, /* GNU */
    {"_QM", "P", ""},    /* LLVM */
    {"", "_mp_", "_"},   /* Intel */
};

static char *demangle_fortran(const char *symbol)
{
    for (size_t i = 0; i < COUNT_OF(fortran_schemes); i++) {
        size_t prefix = strlen(fortran_schemes[i].prefix);
        if (strncmp(symbol, fortran_schemes[i].prefix, prefix) != 0)
            continue;
        const char *module = symbol + prefix;
        const char *infix = strstr(module, fortran_schemes[i].infix);
        if (!infix || infix == module)
            continue;
        const char *procedure = infix + strlen(fortran_schemes[i].infix);
        int length = (int)strlen(procedure) - (int)strlen(fortran_schemes[i].suffix);
        if (length > 0 && strcmp(procedure + length, fortran_schemes[i].suffix) == 0)
            return format_text("%.*s::%.*s", (int)(infix - module), module, length, procedure);
    }
    return NULL;
}

bool is_mangled(const char *symbol)
{
    char *fortran = demangle_fortran(symbol);
    bool mangled = fortran || strncmp(symbol, "_Z", 2) == 0;
    free(fortran);
    return mangled;
}

static size_t length_without_marks(const char *symbol)
{
    static const char *const marks[] = {".cold",       ".constprop.", ".isra.",
                                        ".part.",      ".lto_priv.",  ".llvm.",
                                        ".localalias", "._omp_fn.",   "@"};
    size_t length = strlen(symbol);
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *mark = strstr(symbol, marks[i]);
        if (mark && mark > symbol && (size_t)(mark - symbol) < length)
            length = (size_t)(mark - symbol);
    }
    return length;
}

char *readable_name(const char *symbol)
{
    /* The GNU C library's name for a function when it calls it itself. */
    if (strncmp(symbol, "__GI_", strlen("__GI_")) == 0)
        symbol += strlen("__GI_");
    char *bare = format_text("%.*s", (int)length_without_marks(symbol), symbol);
    int style = DMGL_ANSI | (strlen(bare) <= MANGLED_BYTE_LIMIT ? DMGL_NO_RECURSE_LIMIT : 0);
    char *demangled =
        strncmp(bare, "_Z", 2) == 0 ? cplus_demangle_v3(bare, style) : demangle_fortran(bare);
    const char *region = strstr(symbol, "._omp_fn.");
    size_t region_length = region ? strlen("._omp_fn.") : 0;
    region_length += region ? strspn(region + region_length, "0123456789") : 0;
    char *name = format_text("%s%.*s", demangled ? demangled : bare, (int)region_length,
                             region ? region : "");
    free(demangled);
    free(bare);
    return name;
}

char *clean_path(const char *directory, const char *path)
{
    char *joined = directory && *directory && path[0] != '/' ? format_text("%s/%s", directory, path)
                                                             : copy_text(path);
    char *start = joined + (joined[0] == '/');
    char *end = start;
    size_t removable = 0;
    for (const char *part = start; *part;) {
        size_t length = strcspn(part, "/");
        const char *next = part + length + (part[length] == '/');
        bool is_parent = length == 2 && strncmp(part, "..", 2) == 0;
        if (is_parent && removable) {
            char *slash = memrchr(start, '/', (size_t)(end - start));
            end = slash ? slash : start;
            removable--;
        } else if (length > 1 || (length == 1 && *part != '.')) {
            if (end > start)
                *end++ = '/';
            end = (char *)memmove(end, part, length) + length;
            removable += !is_parent;
        }
        part = next;
    }
    *end = '\0';
    return joined;
}
