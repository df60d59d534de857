/* One process: what fm remembers of it, and reading it. scan.c decides when. */
#pragma once
#include "disk_use.h"
#include "parse.h"

/* Less CPU time than this is not worth a place in a frame, until more is added to it. */
#define NOTABLE_CPU_S 0.001

enum { NOT_IN_STAT = 6 };

/* Times are on the frame's monotonic clock; a `_cpu_s` is the process's CPU time at that point. */
struct process {
    int pid;
    bool polled;      /* its clock has been read in this frame */
    bool clockless;   /* and gave nothing */
    bool due;         /* its stat is to be read in this frame */
    bool gone;        /* it has exited */
    bool listed;      /* frames have it */
    bool names_stale; /* they are to be read at the next report */
    bool steady;      /* when it last ran, it had run in the frame before too */
    bool swapped;     /* some of its memory is in swap */
    double cpu_s, ran_at;
    double stat_cpu_s;
    struct proc_stat stat;
    struct fresh *fresh; /* from the reading of a stat until its report */

    double disk_cpu_s;
    struct disk_use disk;
    double gpu_search_at;
    double names_cpu_s, names_at;
    double status_rss_pages;
    uint64_t names_hash;
    struct late_read *late_read;
    double reported[NOT_IN_STAT]; /* stat holds the other figures that frames have */
};

/* The CPU time of a process in one system call and with no file; NAN if there is no such process,
 * if the pid is a thread's, or if the system has no such clocks. */
double process_clock_s(int pid);

/* Starts the record over, for a new process with this pid. */
void process_reset(struct process *process, double now_s);

/* Keeps a stat that has just been read, which makes the process fresh. */
void process_take_stat(struct process *process, const struct proc_stat *stat,
                       const char name[MAX_NAME_BYTES]);

/* Reads whatever else may have changed along with a fresh stat, and adds it all to the frame, which
 * comes `frame_s` after the one before. */
void process_report(struct process *process, struct frame *frame, double frame_s);

/* Frees what the record points to. */
void process_release(struct process *process);
