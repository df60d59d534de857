#include "roster.h"

#include "procfs.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>

enum { MAX_ROUNDS = 4 };

/* Sets of pids whose children need another look. */
static struct pid_table reapers; /* have collected a child's CPU time */
static struct pid_table ended;   /* have left their children to be adopted */

static void remember(struct pid_table *pids, int pid) {
    if (!pid_table_find(pids, pid)) pid_table_add(pids, pid, sizeof pid);
}

static void forget(struct pid_table *pids) {
    while (pids->count > 0)
        free(pids->records[--pids->count]);
}

void roster_begin(struct roster *roster, struct frame *frame) {
    *roster = (struct roster){
        .table = roster->table, .frame = frame, .now_s = frame->awake_s, .before_s = roster->now_s};
}

void roster_each(struct roster *roster, void (*visit)(struct roster *, struct process *)) {
    for (size_t i = 0; i < roster->table.count; i++) {
        struct process *process = roster->table.records[i];
        if (!process->gone) visit(roster, process);
    }
}

void roster_add(struct roster *roster, int pid) {
    struct process *process = pid_table_find(&roster->table, pid);
    if (!process) {
        process = pid_table_add(&roster->table, pid, sizeof *process);
        process_reset(process, roster->now_s);
    }
    process->due = true;
}

static void set_cpu(struct roster *roster, struct process *process, double cpu_s) {
    if (cpu_s <= process->cpu_s) return;
    roster->explained_s += cpu_s - process->cpu_s;
    process->cpu_s = cpu_s;
    if (process->ran_at != roster->now_s) process->steady = process->ran_at == roster->before_s;
    process->ran_at = roster->now_s;
}

void roster_poll(struct roster *roster, struct process *process) {
    if (process->polled) return;
    process->polled = true;
    double cpu_s = process_clock_s(process->pid);
    process->clockless = isnan(cpu_s);
    if (cpu_s >= process->cpu_s)
        set_cpu(roster, process, cpu_s);
    else
        process->due = true; /* it has exited, and perhaps the pid is another's */
}

/* Who has reaped it: the parent, or the next ancestor if that has gone as well. */
static struct process *heir_of(struct roster *roster, struct process *process) {
    for (long steps = 0; steps <= roster->gone; steps++) {
        process = pid_table_find(&roster->table, process->stat.ppid);
        if (!process || !process->gone) break;
    }
    return process;
}

/* The heir is read after this, so that the child's CPU time reaches it in the same frame. */
static void note_exit(struct roster *roster, struct process *process) {
    if (!process->listed) return;
    frame_add_exit(roster->frame, process->pid);
    remember(&ended, process->pid);
    /* Its heir will show all this again. */
    roster->explained_s -= process->cpu_s + process->stat.child_ticks * procfs.tick_s;
    struct process *heir = heir_of(roster, process);
    if (!heir) return;
    heir->due = true;
    disk_use_bequeath(&process->disk, &heir->disk);
}

static void note_failure(struct roster *roster, struct process *process, int err) {
    /* One that hidepid keeps from fm is as good as gone. */
    if (err == -ESRCH || err == -EPERM || err == -EACCES) {
        note_exit(roster, process);
        process->gone = true;
        roster->gone++;
    } else {
        process->due = true;
    }
}

static void note_changes(struct process *process, const struct proc_stat *stat) {
    if (stat->child_ticks != process->stat.child_ticks) remember(&reapers, process->pid);
    if (stat->state == 'Z' && process->stat.state != 'Z') remember(&ended, process->pid);
    if (stat->image != process->stat.image) process->names_stale = true;
}

static void read_if_due(struct roster *roster, struct process *process) {
    if (!process->due) return;
    roster_poll(roster, process);
    struct proc_stat stat;
    char name[MAX_NAME_BYTES];
    int err = procfs_stat(process->pid, &stat, name);
    if (err) {
        note_failure(roster, process, err);
        return;
    }
    if (process->listed && stat.start_ticks != process->stat.start_ticks) {
        note_exit(roster, process);
        process_reset(process, roster->now_s);
        roster_poll(roster, process);
    }
    if (process->listed) note_changes(process, &stat);
    if (process->clockless) set_cpu(roster, process, stat.own_ticks * procfs.tick_s);
    roster->explained_s += (stat.child_ticks - process->stat.child_ticks) * procfs.tick_s;
    process_take_stat(process, &stat, name);
}

/* A child may have been reaped since its clock was read, or have been left to another parent. */
static void follow_parent(struct roster *roster, struct process *process) {
    if (pid_table_find(&ended, process->stat.ppid)) process->due = true;
    if (!pid_table_find(&reapers, process->stat.ppid)) return;
    process->polled = false;
    roster_poll(roster, process);
}

void roster_read_due(struct roster *roster) {
    roster_each(roster, read_if_due);
    for (int round = 0; round < MAX_ROUNDS && ended.count + reapers.count > 0; round++) {
        roster_each(roster, follow_parent);
        forget(&ended);
        forget(&reapers);
        roster_each(roster, read_if_due);
    }
}

static bool finish(void *record, void *context) {
    const struct roster *roster = context;
    struct process *process = record;
    if (process->gone)
        process_release(process);
    else if (process->fresh)
        process_report(process, roster->frame, roster->now_s - roster->before_s);
    process->polled = false;
    return !process->gone;
}

void roster_finish(struct roster *roster) {
    pid_table_sweep(&roster->table, finish, roster);
}
