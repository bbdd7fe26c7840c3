-- Ciphers, lookups by grouped ids, nested lists and grown files, each small and large; and the slowest single calls.
local gamewire = require "gamewire"
local race = require "race"

local LOOKUPS, KEY = 200000, ("k"):rep(16)
local PLAIN = "length:u16be command:u16be body"
local scratch = assert(os.getenv "SCRATCH")

local function timing(work)
    return function() return work end
end

local function open(rows, suffix)
    local outline = dofile(("%s/%d.lua"):format(scratch, rows))
    return function()
        return assert(gamewire.open_tables { path = ("%s/%d%s.gwt"):format(scratch, rows, suffix), outline = outline })
    end
end

local function race_lookups(items)
    local by_id, ids = {}, {}
    for item in items:rows() do
        by_id[item.id] = items:copy(item)
    end
    for i = 1, LOOKUPS do
        ids[i] = items:at(math.random(#items)).id
    end
    local sum = 0
    local in_lua = timing(function() for i = 1, LOOKUPS do sum = sum + by_id[ids[i]].price end end)
    race.run(("find, grouped ids, %d"):format(#items), LOOKUPS,
        timing(function() for i = 1, LOOKUPS do sum = sum + items:find(ids[i]).price end end), in_lua)
    race.run(("cell, grouped ids, %d"):format(#items), LOOKUPS,
        timing(function() for i = 1, LOOKUPS do sum = sum + items:cell("price", ids[i]) end end), in_lua)
end

-- The peer builds the same tables with constructors.
local function race_drops(monsters, count)
    local kept = {}
    race.run(("a struct in a list of %d"):format(count), 40000, timing(function()
        for _ = 1, 40000 / count do
            kept[1] = monsters:cell("drops", count)
        end
    end), timing(function()
        for _ = 1, 40000 / count do
            local drops = {}
            for i = 1, count do
                drops[i] = { item = i, count = 1, odds = { 1, 2 } }
            end
            kept[1] = drops
        end
    end))
    assert(#kept[1] == count)
end

-- The least of five times for each row, so that what remains is the call's own and not the machine's.
local function show_slowest_find(rows)
    local least, clock = {}, gamewire.clock_ms
    for _ = 1, 5 do
        local items = open(rows, "")().items
        collectgarbage()
        collectgarbage "stop"
        for i = 1, rows do
            local id = items:cell("id", (math.floor(i * 7919 % rows / 200) + 1) * 10000 + i * 7919 % 200 + 1)
            local start = clock()
            items:find(id)
            least[i] = math.min(least[i] or math.huge, clock() - start)
        end
        collectgarbage "restart"
    end
    table.sort(least)
    print(("%-8s the slowest find among %d rows: %.0f us"):format(race.lua, rows, least[rows] * 1000))
end

for _, case in ipairs { { 2000, 4 }, { 200000, 400 } } do
    local rows, drops = case[1], case[2]
    show_slowest_find(rows)
    race.run(("open grown, own; %d"):format(rows), 1, timing(open(rows, "-grown")), timing(open(rows, "")))
    race_drops(open(rows, "-grown")().monsters, drops)
    race_lookups(open(rows, "-grown")().items)
end

-- Times either the sends, or the poll once their echoes have all come.
local function echoing(url, layout, size, count, times_sending)
    return function()
        local client, handled, body = assert(gamewire.client { custom_layout = layout }), 0, ("x"):rep(size)
        client:on(1, function() handled = handled + 1 end)
        assert(client:connect(url))
        local function send()
            for _ = 1, count do
                assert(client:send(1, body))
            end
        end
        local function wait()
            repeat until client:stats().packets_received == count
        end
        local function poll()
            repeat client:poll() until handled == count
        end
        repeat client:poll() until client:is_connected()
        for _, step in ipairs(times_sending and { send, wait, poll } or { send, wait }) do
            step()
        end
        return times_sending and send or poll, function() client:destroy() end
    end
end

local cipher = PLAIN .. " cipher=aes-gcm(body)"
race.serve(("--layout '%s' --cipher-key %s"):format(cipher, ("6b"):rep(16)), function(cipher_url)
    race.serve(("--layout '%s'"):format(PLAIN), function(plain_url)
        local keys = { key = KEY }
        local with = assert(gamewire.layout { text = cipher, send_cipher = keys, receive_cipher = keys })
        for _, case in ipairs { { 32, 10000 }, { 4096, 500 } } do
            local size, count = case[1], case[2]
            for _, job in ipairs { "send", "receive" } do
                race.run(("%s %d B; GCM, plain"):format(job, size), count,
                    echoing(cipher_url, with, size, count, job == "send"),
                    echoing(plain_url, gamewire.layout(PLAIN), size, count, job == "send"))
            end
        end
    end)
end)
