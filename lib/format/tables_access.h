/* Tables 45 to 54: memory accesses. */
#ifndef RANKPROF_FORMAT_TABLES_ACCESS_H
#define RANKPROF_FORMAT_TABLES_ACCESS_H

#define ACCESS_TABLES(T)

#endif
