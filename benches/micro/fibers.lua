-- As `@measure` in `fibers.ir`. It prints the sum, and the seconds that the loop took.

---@type integer
local turns = tonumber(arg[1])

---@type fun(): integer
local next_number = coroutine.wrap(function()
  local yield, n = coroutine.yield, 1
  while true do
    yield(n)
    n = n + 1
  end
end)

local sum, start = 0, os.clock()
for _ = 1, turns do
  sum = sum + next_number()
end
print(string.format("%.0f %.9f", sum, os.clock() - start))
