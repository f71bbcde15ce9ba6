/* rankprof status: where the ranks of a running, hung or dead job are. */
#include "profile/profile.h"
#include "rankprof/command.h"

static int run(const struct invocation *invocation)
{
    struct profile_options options = {
        .launch = option_text(invocation, "launch"),
        .without_source = true,
        .transient = true,
        .tables = TABLE_BIT(TABLE_pending),
    };
    struct profile *profile = profile_open(invocation->arguments[0], &options);
    if (!profile)
        return STATUS_FAILED;
    const struct view *view = view_find("status");
    struct table *table = view_compute(view, profile, &(struct view_request){0});
    if (table)
        command_print_view(invocation, view, table);
    int status = table ? STATUS_DONE : STATUS_FAILED;
    table_free(table);
    profile_close(profile);
    return status;
}

const struct command command_status = {
    .name = "status",
    .summary = "show where the ranks of a running, hung or killed job are",
    .arguments = "DIR",
    .min_arguments = 1,
    .max_arguments = 1,
    .description =
        "Groups the ranks by the MPI call or the function that they were in at their last "
        "snapshot, with the smallest groups first: those are usually the ones that the others wait "
        "for. A cycle of ranks that wait for each other's messages is named as a likely deadlock.\n"
        "It only reads the result directory, so it works from a login node and does not disturb "
        "the job.",
    .options = (const struct command_option[]){OPTION_LAUNCH, OPTION_FORMAT, {0}},
    .example = "rankprof status result",
    .run = run,
};
