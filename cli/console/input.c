#include "console/input.h"

#include "base/utf16.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIECE_SIZE = 64 * 1024, TICK_MS = 100 };

/* False with errno set. */
static bool read_pieces(int file, struct progress *progress,
                        bool (*take)(void *context, struct span bytes), void *context) {
    char piece[PIECE_SIZE];
    bool is_typed = isatty(file);
    for (;;) {
        if (!is_typed) {
            progress_tick(progress);
        }
        if (poll(&(struct pollfd){.fd = file, .events = POLLIN}, 1, TICK_MS) == 0) {
            continue;
        }
        ssize_t size = read(file, piece, sizeof piece);
        if (size < 0 && (errno == EINTR || errno == EAGAIN)) {
            continue;
        }
        if (size <= 0 || !take(context, (struct span){piece, (size_t)size})) {
            return size >= 0;
        }
        progress->done_bytes += size;
    }
}

void input_stream(struct command_context *command, const char *path,
                  bool (*take)(void *context, struct span bytes), void *context) {
    if (!path && isatty(STDIN_FILENO)) {
        command_reject_usage(command, "%s needs input: an argument, a pipe, or - to type it",
                             command->invocation->command->name);
    }
    if (!command_is_ok(command)) {
        return;
    }
    bool is_standard = !path || strcmp(path, "-") == 0;
    int file = is_standard ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status = {0};
    progress_start(&command->progress, "Reading");
    bool is_open = file >= 0 && fstat(file, &status) == 0;
    command->progress.total_bytes = S_ISREG(status.st_mode) ? status.st_size : 0;
    if (!is_open || !read_pieces(file, &command->progress, take, context)) {
        command->code = error_set(&command->error, SQLITE_ERROR, "cannot read %s: %s",
                                  is_standard ? "standard input" : path, strerror(errno));
    }
    if (!is_standard && file >= 0) {
        (void)close(file);
    }
    progress_clear(&command->progress);
    progress_start(&command->progress, "Working");
}

enum { LONGEST_TEXT = 256 * 1024 * 1024 };

static bool keep(void *buffer, struct span bytes) {
    buffer_add(buffer, bytes);
    return ((struct buffer *)buffer)->size <= LONGEST_TEXT;
}

struct span input_text(struct command_context *command, struct span given, const char *name) {
    if (given.data && !span_is(given, "-")) {
        return given;
    }
    struct buffer input = {0};
    input_stream(command, given.data, keep, &input);
    if (input.size > LONGEST_TEXT) {
        command->code = error_set(&command->error, SQLITE_TOOBIG, "%s is longer than %d MiB", name,
                                  LONGEST_TEXT >> 20);
        buffer_free(&input);
    }
    struct decoder decoder = {0};
    struct buffer decoded = {0};
    buffer_add(&decoded, decoder_feed(&decoder, buffer_span(&input), true));
    decoded.failed |= input.failed || decoder_failed(&decoder);
    decoder_free(&decoder);
    buffer_free(&input);
    struct span text = arena_take(&command->variables.arena, &decoded);
    if (command_is_ok(command) && strlen(text.data) != text.size) {
        command->code = error_set(&command->error, SQLITE_ERROR,
                                  "%s has a NUL byte in it; save it as UTF-8", name);
    }
    span_take(&text, "\xef\xbb\xbf");
    return text;
}
