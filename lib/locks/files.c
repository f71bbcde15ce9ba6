/* Interposes file I/O. Calls within libc cannot be interposed, so stdio needs wrappers of its own.
 */
#undef _FORTIFY_SOURCE /* which would define some of these functions inline */

#include <stdarg.h>
#include <stdio.h>
#include <stdio_ext.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#include "locks/waits.h"

/* The result is a number of bytes, unless it is 0 or an error. */
#define DIRECT(type, name, parameters, arguments)                           \
    WAIT_SITE(name, "io", NULL);                                            \
    EXPORTED type name parameters                                           \
    {                                                                       \
        struct wait wait = wait_begin_for_file(&name##_site, CALLER, file); \
        type result = REAL(name) arguments;                                 \
        wait_end(&wait, result > 0 ? result : 0);                           \
        return result;                                                      \
    }

/* A call on a stream is a wait only if bytes went to or came from the kernel. */
struct stream_call {
    FILE *stream;
    int64_t buffered;
    uint64_t began;
};

/* Bytes that the program has written ahead of the file; negative for those read ahead. */
static int64_t buffered(FILE *stream)
{
    return __fwriting(stream) ? (int64_t)__fpending(stream)
                              : stream->_IO_read_ptr - stream->_IO_read_end;
}

static struct stream_call stream_begin(FILE *stream)
{
    uint64_t now = stream ? waits_clock() : 0;
    return (struct stream_call){stream, now ? buffered(stream) : 0, now};
}

/* `used` is how many bytes the program wrote or read. */
static void stream_end(const struct stream_call *call, const struct wait_site *site,
                       uintptr_t caller, int64_t used)
{
    int64_t moved = call->began ? call->buffered + used - buffered(call->stream) : 0;
    if (moved <= 0)
        return;
    uint64_t ticks = waits_clock() - call->began;
    struct wait wait = wait_begin_for_file(site, caller, call->stream->_fileno);
    wait.began -= ticks;
    wait_end(&wait, moved);
}

#define STREAM(type, name, stream, used, parameters, arguments) \
    WAIT_SITE(name, "io", NULL);                                \
    EXPORTED type name parameters                               \
    {                                                           \
        struct stream_call call = stream_begin(stream);         \
        type result = REAL(name) arguments;                     \
        stream_end(&call, &name##_site, CALLER, used);          \
        return result;                                          \
    }

#define FORMATTING(name, stream, parameters, forwarded)                   \
    WAIT_SITE(name, "io", NULL);                                          \
    EXPORTED int name parameters                                          \
    {                                                                     \
        struct stream_call call = stream_begin(stream);                   \
        va_list values;                                                   \
        va_start(values, format);                                         \
        int result = forwarded;                                           \
        va_end(values);                                                   \
        stream_end(&call, &name##_site, CALLER, result > 0 ? result : 0); \
        return result;                                                    \
    }

int __vfprintf_chk(FILE *stream, int level, const char *format, va_list values);

/* clang-format off */
DIRECT(ssize_t, read, (int file, void *data, size_t size), (file, data, size))
DIRECT(ssize_t, __read_chk, (int file, void *data, size_t size, size_t room),
       (file, data, size, room))
DIRECT(ssize_t, write, (int file, const void *data, size_t size), (file, data, size))
DIRECT(ssize_t, pread, (int file, void *data, size_t size, off_t at),
       (file, data, size, at))
DIRECT(ssize_t, pread64, (int file, void *data, size_t size, off64_t at),
       (file, data, size, at))
DIRECT(ssize_t, pwrite, (int file, const void *data, size_t size, off_t at),
       (file, data, size, at))
DIRECT(ssize_t, pwrite64, (int file, const void *data, size_t size, off64_t at),
       (file, data, size, at))
DIRECT(ssize_t, readv, (int file, const struct iovec *parts, int count),
       (file, parts, count))
DIRECT(ssize_t, writev, (int file, const struct iovec *parts, int count),
       (file, parts, count))
DIRECT(int, fsync, (int file), (file))
DIRECT(int, fdatasync, (int file), (file))

STREAM(size_t, fread, stream, result * size,
       (void *data, size_t size, size_t count, FILE *stream), (data, size, count, stream))
STREAM(size_t, __fread_chk, stream, result * size,
       (void *data, size_t room, size_t size, size_t count, FILE *stream),
       (data, room, size, count, stream))
STREAM(char *, fgets, stream, result ? strlen(result) : 0,
       (char *text, int size, FILE *stream), (text, size, stream))
STREAM(size_t, fwrite, stream, result * size,
       (const void *data, size_t size, size_t count, FILE *stream), (data, size, count, stream))
STREAM(int, fputs, stream, result < 0 ? 0 : strlen(text), (const char *text, FILE *stream),
       (text, stream))
STREAM(int, puts, stdout, result < 0 ? 0 : strlen(text) + 1, (const char *text), (text))
STREAM(int, fputc, stream, result != EOF, (int letter, FILE *stream), (letter, stream))
STREAM(int, fflush, stream, 0, (FILE *stream), (stream))

FORMATTING(fprintf, stream, (FILE *stream, const char *format, ...),
           vfprintf(stream, format, values))
FORMATTING(__fprintf_chk, stream, (FILE *stream, int level, const char *format, ...),
           __vfprintf_chk(stream, level, format, values))
FORMATTING(printf, stdout, (const char *format, ...), vfprintf(stdout, format, values))
FORMATTING(__printf_chk, stdout, (int level, const char *format, ...),
           __vfprintf_chk(stdout, level, format, values))
/* clang-format on */

WAIT_SITE(fclose, "io", NULL);

EXPORTED int fclose(FILE *stream)
{
    struct wait wait = {0};
    uint64_t pending = __fwriting(stream) ? __fpending(stream) : 0;
    if (__fwriting(stream))
        wait = wait_begin_for_file(&fclose_site, CALLER, stream->_fileno);
    int result = REAL(fclose)(stream);
    wait_end(&wait, result == 0 ? pending : 0);
    return result;
}

/* Signal handlers call these, and dlsym is not for them. */
__attribute__((constructor)) static void resolve_early(void)
{
    wait_site_real(&read_site);
    wait_site_real(&write_site);
    wait_site_real(&fsync_site);
}
