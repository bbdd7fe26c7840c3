local gamewire = require "gamewire"
local support = require "support"
local test, equal, raises = support.test, support.equal, support.raises
local serve, connect, poll_for, poll_until = support.serve, support.connect, support.poll_for, support.poll_until
local collector, recorder = support.collector, support.recorder

local function spawn(body)
    local thread = coroutine.create(body)
    assert(coroutine.resume(thread))
    return thread
end

test("handlers get bodies or values in order, between the connected and closed events", function()
    for _, threadless in ipairs { false, true } do
        local client, events = connect(serve(), { threadless = threadless })
        local calls, record = recorder()
        client:on(1, record)
        client:on(2, "u32le string f32le", record)
        client:on_fallback(record)
        assert(client:send(1, "a\0b"))
        assert(client:send_packed(2, "u32le string f32le", 7, "wolf", 0.5))
        assert(client:send(3))
        assert(client:send_latest(5, 1, "latest"))
        client:half_close()
        poll_for(client, events, 2)
        equal(calls, { { "a\0b", 1 }, { 7, "wolf", 0.5 }, { "", 3 }, { "latest", 1 } })
        equal({ events[1].type, events[2].type, events[2].reason, events[2].status },
            { "connected", "closed", "by_server", "ok" })
        equal({ client:stats().packets_received, client:command_stats()[1].bytes_sent }, { 4, 9 })
        equal(select(3, client:send(1, "late")), "not_connected")
    end
end)

test("a mistake in a call is an error that names it, and a refusal is a result", function()
    raises("no option 'reconect'; the options are layout, on_event", gamewire.client, { reconect = true })
    raises("reconnect must be a boolean, not number", gamewire.client, { reconnect = 1 })
    raises("close_timeout_ms must be an integer from 0 to 4294967295", gamewire.client, { close_timeout_ms = -1 })
    raises("expected a gamewire tls", gamewire.client, { tls = gamewire.layout "leaf" })
    raises("ends in an integer", gamewire.client, { read_reply_id = "string" })
    equal(select(3, gamewire.client "length:u17 body"), "syntax")
    local client = connect(serve())
    raises("call its methods with ':'", client.send, 1, "body")
    raises("the body must be a string, not table", client.send, client, 1, {})
    raises("no option 'timeout'", client.request, client, 1, "", print, { timeout = 1 })
    client:on(1, print)
    raises("command 1: it has a handler already", client.on, client, 1, print)
    equal({ client:off(1), client:off(1) }, { true, false })
    equal(select(3, client:send(65536, "")), "too_large")
end)

test("off and pause hold from the very next packet", function()
    local client, events = connect(serve())
    local bodies, add = collector()
    client:on(1, function(body)
        add(body)
        client:pause_dispatch()
    end)
    client:send(1, "a")
    client:send(1, "b")
    client:send(1, "c")
    support.wait_for_packets(client, 3)
    client:poll()
    client:poll()
    equal(bodies, { "a" })
    client:off(1)
    client:on(1, "bytes1", function(body)
        add(body:upper())
        client:off(1)
    end)
    client:resume_dispatch()
    poll_for(client, events, 2)
    equal({ bodies, events[2].type, events[2].command }, { { "a", "B" }, "unhandled", 1 })
end)

test("a poll starts no handler once its budget is spent", function()
    local client = connect(serve())
    local calls = 0
    client:on(1, function()
        calls = calls + 1
        local start = gamewire.clock_ms()
        repeat until gamewire.clock_ms() > start + 2
    end)
    for _ = 1, 3 do
        client:send(1)
    end
    support.wait_for_packets(client, 3)
    repeat
        assert(client:poll(1000))
    until calls > 0
    equal(calls, 1)
end)

test("a request's handler gets its reply, or why there is none", function()
    local client = connect(serve("", "on 1 reply 2 pong"))
    local calls, record = recorder()
    local handle = assert(client:request(1, "ping", record))
    local reply = poll_for(client, calls, 1)[1][1]
    equal({ reply.body, reply.command, reply.handle }, { "pong", 2, handle })
    local clock = gamewire.server_clock()
    clock:add(reply, 1000000)
    assert(clock:now_ms() >= 1000000)

    handle = assert(client:request(3, nil, record, { exclusive = true }))
    equal({ client:is_waiting(3), client:is_waiting(1), client:is_waiting() }, { true, false, true })
    equal(select(3, client:request(3, nil, record, { exclusive = true })), "exists")
    equal({ client:cancel(handle), client:cancel(handle) }, { true, false })
    equal(poll_for(client, calls, 2)[2][3], "cancelled")
    client:request(3, nil, record, { timeout_ms = 1 })
    equal(poll_for(client, calls, 3)[3][3], "timeout")
end)

test("replies pair by an id in the body, or by command 0", function()
    local script = "on 1 send 5 \\x00\\x08other\non 1 send 5 \\x00\\x07mine\non 2 send 0 zero"
    local client = connect(serve("--layout leaf", script), { layout = "leaf", read_reply_id = "skip1 u8" })
    local replies, add = collector()
    client:request(1, "", add, { id = 7 })
    client:request(2, "", add, { reply_command = 0 })
    poll_for(client, replies, 2)
    equal({ replies[1].body, replies[2].body }, { "\0\7mine", "zero" })
end)

test("coroutines await their own replies, whoever else resumes them", function()
    local client = connect(serve("", "on 1 echo\non 2 close"))
    local results, record = recorder()
    for i = 1, 50 do
        local thread = spawn(function()
            record(client:await(1, "first " .. i).body, client:await(1, "second " .. i).body)
        end)
        assert(coroutine.resume(thread, "from a scheduler"))
    end
    for i, result in ipairs(poll_for(client, results, 50)) do
        equal(result, { "first " .. i, "second " .. i })
    end
    spawn(function()
        record(select(3, client:await(2)))
    end)
    equal(poll_for(client, results, 51)[51], { "not_connected", true })
    raises("await needs a coroutine", client.await, client, 1)
end)

test("a request without a connection has the cause, in the binding's words", function()
    local client = assert(gamewire.client())
    local results, record = recorder()
    assert(client:connect(serve("", "on 2 echo")))
    client:request(1, "", record)
    client:request(2, "", function()
        client:simulate_disconnect()
    end)
    local cause = "the connection was cut by client:simulate_disconnect"
    equal(poll_for(client, results, 1)[1], { nil, cause, "not_connected", true })
    assert(select(2, client:request(1, "", record)):find(cause, 1, true))
    assert(select(2, client:save_capture "unused"):find "set flight_recorder_ms in the client's options")
    client:destroy()
end)

test("a scheduler's coroutine stops awaiting a client that was destroyed", function()
    local client = connect(serve("", "on 2 echo"))
    local step = coroutine.wrap(function()
        return select(3, client:await(1, "", { resume = false }))
    end)
    equal(step(), nil)
    client:destroy()
    equal(step(), "cancelled")
end)

test("a coroutine that a scheduler resumes is left to it", function()
    local client = connect(serve())
    local step = coroutine.wrap(function()
        return client:await(1, "late", { resume = false, timeout_ms = 20000 }).body
    end)
    step()
    poll_until(client, function()
        return not client:is_waiting()
    end)
    equal(step(), "late")
end)

test("after a handler's error the closed handler can still connect", function()
    local url, results = serve("", "on 1 close"), {}
    local client = connect(url, { reconnect = true, on_event = function(event, from)
        if event.type == "closed" then
            results[1] = { from:connect(url) }
        end
    end })
    assert(client:request(1, "", assert))
    raises("the server closed", poll_for, client, results, 1)
    equal(poll_for(client, results, 1), { { true } })
end)

test("a computed time is clamped, and what would be lost is refused", function()
    local client = gamewire.client()
    equal({ client:poll(1666.6), client:poll(-3), client:wait(-0.5) }, { false, false, false })
    raises("does not fit", gamewire.pack, "f32le", 1e39)
    raises("plain table", gamewire.tls, setmetatable({}, { __index = { pins = {} } }))
end)

test("fields go out and come back exactly", function()
    local layout = "length:u16le command:u8 session:u64le zone:i16le token:bytes3 body"
    local client = connect(serve("--layout '" .. layout .. "'"), { layout = layout })
    local calls, record = recorder()
    client:on(1, function()
        record(client:field("session", true), client:field "zone", client:field "token")
    end)
    assert(client:set_field("session", "18446744073709551613"))
    assert(client:send(1, "", { zone = -5, token = { bytes = "ab" } }))
    assert(client:send(1, "", { zone = 6 }))
    equal(poll_for(client, calls, 2),
        { { "18446744073709551613", -5, "ab\0" }, { "18446744073709551613", 6, "\0\0\0" } })
    raises("only in the handler", client.field, client, "zone")
    assert(select(2, client:send(1, "", { zome = 1 })):find "zome")
end)

test("the login goes first on each connection, and a lost one is tried again", function()
    local bodies, add = collector()
    local types = {}
    local client = connect(serve("", "on 9 reset\non any echo"), {
        has_login = true, reconnect = true, reconnect_delay_ms = 1,
        on_event = function(event, client)
            types[#types + 1] = event.type
            if event.type == "connected" then
                client:send(1, "play")
                client:send_login(1, "hello")
                spawn(function()
                    add(client:await(2, "login", { login = true }).body)
                    client:finish_login()
                end)
            end
        end,
    })
    client:on(1, add)
    poll_for(client, bodies, 3)
    client:send(9)
    equal(poll_for(client, bodies, 6), { "hello", "login", "play", "hello", "login", "play" })
    equal(types, { "connected", "closed", "reconnecting", "connected" })
end)

test("heartbeats flow, also after a suspend and on a bad network, and silence ends the connection", function()
    local client = connect(serve(), { loop = gamewire.loop() })
    local beats, add = collector()
    client:on(23, add)
    assert(client:set_network { delay_ms = 5, loss_percent = 0.0 })
    assert(client:set_heartbeat { command = 23, body = "beat", interval_ms = 5, timeout_ms = gamewire.FOREVER })
    client:suspend()
    client:resume()
    client:network_changed()
    equal(poll_for(client, beats, 3)[3], "beat")
    poll_until(client, function() return client:stats().round_trip_us > 0 end)
    assert(client:set_network(nil) and client:set_heartbeat(nil))
    equal(select(3, client:set_network "6g"), "argument")

    local silent, events = connect(serve("", "on connect stall"))
    assert(silent:set_heartbeat { command = 23, interval_ms = 5 })
    equal(poll_for(silent, events, 2)[2].status, "timeout")
end)

test("a resolver that cannot answer for now has a status of its own", function()
    local client, events = connect "busy.test:1"
    equal({ poll_for(client, events, 1)[1].reason, events[1].status }, { "connect_failed", "resolve_again" })
end)

test("held heartbeats wait until they are let go", function()
    local client = connect(serve("", "on 1 stall 50\non any echo"))
    local bodies, add = collector()
    client:on_fallback(add)
    poll_until(client, function()
        return client:is_connected()
    end)
    client:hold_heartbeats()
    assert(client:set_heartbeat { command = 23, body = "beat", interval_ms = 5, timeout_ms = gamewire.FOREVER })
    assert(client:send(1) and client:send(2, "late"))
    poll_for(client, bodies, 1)
    assert(client:send(2, "later"))
    equal(poll_for(client, bodies, 2), { "late", "later" })
    client:hold_heartbeats(false)
    equal(poll_for(client, bodies, 3)[3], "beat")
end)

test("a body too large even when deflated is reported, and the rest go", function()
    local layout = "length:u8 command:u8 compressed:u8 body"
    local client, events = connect(serve("--layout '" .. layout .. "'"), { layout = layout })
    local bodies, add = collector()
    client:on_fallback(add)
    local noise = ("."):rep(400):gsub(".", function()
        return string.char(math.random(0, 255))
    end)
    assert(client:send(1, noise) and client:send(2, ("a"):rep(400)) and client:send(2, ("b"):rep(500)))
    equal(poll_for(client, bodies, 2), { ("a"):rep(400), ("b"):rep(500) })
    equal({ #events, events[2].type, events[2].command, events[2].status }, { 2, "send_failed", 1, "too_large" })
end)

test("a barrier's handler changes to a layout with a key", function()
    local signed = "length:u16be command:u16be body mac:bytes4=hmac_sha256(command..body)"
    local url = serve("--hmac-key secret --layout 'send length:u16be command:u16be body; receive " .. signed .. "'",
        "on connect raw \\x00\\x08\\x00\\x01secret\non connect send 2 signed")
    local client = connect(url, { custom_layout = gamewire.layout "leaf" })
    local bodies, add = collector()
    assert(client:set_barrier(1))
    client:on(1, function(key)
        assert(client:set_layout(gamewire.layout { text = signed, key = key }))
    end)
    client:on(2, add)
    equal(poll_for(client, bodies, 1), { "signed" })
end)

test("WebSocket over TLS trusts only the given certificate", function()
    local pem = support.path "server.pem"
    support.run(("openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test -addext "
        .. "subjectAltName=IP:127.0.0.1 -keyout %s -out %s 2>/dev/null"):format(pem, pem))
    local url = serve(("--listen wss://127.0.0.1:0 --cert %s --key %s 2>/dev/null"):format(pem, pem))
    local client, events = connect(url, { tls = gamewire.tls { ca_file = pem } })
    local bodies, add = collector()
    client:on(1, add)
    client:send(1, "private")
    equal(poll_for(client, bodies, 1), { "private" })
    assert(client:set_headers { "Authorization: Bearer x" })
    equal(select(3, client:set_headers { "A: b\r\nC: d" }), "argument")
    raises("close code", client.close, client, 5)
    client:close(4000, "bye")
    equal(poll_for(client, events, 2)[2].reason, "local")
    client, events = connect(url, { tls = gamewire.tls { ca_file = pem, pins = { ("A"):rep(43) .. "=" } } })
    equal(poll_for(client, events, 1)[1].status, "certificate")
end)

test("a capture plays back through the same handlers, without its blanked bodies", function()
    local client = connect(serve(), { flight_recorder_ms = 60000, blanked_commands = { 2 } })
    local bodies, add = collector()
    client:on_fallback(add)
    client:send(1, "seen")
    client:send(2, "key")
    poll_for(client, bodies, 2)
    assert(client:save_capture(support.path "run.pcapng"))
    local replay = connect("replay://" .. support.path "run.pcapng" .. "?step")
    replay:on_fallback(add)
    poll_until(replay, function()
        replay:step_replay()
        return #bodies == 4
    end)
    equal(bodies, { "seen", "key", "seen", "\0\0\0" })
end)

test("a capture leaves out the blanked fields, and the login unless it is asked for", function()
    local layout = "length:u16be command:u8 token:bytes6 body"
    local url = serve("--layout '" .. layout .. "'", "on 1 send 1 welcome")
    for records, wanted in pairs { [true] = { "password", "welcome" }, [false] = { "welcome" } } do
        local client, events = connect(url, { layout = layout, flight_recorder_ms = 60000, has_login = true,
            records_login = records, blanked_fields = { "token" } })
        local bodies, add = collector()
        client:on(1, add)
        poll_for(client, events, 1)
        assert(client:send_login(1, "password", { token = { bytes = "ticket" } }))
        poll_for(client, bodies, 1)
        assert(client:save_capture(support.path "login.pcapng"))
        equal(support.found_in("login.pcapng", { "password", "ticket", "welcome" }), wanted)
    end
end)

test("a replay lets the bodies of varying commands differ", function()
    local client = connect(serve(), { flight_recorder_ms = 60000 })
    local bodies, add = collector()
    client:on_fallback(add)
    client:send(1, "nonce 1")
    client:send(2, "move 1")
    poll_for(client, bodies, 2)
    assert(client:save_capture(support.path "nonce.pcapng"))
    local replay, events = connect("replay://" .. support.path "nonce.pcapng", { varying_commands = { 1 } })
    replay:on_fallback(add)
    replay:send(1, "nonce 2")
    replay:send(2, "move 2")
    equal({ poll_for(replay, events, 2)[2].type, events[2].command }, { "replay_differs", 2 })
end)
