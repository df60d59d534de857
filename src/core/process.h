/* A process as Lua sees it; see process.c. */
#pragma once
#include <lua.h>

/* Pushes one with no fields yet. They are set as a table's are. */
void process_lua_new(lua_State *L);
