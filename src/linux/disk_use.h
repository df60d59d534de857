/* What a process reads from and writes to disks. The kernel adds a child's whole life to its parent
 * when it is reaped, so the part that the child was already charged is taken out again. */
#pragma once
#include "frame.h"

enum { DISK_READ, DISK_WRITE, DISK_DIRECTIONS };

/* Starts zeroed. In MB. */
struct disk_use {
    double counted[DISK_DIRECTIONS];   /* the kernel's totals; NAN if it refuses them */
    double inherited[DISK_DIRECTIONS]; /* what children have left since they were read */
};

/* Sets the figures of `now` to those reported, plus what is new. */
void disk_use_read(struct disk_use *use, int pid, const struct proc_figures *reported,
                   struct proc_figures *now);
void disk_use_bequeath(const struct disk_use *child, struct disk_use *heir);
