/* What costs.c and cost_rows.c share. */
#ifndef RANKPROF_ANALYSIS_COSTS_STATE_H
#define RANKPROF_ANALYSIS_COSTS_STATE_H

#include "analysis/costs.h"

/* The rows of one table of the profile, or of one event in it, as the view placed them. */
struct source {
    struct parts *own;
    struct parts *within;
};

struct event {
    struct source source;
    int own_column, total_column; /* -1 for none */
};

/* A source line within a row. Several call paths may end on it. */
struct line_state {
    double weight;
    double heaviest_cost;
    uint32_t heaviest_node;
};

struct row_state {
    double hottest_weight;
    uint32_t hottest_node;
    uint32_t last_cost;  /* the last one that it was given */
    uint32_t first_node; /* most rows have one line, and need no search for it */
    uint32_t first_line; /* an index into line_states, plus one */
};

/* What costs_within_path knows of a node. */
struct link {
    uint32_t parent;
    uint32_t row; /* plus one; 0 until asked for, and all ones if there is none */
    uint32_t node;
    uint32_t line; /* an index into line_states, plus one; 0 until needed */
};

struct costs_state {
    ARRAY(struct row_state) rows;
    struct key_map other_lines; /* table row, file and line */
    ARRAY(uint32_t) other_line_states;
    ARRAY(struct line_state) line_states;
    struct link *links; /* by node */
    struct key_map event_texts;
    ARRAY(struct event) events;
    bool without_totals; /* from call paths */
    double sampled_time;
    double incomplete_time; /* of samples whose path could not be followed to its start */

    /* The cost being placed. */
    uint32_t serial;
    struct source source;
    size_t source_row;
    bool in_leaf;
};

#endif
