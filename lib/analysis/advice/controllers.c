/* Recognises a rank that serves others, and which is meant to wait while they are busy. */
#include <math.h>

#include "analysis/advice/delays.h"
#include "analysis/advice/portrait.h"

bool serves_many(const struct study *study, size_t server, size_t client)
{
    partner_list of_client = partners_of(study, client, NOT_FOUND);
    bool sends = false;
    bool alone = true;
    for (size_t i = 0; i < of_client.count; i++) {
        sends |= of_client.items[i].direction == PEER_SENT;
        alone &= of_client.items[i].process == server;
    }
    free(of_client.items);
    if (!sends || !alone)
        return false;

    partner_list of_server = partners_of(study, server, NOT_FOUND);
    bool others = false;
    for (size_t i = 0; i < of_server.count; i++)
        others |= of_server.items[i].direction == PEER_AWAITED_SENDER &&
                  of_server.items[i].process != client;
    free(of_server.items);
    return others;
}

void compare_workers(const struct study *study, struct delay *delay)
{
    if (delay->in_call || delay->shape == DELAY_ROTATING ||
        !wait_is_for_peer(study->sites.items[delay->site].kind))
        return;
    partner_list partners = partners_of(study, delay->late, NOT_FOUND);
    size_t controller = partners.count ? partners.items[0].process : NOT_FOUND;
    free(partners.items);
    if (controller == NOT_FOUND || !serves_many(study, controller, delay->late))
        return;

    double *gaps = site_column(study, delay->site, COLUMN_OF(calls, gap));
    size_t idlest = delay->late;
    double sum = 0;
    double workers = 0;
    for (size_t p = 0; p < study->process_count; p++) {
        if (gaps[p] <= 0 || p == controller)
            continue;
        sum += gaps[p];
        workers++;
        idlest = gaps[p] < gaps[idlest] ? p : idlest;
    }
    /* A rank that works like the others is no controller. */
    if (workers >= 2 && useful_time(study, controller) < gaps[idlest] / 2) {
        delay->of_workers = true;
        delay->above_workers = fmax(0, gaps[delay->late] - sum / workers);
        if (delay->above_workers > gaps[delay->late] / 20) {
            delay->shape = DELAY_EXCESS;
            delay->waiter = idlest;
            delay->waiter_amount = gaps[idlest];
            delay->amount = gaps[delay->late] - gaps[idlest];
        }
    }
    free(gaps);
}
