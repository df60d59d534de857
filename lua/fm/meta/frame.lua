---@meta _
-- Frames, as ports and recordings yield them. docs/formats.md says what each field means.

---@class fm.Machine
---@field os "linux"|"macos"
---@field model string?
---@field chip string?
---@field cores integer
---@field ram_mb number?
---@field fanless boolean?
---@field core_kinds string[]? by CPU number plus one

---@class fm.Header
---@field fm_recording integer
---@field machine fm.Machine
---@field uid integer
---@field self integer?

---@class fm.Fan
---@field rpm number?
---@field min number?
---@field max number?
---@field target number?
---@field forced boolean?

---@class fm.Frame
---@field time number
---@field awake_s number
---@field cpu table<string, any>?
---@field memory table<string, any>?
---@field io table<string, any>?
---@field fanless boolean?
---@field fans fm.Fan[]?
---@field temps table<string, any>?
---@field thermal table<string, any>?
---@field gpu table<string, any>?
---@field power table<string, any>?
---@field exited integer[]?
---@field procs table<string, any>[]? what has become unknown is `json.null`; a port gives new ones as `fm.Process`

---@class fm.Source
---@field header fm.Header
---@field read async fun(): fm.Frame? nil at the end of a recording
---@field sensed (fun(): boolean)? whether the sensors have answered yet
