#include "frame.h"

#include "alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

void frame_clear_sensors(struct sensors *sensors) {
    sensors->partial = false;
    sensors->fan_count = sensors->other_count = 0;
    for (int i = 0; i < MAX_FANS; i++)
        sensors->fans[i] = (struct fan){NAN, NAN, NAN, NAN, NAN};
    sensors->fanless = sensors->gpu_busy_pct = NAN;
    sensors->cpu_c = sensors->gpu_c = sensors->ssd_c = sensors->battery_c = NAN;
    sensors->thermal_pressure = NULL;
    sensors->speed_limit_pct = sensors->throttled_s = sensors->throttle_count = NAN;
    sensors->cooling = sensors->system_w = sensors->battery_pct = sensors->charging = NAN;
}

static void clear_cpu(struct cpu_counters *cpu) {
    cpu->user_s = cpu->system_s = cpu->idle_s = NAN;
    cpu->load[0] = cpu->load[1] = cpu->load[2] = NAN;
    cpu->core_count = 0;
    for (int i = 0; i < MAX_CORES; i++)
        cpu->core_busy_s[i] = cpu->core_idle_s[i] = NAN;
}

void frame_clear(struct frame *frame) {
    frame->time = frame->awake_s = frame->io_stall_s = NAN;
    clear_cpu(&frame->cpu);
    frame->memory =
        (struct memory_counters){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NULL};
    frame_clear_sensors(&frame->sensors);

    for (size_t i = 0; i < frame->change_count; i++)
        free(frame->changes[i].names);
    free(frame->changes);
    free(frame->exited);
    frame->changes = NULL;
    frame->exited = NULL;
    frame->change_count = frame->change_room = frame->exited_count = frame->exited_room = 0;
}

struct proc_figures frame_no_figures(void) {
    struct proc_figures figures;
    for (int i = 0; i < PROC_FIGURES; i++)
        figures.of[i] = NAN;
    return figures;
}

/* Writes the arguments within the limits to `out`, each ending in NUL, and returns their size.
 * With no `out` it only measures. */
static size_t copy_arguments(const struct proc_names *names, char *out) {
    size_t size = 0, at = 0;
    for (int count = 0; names->argv && at < names->argv_size && count < MAX_ARGS; count++) {
        size_t length = strnlen(names->argv + at, names->argv_size - at);
        size_t kept = length < MAX_ARG_BYTES ? length : MAX_ARG_BYTES;
        if (out) {
            memcpy(out + size, names->argv + at, kept);
            out[size + kept] = '\0';
        }
        size += kept + 1;
        at += length + 1;
    }
    return size;
}

/* The copy is one block: the struct, then its strings. */
static struct proc_names *copy_names(const struct proc_names *names) {
    struct proc_names copy = *names;
    const char **strings[] = {&copy.name, &copy.exe, &copy.cwd, &copy.cgroup, NULL};
    size_t size = sizeof copy + copy_arguments(names, NULL);
    for (int i = 0; strings[i]; i++)
        size += *strings[i] ? strlen(*strings[i]) + 1 : 0;

    struct proc_names *block = alloc_zeroed(size);
    char *next = (char *)(block + 1);
    for (int i = 0; strings[i]; i++) {
        if (!*strings[i]) continue;
        size_t length = strlen(*strings[i]) + 1;
        *strings[i] = memcpy(next, *strings[i], length);
        next += length;
    }
    copy.argv_size = copy_arguments(names, next);
    copy.argv = copy.argv_size ? next : NULL;
    *block = copy;
    return block;
}

void frame_add_process(struct frame *frame, int pid, struct proc_figures *reported,
                       const struct proc_figures *now, const struct proc_names *names) {
    struct proc_change change = {.pid = pid, .is_new = true, .figures = frame_no_figures()};
    bool changed = names != NULL;
    for (int i = 0; i < PROC_SPAN_S; i++) {
        if (!isnan(reported->of[i])) change.is_new = false;
        if (isnan(now->of[i]) || now->of[i] == reported->of[i]) continue;
        change.figures.of[i] = reported->of[i] = now->of[i];
        changed = true;
    }
    if (!changed) return;

    if (!change.is_new) change.figures.of[PROC_SPAN_S] = now->of[PROC_SPAN_S];
    if (names) change.names = copy_names(names);
    frame->changes =
        alloc_room(frame->changes, &frame->change_room, frame->change_count + 1, sizeof change);
    frame->changes[frame->change_count++] = change;
}

void frame_add_exit(struct frame *frame, int pid) {
    frame->exited =
        alloc_room(frame->exited, &frame->exited_room, frame->exited_count + 1, sizeof pid);
    frame->exited[frame->exited_count++] = pid;
}
