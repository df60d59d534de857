---@meta fm.core.json

local json = {}

---@param value any
---@param list table the metatable of a list that may be empty
---@param quote fun(value: string): string for all but plain ASCII
---@return string
function json.encode(value, list, quote) end

return json
