#include "host/sharing/capture.h"

#include "host/files.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

enum { PIECE_SIZE = 64 * 1024 };

static void read_back(FILE *file, struct buffer *out) {
    char piece[PIECE_SIZE];
    for (off_t at = 0, size = 0; (size = pread(fileno(file), piece, sizeof piece, at)) > 0;
         at += size) {
        buffer_add(out, (struct span){piece, (size_t)size});
    }
}

/* Files without names, unlike pipes, need no reader while the program runs. */
int capture_program(struct process_plan plan, struct span input, struct buffer *output,
                    struct buffer *errors) {
    const bool is_wanted[] = {input.size > 0, output != NULL, errors != NULL};
    struct buffer *kept[] = {NULL, output, errors};
    int *streams[] = {&plan.input, &plan.output, &plan.errors};
    FILE *files[COUNT_OF(streams)] = {0};
    int fault = 0;
    for (size_t i = 0; i < COUNT_OF(files) && !fault; i++) {
        files[i] = is_wanted[i] ? tmpfile() : NULL;
        *streams[i] = files[i] ? fileno(files[i]) : PROCESS_NOTHING;
        fault = is_wanted[i] && !files[i] ? errno : 0;
    }
    if (!fault && files[0] &&
        (!file_write_all(plan.input, input) || lseek(plan.input, 0, SEEK_SET) != 0)) {
        fault = errno;
    }
    pid_t pid = 0;
    fault = fault ? fault : process_start(&plan, &pid);
    int status = fault ? -1 : process_wait(pid);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        if (files[i] && kept[i]) {
            read_back(files[i], kept[i]);
        }
        if (files[i]) {
            (void)fclose(files[i]);
        }
    }
    errno = fault;
    return status;
}

const char *capture_git(struct arena *arena, const char *directory, const char *const *words) {
    struct buffer output = {0};
    struct process_plan plan = {.words = words, .directory = directory};
    int status = capture_program(plan, (struct span){0}, &output, NULL);
    struct span text = span_trim(arena_take(arena, &output));
    return status == 0 && text.size ? arena_copy(arena, text) : NULL;
}
