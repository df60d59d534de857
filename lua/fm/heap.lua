-- The collector's pace. Lua's own lets the heap double, which is quickest for a command that soon ends.

local heap = {}

---For a command that stays. Frames make little garbage, so collecting at a tenth more costs next to nothing.
---The generational mode holds 1.2 MB more.
function heap.keep_small()
  collectgarbage("incremental", 110, 400)
end

return heap
