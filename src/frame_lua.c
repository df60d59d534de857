#include "frame_lua.h"

#include "core/process.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each setter writes to the table on top of the stack, and leaves out what is unknown. */

static void set_number(lua_State *L, const char *key, double value) {
    if (!isfinite(value)) return;
    lua_pushnumber(L, value);
    lua_setfield(L, -2, key);
}

static void set_integer(lua_State *L, const char *key, double value) {
    if (!(fabs(value) < 1e18)) return;
    lua_pushinteger(L, (lua_Integer)value);
    lua_setfield(L, -2, key);
}

static void set_flag(lua_State *L, const char *key, double value) {
    if (isnan(value)) return;
    lua_pushboolean(L, value != 0);
    lua_setfield(L, -2, key);
}

static void set_string(lua_State *L, const char *key, const char *value) {
    if (!value || !*value) return;
    lua_pushstring(L, value);
    lua_setfield(L, -2, key);
}

/* JSON's null, as lua-cjson has it. */
static void push_null(lua_State *L) {
    lua_pushlightuserdata(L, NULL);
}

static void set_numbers(lua_State *L, const char *key, const double *values, int count) {
    if (count == 0) return;
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        if (isfinite(values[i]))
            lua_pushnumber(L, values[i]);
        else
            push_null(L);
        lua_rawseti(L, -2, i + 1);
    }
    lua_setfield(L, -2, key);
}

/* Moves the table on top into the one below it, unless it is empty. */
static void set_section(lua_State *L, const char *key) {
    lua_pushnil(L);
    if (lua_next(L, -2)) {
        lua_pop(L, 2);
        lua_setfield(L, -2, key);
    } else {
        lua_pop(L, 1);
    }
}

static void set_cpu(lua_State *L, const struct cpu_counters *cpu) {
    lua_createtable(L, 0, 6);
    set_number(L, "user_s", cpu->user_s);
    set_number(L, "system_s", cpu->system_s);
    set_number(L, "idle_s", cpu->idle_s);
    set_numbers(L, "load", cpu->load, isnan(cpu->load[0]) ? 0 : 3);
    set_numbers(L, "core_busy_s", cpu->core_busy_s, cpu->core_count);
    set_numbers(L, "core_idle_s", cpu->core_idle_s, cpu->core_count);
    set_section(L, "cpu");
}

static void set_memory(lua_State *L, const struct memory_counters *memory) {
    lua_createtable(L, 0, 11);
    set_number(L, "used_mb", memory->used_mb);
    set_number(L, "app_mb", memory->app_mb);
    set_number(L, "wired_mb", memory->wired_mb);
    set_number(L, "compressed_mb", memory->compressed_mb);
    set_number(L, "cached_mb", memory->cached_mb);
    set_number(L, "swap_used_mb", memory->swap_used_mb);
    set_number(L, "swap_total_mb", memory->swap_total_mb);
    set_number(L, "swap_in_mb", memory->swap_in_mb);
    set_number(L, "swap_out_mb", memory->swap_out_mb);
    set_number(L, "stall_s", memory->stall_s);
    set_string(L, "pressure", memory->pressure);
    set_section(L, "memory");
}

static void set_fans(lua_State *L, const struct sensors *sensors) {
    set_flag(L, "fanless", sensors->fanless);
    lua_createtable(L, sensors->fan_count, 0);
    for (int i = 0; i < sensors->fan_count; i++) {
        const struct fan *fan = &sensors->fans[i];
        lua_createtable(L, 0, 4);
        set_number(L, "rpm", fan->rpm);
        set_number(L, "min", fan->min);
        set_number(L, "max", fan->max);
        set_number(L, "target", fan->target);
        set_flag(L, "forced", fan->forced);
        lua_rawseti(L, -2, i + 1);
    }
    set_section(L, "fans");
}

static void set_temps(lua_State *L, const struct sensors *sensors) {
    lua_newtable(L);
    set_number(L, "cpu_c", sensors->cpu_c);
    set_number(L, "gpu_c", sensors->gpu_c);
    set_number(L, "ssd_c", sensors->ssd_c);
    set_number(L, "battery_c", sensors->battery_c);
    lua_createtable(L, 0, sensors->other_count);
    for (int i = 0; i < sensors->other_count; i++)
        set_number(L, sensors->others[i].name, sensors->others[i].c);
    set_section(L, "others");
    set_section(L, "temps");
}

static void set_sensors(lua_State *L, const struct sensors *sensors) {
    set_fans(L, sensors);
    set_temps(L, sensors);

    lua_newtable(L);
    set_string(L, "pressure", sensors->thermal_pressure);
    set_number(L, "speed_limit_pct", sensors->speed_limit_pct);
    set_number(L, "throttled_s", sensors->throttled_s);
    set_number(L, "throttle_count", sensors->throttle_count);
    set_flag(L, "cooling", sensors->cooling);
    set_section(L, "thermal");

    lua_newtable(L);
    set_number(L, "busy_pct", sensors->gpu_busy_pct);
    set_section(L, "gpu");

    lua_newtable(L);
    set_number(L, "system_w", sensors->system_w);
    set_number(L, "battery_pct", sensors->battery_pct);
    set_flag(L, "charging", sensors->charging);
    set_section(L, "power");
}

/* Names travel together, so one that has become unreadable must say so. */
static void set_name(lua_State *L, const char *key, const char *value) {
    if (value)
        lua_pushstring(L, value);
    else
        push_null(L);
    lua_setfield(L, -2, key);
}

static void set_names(lua_State *L, const struct proc_names *names) {
    set_name(L, "name", names->name);
    set_name(L, "exe", names->exe);
    set_name(L, "cwd", names->cwd);
    set_string(L, "cgroup", names->cgroup);
    if (!names->argv) {
        set_name(L, "argv", NULL);
        return;
    }
    lua_newtable(L);
    lua_Integer count = 0;
    for (size_t at = 0; at < names->argv_size; at += strlen(names->argv + at) + 1) {
        lua_pushstring(L, names->argv + at);
        lua_rawseti(L, -2, ++count);
    }
    lua_setfield(L, -2, "argv");
}

static void push_change(lua_State *L, const struct proc_change *change) {
    static const char *const keys[PROC_FIGURES] = {
        "ppid",   "uid",     "sid",      "responsible", "faults", "tty",
        "kernel", "orphan",  "state",    "start",       "cpu_s",  "child_cpu_s",
        "gpu_s",  "read_mb", "write_mb", "rss_mb",      "mem_mb", "span_s"};
    /* A new process goes into the snapshot as it is. */
    if (change->is_new)
        process_lua_new(L);
    else
        lua_createtable(L, 0, 4);
    set_integer(L, "pid", change->pid);
    for (int i = 0; i < PROC_FIGURES; i++) {
        double value = change->figures.of[i];
        if (isnan(value)) continue;
        if (i < PROC_TTY)
            set_integer(L, keys[i], value);
        else if (i < PROC_STATE)
            set_flag(L, keys[i], value);
        else if (i == PROC_STATE)
            set_string(L, keys[i], (char[]){(char)value, '\0'});
        else
            set_number(L, keys[i], value);
    }
    if (change->names) set_names(L, change->names);
}

static void set_processes(lua_State *L, const struct frame *frame) {
    lua_createtable(L, (int)frame->exited_count, 0);
    for (size_t i = 0; i < frame->exited_count; i++) {
        lua_pushinteger(L, frame->exited[i]);
        lua_rawseti(L, -2, (lua_Integer)i + 1);
    }
    set_section(L, "exited");

    if (frame->change_count == 0) return;
    lua_createtable(L, (int)frame->change_count, 0);
    lua_setfield(L, -2, "procs");
}

void frame_lua_move_change(lua_State *L, struct frame *frame, size_t index) {
    struct proc_change *change = &frame->changes[index];
    lua_getfield(L, -1, "procs");
    push_change(L, change);
    free(change->names);
    change->names = NULL;
    lua_rawseti(L, -2, (lua_Integer)index + 1);
    lua_pop(L, 1);
}

void frame_lua_push(lua_State *L, const struct frame *frame) {
    lua_createtable(L, 0, 13);
    set_number(L, "time", frame->time);
    set_number(L, "awake_s", frame->awake_s);
    set_cpu(L, &frame->cpu);
    set_memory(L, &frame->memory);
    lua_newtable(L);
    set_number(L, "stall_s", frame->io_stall_s);
    set_section(L, "io");
    set_sensors(L, &frame->sensors);
    set_processes(L, frame);
}

void frame_lua_push_machine(lua_State *L, const struct machine *machine) {
    lua_newtable(L);
    set_string(L, "os", machine->os);
    set_string(L, "model", machine->model);
    set_string(L, "chip", machine->chip);
    set_integer(L, "cores", machine->cores);
    set_integer(L, "ram_mb", round(machine->ram_mb));

    int count = MAX_CORES;
    while (count > 0 && !machine->core_kinds[count - 1])
        count--;
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_pushstring(L, machine->core_kinds[i] ? machine->core_kinds[i] : "");
        lua_rawseti(L, -2, i + 1);
    }
    set_section(L, "core_kinds");
}
