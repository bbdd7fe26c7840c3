-- Holds the binding and its annotations to the headers. C's compiler checks the type and the place of each member.
local gamewire = require "gamewire"
local support = require "support"
local test, equal = support.test, support.equal

-- Members that Lua does without, or has in another form.
local ELSEWHERE = {
    gw_client_desc = "user allocator log blanked_command_count name_count varying_command_count",
    gw_request_desc = "command body size on_reply user field_count",
    gw_heartbeat_desc = "size server_size",
    gw_tls_desc = "allocator",
    gw_layout_desc = "key_size checksums checksum_count split user allocator encode_packet decode_packet "
        .. "create_state destroy_state",
    gw_cipher_key = "key_size iv_size",
    gw_command_name = "command",
    gw_loop_desc = "allocator",
    gw_config_desc = "size copy adopt allocator",
    gw_live_config_desc = "size outline_size allocator",
    gw_client_event = "error",
    gw_reply = "status packet was_sent sent_ns arrived_ns message",
    gw_column_info = "label_count offset null_bit",
    gw_index_info = "column_count",
}

-- Typed messages are C structs, which are not for Lua; nor is message.h.
for type_name, names in pairs {
    gw_client_desc = "max_message_bytes", gw_request_desc = "type value reply_type", gw_reply = "value",
    gw_client_event_type = "GW_CLIENT_BAD_MESSAGE",
} do
    ELSEWHERE[type_name] = (ELSEWHERE[type_name] or "") .. " " .. names
end

local headers = ""
for _, name in ipairs { "base", "buffer", "frame", "net", "config" } do
    headers = headers .. support.read("include/gamewire/" .. name .. ".h"):gsub("/%*.-%*/", "")
end
local annotations = support.read "bindings/lua/types/gamewire.lua"

local function names_in(type_name)
    local names = {}
    for declarator in assert(headers:match("typedef %a+ " .. type_name .. " (%b{})"), type_name):sub(2, -2)
        :gsub("%(%*([%w_]+)%)%s*%b()", "%1"):gsub("%b[]", ""):gsub("=[^,]*", ""):gmatch "[^,;]+" do
        names[#names + 1] = declarator:match "([%w_]+)%s*$"
    end
    assert(#names > 0)
    return names
end

test("the binding and its annotations have every member and constant of the structs and enums", function()
    local missing = {}
    for type_name, bound in pairs(gamewire._reflect()) do
        for _, name in ipairs(names_in(type_name)) do
            if not bound[name] and not (" " .. (ELSEWHERE[type_name] or "") .. " "):find(" " .. name .. " ") then
                missing[#missing + 1] = type_name .. "." .. name .. " in src/shapes.c"
            end
        end
        local block = assert(annotations:match("\n%-%- " .. type_name .. "\n(.-\n)\n"), type_name)
        for name in pairs(bound) do
            local constant = name:match "^GW_%u+_(.*)"
            if not block:find(constant and '"' .. constant:lower() .. '"' or "@field " .. name .. "[? ]") then
                missing[#missing + 1] = type_name .. "." .. name .. " in types/gamewire.lua"
            end
        end
    end
    equal(missing, {})
end)

test("each function of the client is bound, or known to be left out", function()
    local methods, missing = getmetatable(gamewire.client()), {}
    local others = " create send_packet send_writer writer get_stats get_command_stats list_commands close_with retain "
        .. "on_batch has_time end_poll "
    for name in headers:gsub("_sized%f[^%w]", ""):gmatch "GW_API[^(]*gw_client_([%w_]+)%(" do
        if not methods[name] and not others:find(" " .. name .. " ") then
            missing[#missing + 1] = name
        end
    end
    equal(missing, {})
end)

test("the annotations have every function and method", function()
    local file, missing = support.path "sample.gwt", {}
    for class, members in pairs {
        gamewire = gamewire, Client = getmetatable(gamewire.client()),
        ServerClock = getmetatable(gamewire.server_clock()),
        Table = getmetatable(gamewire.open_tables(file).items), LiveTables = getmetatable(gamewire.live_tables(file)),
    } do
        for name in pairs(members) do
            if not name:find "^_" and not annotations:find(class .. "[.:]" .. name .. "[( ]") then
                missing[#missing + 1] = class .. "." .. name
            end
        end
    end
    equal(missing, {})
end)
