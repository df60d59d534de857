/* A frame is one raw reading of the machine. Ports fill it, and core/sampler.c hands it to Lua.
 * Flags are numbers too, so that they can be unknown: 1, 0 or NAN. A running total is marked Σ. */
#pragma once
#include <stdbool.h>
#include <stddef.h>

enum { MAX_CORES = 1024, MAX_FANS = 16, MAX_TEMPS = 48, MAX_ARGS = 128, MAX_ARG_BYTES = 512 };

#define BYTES_PER_MB (1024.0 * 1024.0)

struct machine {
    const char *os; /* "linux" or "macos" */
    char model[64]; /* empty if unknown, like the chip */
    char chip[96];
    int cores; /* logical CPUs */
    double ram_mb;
    /* By CPU number, on chips with several kinds: "Performance", "Efficiency". Static storage. */
    const char *core_kinds[MAX_CORES];
};

struct cpu_counters {
    double user_s, system_s, idle_s; /* Σ, over all cores */
    double load[3];
    int core_count; /* the highest CPU number plus one; an offline core's times are NAN */
    double core_busy_s[MAX_CORES], core_idle_s[MAX_CORES]; /* Σ */
};

struct memory_counters {
    double used_mb, app_mb, wired_mb, compressed_mb, cached_mb;
    double swap_used_mb, swap_total_mb;
    double swap_in_mb, swap_out_mb; /* Σ */
    double stall_s;                 /* Σ, Linux */
    const char *pressure;           /* macOS: "normal", "warning" or "critical" */
};

struct fan {
    double rpm, min, max, target;
    double forced; /* flag: held at a speed by hand */
};

struct temp {
    char name[40];
    double c;
};

struct sensors {
    bool partial;   /* slower sensors are still to be read: use these now, and ask again at once */
    double fanless; /* flag: built without a fan, which is more than having none to read */
    int fan_count;
    struct fan fans[MAX_FANS];

    double cpu_c, gpu_c, ssd_c, battery_c;
    int other_count;
    struct temp others[MAX_TEMPS]; /* shown under their own names, never judged */

    const char *thermal_pressure;       /* macOS: "nominal" … "sleeping" */
    double speed_limit_pct;             /* Intel Macs */
    double throttled_s, throttle_count; /* Σ, Linux on Intel */
    double cooling;                     /* flag, Linux: a cooling device is slowing the CPU */

    double gpu_busy_pct;
    double system_w, battery_pct;
    double charging; /* flag */
};

enum proc_figure {
    /* whole numbers */
    PROC_PPID,
    PROC_UID,
    PROC_SID,
    PROC_RESPONSIBLE,
    PROC_FAULTS, /* Σ page faults that waited for the disk */
    /* flags */
    PROC_TTY,
    PROC_KERNEL,
    PROC_ORPHAN, /* macOS: launchd is its parent, but did not start it */
    /* a letter as in ps: 'R', 'S', 'D', 'T' or 'Z' */
    PROC_STATE,
    /* fractions */
    PROC_START,
    PROC_CPU_S,       /* Σ */
    PROC_CHILD_CPU_S, /* Σ */
    PROC_GPU_S,       /* Σ */
    PROC_READ_MB,     /* Σ */
    PROC_WRITE_MB,    /* Σ */
    PROC_RSS_MB,
    PROC_MEM_MB,
    PROC_SPAN_S, /* what this change covers, when that is more than one frame */
    PROC_FIGURES
};

/* NAN is a figure that was not read this time. */
struct proc_figures {
    double of[PROC_FIGURES];
};

/* NULL is a name that the system refused. */
struct proc_names {
    const char *name, *exe, *cwd, *cgroup;
    const char *argv; /* NUL-separated; the frame keeps MAX_ARGS of MAX_ARG_BYTES each */
    size_t argv_size;
};

struct proc_change {
    int pid;
    bool is_new;
    struct proc_figures figures; /* those that changed */
    struct proc_names *names;    /* NULL if unchanged */
};

struct frame {
    double time, awake_s;
    struct cpu_counters cpu;
    struct memory_counters memory;
    double io_stall_s; /* Σ, Linux */
    struct sensors sensors;

    int *exited;
    size_t exited_count, exited_room;
    struct proc_change *changes;
    size_t change_count, change_room;
};

/* Make every reading unknown. A frame starts zeroed, and this also frees its processes. */
void frame_clear(struct frame *frame);
void frame_clear_sensors(struct sensors *sensors);
struct proc_figures frame_no_figures(void);

/* Adds the figures of `now` that differ from `reported`, and brings `reported` up to date: for a
 * new process it starts as frame_no_figures(). Give `names` when the process is new or one of them
 * changed, else NULL. Everything is copied. At most once per pid and frame. */
void frame_add_process(struct frame *frame, int pid, struct proc_figures *reported,
                       const struct proc_figures *now, const struct proc_names *names);

/* A reused pid exits, and is then added as a new process, in the same frame. */
void frame_add_exit(struct frame *frame, int pid);
