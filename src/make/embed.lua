-- embed.lua FILE...: writes the C table of fm's modules (src/modules.h) to stdout.
-- src/core/NAME.c is the binding fm.core.NAME; lua/A/B.lua and lua/A/B/init.lua are A.B, as bytecode.

local entries = {} ---@type string[]

---@param path string
local function add_binding(path)
  local name = path:match("([%w_]+)%.%a+$")
  print(("int luaopen_fm_core_%s(lua_State *L);"):format(name))
  entries[#entries + 1] = ('{.name = "fm.core.%s", .open = luaopen_fm_core_%s},'):format(name, name)
end

---@param path string
local function add_lua(path)
  local name = path:gsub("^.*lua/fm/", "fm/"):gsub("%.lua$", ""):gsub("/init$", ""):gsub("/", ".")
  local code = string.dump(assert(loadfile(path)))
  local literal = code:gsub(".", function(byte)
    return ("\\%o"):format(byte:byte())
  end)
  entries[#entries + 1] = ('{.name = "%s", .size = %d, .code = "%s"},'):format(name, #code, literal)
end

print('#include "modules.h"')
for _, path in ipairs(arg) do
  local add = path:match("%.lua$") and add_lua or add_binding
  add(path)
end
print(("const struct module modules[] = {\n%s\n{.size = 0}};"):format(table.concat(entries, "\n")))
