/* Prints the library's messages and keeps the reasons why features are off. */
#include "record/session/notes.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "record/session/launcher.h"
#include "record/session/state.h"

enum {
    MAX_NOTES = 32,
    NOTE_SIZE = 512,
    LINE_SIZE = 2048,
};

static struct note {
    char feature[64];
    char reason[NOTE_SIZE];
    atomic_bool complete;
} notes[MAX_NOTES];
static atomic_uint note_count;
static bool speaks_for_node;

void notes_start(void)
{
    speaks_for_node = launcher_place().first_on_node;
}

bool notes_speak_for_node(void)
{
    return speaks_for_node;
}

/* Nobody may be reading standard error any more, and that must not end the program. */
static void write_without_sigpipe(const char *line, size_t length)
{
    sigset_t pipe_signal, before;
    sigemptyset(&pipe_signal);
    sigaddset(&pipe_signal, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_signal, &before);
    if (write(STDERR_FILENO, line, length) < 0 && errno == EPIPE)
        sigtimedwait(&pipe_signal, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void notes_print(const char *format, ...)
{
    int saved_errno = errno;
    char line[LINE_SIZE] = "rankprof: ";
    size_t length = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + length, sizeof line - length, format, arguments);
    va_end(arguments);
    for (; line[length]; length++)
        if ((unsigned char)line[length] < ' ' || line[length] == '\177')
            line[length] = '?';
    line[length++] = '\n';
    write_without_sigpipe(line, length);
    errno = saved_errno;
}

/* Returns the reason if it is the feature's first. */
static const char *add_note(const char *feature, const char *format, va_list arguments)
{
    for (size_t i = 0; i < MAX_NOTES; i++)
        if (notes[i].complete && strncmp(notes[i].feature, feature, sizeof notes->feature - 1) == 0)
            return NULL;
    unsigned index = note_count++;
    if (index >= MAX_NOTES)
        return NULL;
    struct note *note = &notes[index];
    snprintf(note->feature, sizeof note->feature, "%s", feature);
    vsnprintf(note->reason, sizeof note->reason, format, arguments);
    note->complete = true;
    return note->reason;
}

void session_note(const char *feature, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    add_note(feature, format, arguments);
    va_end(arguments);
}

void session_warn(const char *feature, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *reason = add_note(feature, format, arguments);
    va_end(arguments);
    if (reason && speaks_for_node)
        notes_print("%s: %s", feature, reason);
}

void notes_save(struct encoder *encoder)
{
    for (size_t i = 0; i < MAX_NOTES; i++)
        if (notes[i].complete)
            ENCODE_ROW(encoder, attributes, encoder_text(encoder, "note"),
                       encoder_text(encoder, notes[i].feature),
                       encoder_text(encoder, notes[i].reason));
}
