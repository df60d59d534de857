---@meta fm.core.process
-- A process is a userdata that reads and writes like a table, but has only the fields of `fm.Process`.

local process = {}

---A process with those of the fields that a frame may hold.
---@param fields table|fm.Process
---@return fm.Process
function process.new(fields) end

---The same as a table.
---@param fields table|fm.Process
---@return table<string, any>
function process.fields(fields) end

return process
