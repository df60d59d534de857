#include "disk_use.h"

#include "procfs.h"

#include <math.h>

void disk_use_read(struct disk_use *use, int pid, const struct proc_figures *reported,
                   struct proc_figures *now) {
    static const char *const keys[] = {"read_bytes:", "write_bytes:"};
    static const enum proc_figure figure[] = {PROC_READ_MB, PROC_WRITE_MB};
    char text[256];
    procfs_read(pid, "io", text, sizeof text);
    for (int i = 0; i < DISK_DIRECTIONS; i++) {
        double counted = parse_keyed(text, keys[i]) / BYTES_PER_MB;
        double new_mb = fmax(counted - use->counted[i] - use->inherited[i], 0);
        use->counted[i] = counted;
        use->inherited[i] = 0;
        if (!isnan(counted)) now->of[figure[i]] = fmax(reported->of[figure[i]], 0) + new_mb;
    }
}

/* An unknown amount leaves the heir's next growth unknown too, and that is not charged. */
void disk_use_bequeath(const struct disk_use *child, struct disk_use *heir) {
    for (int i = 0; i < DISK_DIRECTIONS; i++)
        heir->inherited[i] += child->counted[i] + child->inherited[i];
}
