/* The HTML file: the viewer's script and style sheet, and the data that they show.
 *
 * The data is one JSON text and one array of floats, which tools/viewer/src/model/report.ts
 * describes. Both are compressed and in Base64, so no name in them can end an element. */
#ifndef RANKPROF_HTML_PAGE_H
#define RANKPROF_HTML_PAGE_H

#include <stdio.h>

#include "profile/utility.h"

#define PAGE_START "<!DOCTYPE html>"

struct page {
    FILE *json;
    ARRAY(float) numbers;
    size_t run_count; /* the runs share the limits on size */
    bool holds_source;

    char *json_text;
    size_t json_size;
};

/* Numbers that lie together in a page. */
struct span {
    size_t start;
    size_t length;
};

struct page *page_new(size_t run_count);
void page_free(struct page *page);

struct span page_add_numbers(struct page *page, const double *values, size_t count);

/* These write JSON. A key is written with its colon, and after a comma unless it is the first. */
void page_put_key(struct page *page, const char *key, bool first);
void page_put_text(struct page *page, const char *text); /* null for NULL */
void page_put_span(struct page *page, struct span span);

/* Ends the JSON and writes the file. Returns false after reporting an error. */
bool page_write(struct page *page, FILE *out);

#endif
