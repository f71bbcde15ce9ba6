/* Writes the HTML report. A build without the viewer has a stand-in that says why it cannot. */
#ifndef RANKPROF_HTML_REPORT_H
#define RANKPROF_HTML_REPORT_H

#include "rankprof/command.h"

/* Does all of `rankprof html`, and returns an enum exit_status. */
int html_report(const struct invocation *invocation);

#endif
