/* Everything that the generated wrappers call. */
#ifndef RANKPROF_WRAPPERS_WRAPPERS_H
#define RANKPROF_WRAPPERS_WRAPPERS_H

#include "wrappers/collectives.h"
#include "wrappers/completion.h"
#include "wrappers/lifecycle.h"
#include "wrappers/scopes.h"
#include "wrappers/spawn.h"

/* Programs call deprecated functions too. */
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

#endif
