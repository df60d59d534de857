/* Frames as Lua tables, in the shape that a recording has. */
#pragma once
#include "frame.h"

#include <lua.h>

/* The changes of processes are left out, since there can be too many to push at once. */
void frame_lua_push(lua_State *L, const struct frame *frame);

/* Moves one of them to the frame on top of the stack. */
void frame_lua_move_change(lua_State *L, struct frame *frame, size_t index);

void frame_lua_push_machine(lua_State *L, const struct machine *machine);
