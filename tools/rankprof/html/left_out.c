/* Stands in for the HTML report in a build that has no viewer. */
#include "config.h"
#include "profile/utility.h"
#include "rankprof/html/report.h"

int html_report(const struct invocation *invocation)
{
    (void)invocation;
    report_note("the HTML report was " VIEWER_STATE ". A build that has it can read this profile");
    return STATUS_FAILED;
}
