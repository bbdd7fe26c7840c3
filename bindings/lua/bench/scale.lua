-- Each job at one size and at ten times that, against `gamewire serve`. The cost of a unit should not grow.
local gamewire = require "gamewire"
local race = require "race"

local PACKETS, BODY = 50000, ("x"):rep(32)
local url

local function poll_until(client, condition)
    while not condition() do
        assert(client:wait(10000))
        client:poll()
    end
end

-- A job prepares, and returns the function to time and how many units that does.
local function run(title, size, job)
    local function at(count)
        return function()
            local client = assert(gamewire.client { send_queue_bytes = 64 * 2 ^ 20 })
            assert(client:connect(url))
            poll_until(client, function() return client:is_connected() end)
            local work, units = job(client, count)
            return work, function() client:destroy() end, units
        end
    end
    race.run(("%s %d, %d"):format(title, size, size * 10), nil, at(size), at(size * 10))
end

local function ask(client, count, body)
    local answered = 0
    local function on_reply(reply)
        assert(#reply.body == #body)
        answered = answered + 1
    end
    for _ = 1, count do
        assert(client:request(1, body, on_reply))
    end
    poll_until(client, function() return answered == count end)
end

local function add_handlers(client, count, handler)
    for command = 1, count do
        client:on(command, handler)
    end
end

race.serve("", function(address)
    url = address
    run("a request of", 1000, function(client, count)
        return function() ask(client, count, BODY) end, count
    end)
    run("adding handlers", 100, function(client, count)
        return function() add_handlers(client, count, print) end, count
    end)
    run("a packet among", 100, function(client, count)
        local handled = 0
        add_handlers(client, count, function() handled = handled + 1 end)
        for _ = 1, PACKETS do
            assert(client:send(math.random(count)))
        end
        repeat until client:stats().receive_queue_packets == PACKETS
        return function() poll_until(client, function() return handled == PACKETS end) end, PACKETS
    end)
    run("a KiB echoed of", 1638, function(client, kibibytes)
        local body = ("x"):rep(kibibytes * 1024)
        return function() ask(client, 1, body) end, kibibytes
    end)
    run("a send of", 10000, function(client, count)
        return function()
            for _ = 1, count do
                assert(client:send(1, BODY))
            end
        end, count
    end)
end)
