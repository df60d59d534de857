-- The report as data: what `fm --once --json` prints.

local json = require("fm.json")
local rank = require("fm.rank")
local safety = require("fm.diagnose.safety")
local units = require("fm.units")

local report = {}

local NULL = json.null
local GAUGES = {
  "fan_rpm",
  "fan_duty_pct",
  "throttle_pct",
  "thermal_pressure",
  "cpu_temp_c",
  "cpu_pct",
  "unexplained_pct",
  "gpu_pct",
  "mem_used_pct",
  "swap_used_pct",
  "load1",
  "system_w",
}

---@param value any
---@param places integer?
---@return any
local function figure(value, places)
  if type(value) == "number" then return units.round(value, places or 1) end
  return value == nil and NULL or value
end

---@generic T
---@param items T[]
---@return T[]
local function list(items)
  return json.list(table.move(items, 1, #items, 1, {}))
end

---A row's or an app's name, with the folder that tells it from other copies.
---@param item { name: string, project: string? }
---@return string
function report.label(item)
  return item.project and ("%s · %s"):format(item.name, item.project) or item.name
end

---The verdict's evidence, with the culprit's folder where no row shows it.
---@param verdict fm.Verdict
---@return string[]
function report.evidence(verdict)
  local lines = list(verdict.evidence)
  lines[#lines + 1] = verdict.project and "The culprit's folder is " .. verdict.project
  return lines
end

---@param verdict fm.Verdict
---@return table
function report.verdict(verdict)
  return {
    kind = verdict.kind,
    severity = verdict.severity,
    headline = verdict.headline,
    evidence = report.evidence(verdict),
    pids = list(verdict.pids),
  }
end

---@param row fm.CloseRow
---@return table
local function row_data(row)
  return {
    name = report.label(row),
    pids = list(row.pids),
    cpu_pct = figure(row.cpu_pct),
    mem_mb = figure(row.mem_mb),
    why = row.why,
    cost = row.cost,
  }
end

---@param s fm.Snapshot
---@param process fm.Process
---@return table
function report.process(s, process)
  return {
    pid = process.pid,
    ppid = figure(process.ppid),
    comm = process.program.command,
    group = process.app.name,
    category = process.app.category,
    closeable = safety.closeable(s, process),
    cpu_pct = figure(s.observed_s > 0 and process.cpu_pct or nil),
    rss_mb = figure(process.rss_mb),
    mem_mb = figure(process.mem_mb),
    age_h = figure(process.start and math.max(0, s.time - process.start) / 3600, 2),
  }
end

---@param s fm.Snapshot
---@return table
function report.gauges(s)
  local gauges = {}
  for _, name in ipairs(GAUGES) do
    gauges[name] = figure(s.gauges[name], name == "load1" and 2 or 1)
  end
  return gauges
end

---@param process fm.Process
---@return number
local function by_cpu_now(process)
  return process.cpu_pct or -1
end

---@param s fm.Snapshot
---@param diagnosis fm.Diagnosis
---@return table
function report.data(s, diagnosis)
  local close, processes = json.list(), json.list()
  for i, row in ipairs(diagnosis.close) do
    close[i] = row_data(row)
  end
  for i, process in ipairs(rank.all(s.processes, by_cpu_now)) do
    processes[i] = report.process(s, process)
  end
  return {
    fm_report = 1,
    time = s.time,
    machine = s.machine,
    gauges = report.gauges(s),
    verdict = report.verdict(diagnosis.verdict),
    close = close,
    advice = list(diagnosis.advice),
    processes = processes,
  }
end

return report
