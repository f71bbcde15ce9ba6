/* Chooses the exporter, and opens and closes the files of all of them. */
#include "profile/exchange/export.h"

#include <errno.h>
#include <string.h>

#include "format/rank_file.h"
#include "profile/reader.h"

static const struct {
    const char *format;
    bool (*write)(struct selection *selection, const char *output);
} exporters[] = {
    {"tau", export_tau},
    {"callgrind", export_callgrind},
    {"folded", export_folded},
};

bool output_spares_profiles(const char *path)
{
    const char *suffix = strrchr(path, '.');
    if (is_merged_file(path) || (suffix && strcmp(suffix, RANK_FILE_SUFFIX) == 0))
        return report_error("%s is a profile, so it is left alone; choose another name", path);
    return true;
}

bool export_profile(struct selection *selection, const char *format, const char *output)
{
    for (size_t i = 0; i < COUNT_OF(exporters); i++)
        if (strcmp(format, exporters[i].format) == 0)
            return exporters[i].write(selection, output) && !profile_failed(selection->profile);
    return report_error("there is no format '%s'", format);
}

FILE *export_open(const char *path)
{
    FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "we");
    if (!file)
        report_note("cannot write %s: %s", path, strerror(errno));
    return file;
}

bool export_close(FILE *file, const char *path)
{
    /* The program checks standard output when it ends. */
    if (file == stdout)
        return true;
    bool failed = ferror(file);
    return (fclose(file) == 0 && !failed) ||
           report_error("cannot write %s: %s", path, strerror(errno));
}

char *export_name(const char *name, const char *reserved, char replacement)
{
    char *copy = copy_text(name);
    for (char *at = copy; *at; at++)
        if ((unsigned char)*at < ' ' || *at == 0x7f)
            *at = '?';
        else if (strchr(reserved, *at))
            *at = replacement;
    return copy;
}
