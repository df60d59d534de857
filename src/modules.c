#include "modules.h"

#include <lauxlib.h>
#include <lualib.h>
#include <string.h>
#include <zlib.h>

int luaopen_cjson(lua_State *L);

struct inflater {
    z_stream stream;
    unsigned char piece[32 * 1024]; /* most modules fit, and then zlib needs no window */
};

static const char *inflate_piece(lua_State *L, void *data, size_t *size) {
    struct inflater *inflater = data;
    (void)L;
    inflater->stream.next_out = inflater->piece;
    inflater->stream.avail_out = sizeof inflater->piece;
    inflate(&inflater->stream, Z_FINISH); /* after a failure, Lua finds the code cut short */
    *size = sizeof inflater->piece - inflater->stream.avail_out;
    return (const char *)inflater->piece;
}

static int load_code(lua_State *L, const struct module *module) {
    enum { GZIP = 16 };
    struct inflater inflater;
    inflater.stream = (z_stream){.next_in = (Bytef *)module->code, .avail_in = (uInt)module->size};
    inflateInit2(&inflater.stream, GZIP + MAX_WBITS);
    int status = lua_load(L, inflate_piece, &inflater, module->name, "b");
    inflateEnd(&inflater.stream);
    return status;
}

/* Takes the place of package.preload's searcher, so a module costs nothing until it is required. */
static int search_built_in(lua_State *L) {
    const char *name = luaL_checkstring(L, 1);
    if (strcmp(name, "cjson") == 0) {
        lua_pushcfunction(L, luaopen_cjson);
        return 1;
    }
    for (const struct module *module = modules; *module->name; module++) {
        if (strcmp(module->name, name) != 0) continue;
        if (module->open)
            lua_pushcfunction(L, module->open);
        else if (load_code(L, module) != LUA_OK)
            return lua_error(L);
        return 1;
    }
    lua_pushfstring(L, "no built-in module '%s'", name);
    return 1;
}

lua_State *modules_new_state(void) {
    lua_State *L = luaL_newstate();
    if (!L) return NULL;
    luaL_openlibs(L);

    lua_getglobal(L, "package");
    lua_getfield(L, -1, "searchers");
    lua_pushcfunction(L, search_built_in);
    lua_rawseti(L, -2, 1);
    lua_pop(L, 2);
    return L;
}

static int add_traceback(lua_State *L) {
    if (lua_type(L, 1) == LUA_TSTRING) luaL_traceback(L, L, lua_tostring(L, 1), 1);
    return 1;
}

int modules_pcall(lua_State *L, int nargs, int nresults) {
    int handler = lua_gettop(L) - nargs;
    lua_pushcfunction(L, add_traceback);
    lua_insert(L, handler);
    int status = lua_pcall(L, nargs, nresults, handler);
    lua_remove(L, handler);
    return status;
}
