/* Tables 55 to 63: measurements that only imported profiles have. */
#ifndef RANKPROF_FORMAT_TABLES_IMPORTED_H
#define RANKPROF_FORMAT_TABLES_IMPORTED_H

#define IMPORTED_TABLES(T)

#endif
