/* Collects a page's data, and writes the HTML around it. */
#include "rankprof/html/page.h"

#include <endian.h>
#include <string.h>
#include <zlib.h>

#include "rankprof/render.h"

enum {
    JSON_COMPRESSION = 4 /* twice as fast as the default level, and nearly as small */
};

/* In tools/viewer/bundle.c. */
extern const char viewer_script[];
extern const char viewer_style[];

/* The policy makes the browser refuse any request to the network. */
static const char head[] =
    PAGE_START "\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
               "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; "
               "script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:\">\n"
               "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
               "<link rel=\"icon\" href=\"data:,\">\n<title>rankprof</title>\n";

static const char placeholder[] =
    "<p id=\"loading\" class=\"absent\">This report needs JavaScript. If this line stays in a "
    "browser that has it, the file was cut short.</p>\n";

struct page *page_new(size_t run_count)
{
    struct page *page = allocate(1, sizeof *page);
    page->run_count = run_count;
    page->json = open_memstream(&page->json_text, &page->json_size);
    return page;
}

void page_free(struct page *page)
{
    fclose(page->json);
    free(page->json_text);
    free(page->numbers.items);
    free(page);
}

struct span page_add_numbers(struct page *page, const double *values, size_t count)
{
    struct span span = {page->numbers.count, count};
    float *added = ARRAY_EXTEND(&page->numbers, count);
    for (size_t i = 0; i < count; i++)
        added[i] = (float)values[i];
    return span;
}

void page_put_key(struct page *page, const char *key, bool first)
{
    if (!first)
        putc_unlocked(',', page->json);
    render_json_text(page->json, key);
    putc_unlocked(':', page->json);
}

void page_put_text(struct page *page, const char *text)
{
    if (text)
        render_json_text(page->json, text);
    else
        fputs("null", page->json);
}

void page_put_span(struct page *page, struct span span)
{
    fprintf(page->json, "[%zu,%zu]", span.start, span.length);
}

static void put_base64(FILE *out, const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    /* Mail may break a line that is longer than about 1,000 characters. */
    const size_t bytes_per_line = 720;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t group = 0;
        for (size_t i = 0; i < 3; i++)
            group = group << 8 | (at + i < size ? bytes[at + i] : 0);
        if (at % bytes_per_line == 0)
            putc_unlocked('\n', out);
        for (size_t i = 0; i < 4; i++)
            putc_unlocked(at + i <= size ? digits[group >> (18 - 6 * i) & 63] : '=', out);
    }
}

static bool put_packed(FILE *out, const char *id, const void *data, size_t size, int level)
{
    uLongf packed_size = compressBound(size);
    unsigned char *packed = allocate(packed_size, 1);
    int status = compress2(packed, &packed_size, data, size, level);
    if (status == Z_OK) {
        fprintf(out, "<script type=\"application/octet-stream\" id=\"%s\">", id);
        put_base64(out, packed, packed_size);
        fputs("\n</script>\n", out);
    }
    free(packed);
    return status == Z_OK || report_error("cannot compress the page: %s", zError(status));
}

bool page_write(struct page *page, FILE *out)
{
    if (fflush(page->json) != 0 || ferror(page->json))
        return report_error("out of memory");
    for (size_t i = 0; i < page->numbers.count; i++) {
        uint32_t bits;
        memcpy(&bits, &page->numbers.items[i], sizeof bits);
        bits = htole32(bits);
        memcpy(&page->numbers.items[i], &bits, sizeof bits);
    }
    fprintf(out, "%s<style>%s</style>\n</head>\n<body>\n%s", head, viewer_style, placeholder);
    size_t numbers_size = page->numbers.count * sizeof(float);
    if (!put_packed(out, "report", page->json_text, page->json_size, JSON_COMPRESSION) ||
        !put_packed(out, "numbers", page->numbers.items, numbers_size, Z_BEST_SPEED))
        return false;
    fprintf(out, "<script>\n%s</script>\n</body>\n</html>\n", viewer_script);
    return true;
}
