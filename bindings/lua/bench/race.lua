-- Runs contenders in turn, and prints the medians side by side.
local gamewire = require "gamewire"

local ROUNDS = 3
local race = { lua = jit and "LuaJIT" or _VERSION }

local function median(values)
    table.sort(values)
    return values[math.ceil(#values / 2)]
end

-- A contender prepares, and returns the function to time and perhaps one that tidies up and a count of its own.
-- CPU is that of all threads.
function race.run(title, count, ours, theirs)
    local cpu, wall = { {}, {} }, { {}, {} }
    for round = 1, ROUNDS do
        for side, prepare in ipairs { ours, theirs } do
            local work, finish, own_count = prepare()
            collectgarbage()
            local cpu_start, wall_start = os.clock(), gamewire.clock_ms()
            work()
            cpu[side][round] = (os.clock() - cpu_start) * 1e9 / (own_count or count)
            wall[side][round] = (gamewire.clock_ms() - wall_start) * 1e6 / (own_count or count)
            if finish then
                finish()
            end
        end
    end
    local a, b, c, d = median(cpu[1]), median(cpu[2]), median(wall[1]), median(wall[2])
    print(("%-8s %-30s CPU %9.1f %9.1f ns %6.2fx   wall %9.1f %9.1f ns %6.2fx"):format(race.lua, title, a, b, b / a,
        c, d, d / c))
end

-- Calls `work` with the address of a `gamewire serve`, which ends with it.
function race.serve(arguments, work)
    local server = assert(io.popen(("echo $$; exec %s serve %s"):format(os.getenv "GAMEWIRE", arguments)))
    local process = server:read "*l"
    local ok, problem = pcall(work, server:read "*l":match "listening on (%S+)")
    os.execute("kill " .. process)
    server:close()
    assert(ok, problem)
end

return race
