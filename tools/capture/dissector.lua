-- A Wireshark dissector, written by `gamewire dissector`. Load it with `wireshark -X lua_script:FILE`, or put it in
-- the personal plugins folder. It knows gamewire's own captures; for others, set its port or use "Decode As".

local function install(layout)
    layout.commands = {}
    for _, entry in ipairs(layout.names) do
        layout.commands[entry[1]] = layout.commands[entry[1]] or entry[2]
    end
    local protocol = Proto(layout.name, layout.name .. " (gamewire)")
    local shown = { body = ProtoField.bytes(layout.name .. ".body", "body") }
    local inflated = ProtoField.bytes(layout.name .. ".inflated", "inflated body")
    local all = { shown.body, inflated }
    for _, format in ipairs({ layout.send, layout.receive }) do
        for _, field in ipairs(format) do
            local key = field.name .. (field.kind == "bytes" and field.name ~= "body" and "_bytes" or "")
            if not shown[key] then
                local filter = layout.name .. "." .. field.name
                if field.kind == "bytes" then
                    shown[key] = ProtoField.bytes(filter, field.name)
                elseif field.name == "command" then
                    shown[key] = ProtoField.uint32(filter, field.name, base.DEC, layout.commands)
                else
                    shown[key] = ProtoField[field.signed and "int64" or "uint64"](filter, field.name, base.DEC)
                end
                all[#all + 1] = shown[key]
            end
            field.shown = shown[key]
        end
    end
    protocol.fields = all

    -- The byte at an offset of the frame that starts at `start`, unmasked.
    local function byte_at(format, bytes, start, offset)
        local byte = bytes:get_index(start + offset)
        if #format.xor == 0 or offset < format.prefix then
            return byte
        end
        return bit.bxor(byte, format.xor[(offset - format.prefix) % #format.xor + 1])
    end

    -- Gives a field's value and size, or nothing if the bytes end first.
    local function read(format, field, bytes, start, offset)
        local value, size = UInt64(0), field.width
        if field.kind == "varint" then
            for i = 0, math.min(9, bytes:len() - start - offset - 1) do
                local byte = byte_at(format, bytes, start, offset + i)
                value = value + UInt64(byte % 128):lshift(7 * i)
                if byte < 128 or i == 9 then
                    return value, i + 1
                end
            end
            return nil
        end
        if start + offset + size > bytes:len() then
            return nil
        end
        for i = 0, field.kind == "integer" and size - 1 or -1 do
            value = value:lshift(8) + byte_at(format, bytes, start, offset + (field.big and i or size - 1 - i))
        end
        return value, size
    end

    -- Gives each field's place and value, and the frame's size; or, with no places, the size if it is known.
    local function measure(format, bytes, start)
        local places, offset = {}, 0
        for index, field in ipairs(format) do
            local value, size
            if field.name == "body" then
                local counted = offset - (places[format.counts_from] or { offset = offset }).offset
                size = places[format.length].value:tonumber() - format.overhead - counted
                if size < 0 or size > 2 ^ 30 then
                    return nil, -1
                elseif start + offset + size + format.trailer > bytes:len() then
                    return nil, offset + size + format.trailer
                end
            else
                value, size = read(format, field, bytes, start, offset)
                if not value then
                    return nil
                end
            end
            places[index] = { offset = offset, size = size, value = value }
            offset = offset + size
        end
        return places, offset
    end

    local function unmasked(format, bytes, start, size)
        local plain = ByteArray.new()
        plain:set_size(size)
        for offset = 0, size - 1 do
            plain:set_index(offset, byte_at(format, bytes, start, offset))
        end
        return plain:tvb("Unmasked")()
    end

    -- Adds a frame to the tree, and gives a few words about it.
    local function show(format, places, frame, item)
        local command, compressed, body_size = 0, false, 0
        for index, field in ipairs(format) do
            local place = places[index]
            local range = place.size > 0 and frame:range(place.offset, place.size)
            if field.name == "body" then
                body_size = place.size
                if range then
                    item:add(field.shown, range)
                end
                local plain = range and compressed and range:uncompress("Inflated")
                if plain then
                    item:add(inflated, plain)
                end
            elseif field.kind == "bytes" then
                item:add(field.shown, range)
            elseif field.name == "command" then
                command = place.value:lower()
                item:add(field.shown, range, command)
            else
                local spare = 64 - 8 * field.width
                local value = field.signed and Int64(place.value:lshift(spare)):arshift(spare) or place.value
                item:add(field.shown, range, value)
                compressed = compressed or (field.name == "compressed" and place.value == UInt64(1))
            end
        end
        return string.format("%s (%d)", layout.commands[command] or string.format("command %.0f", command), body_size)
    end

    local function dissect(buffer, info, tree, from_server)
        local format, bytes, start, words = from_server and layout.receive or layout.send, buffer:bytes(), 0, {}
        while start < bytes:len() do
            local places, size = measure(format, bytes, start)
            if size == -1 then
                tree:add(protocol, buffer(start)):add_expert_info(PI_MALFORMED, PI_ERROR, "The length is impossible")
                break
            elseif not places then
                info.desegment_offset = start
                info.desegment_len = size and start + size - bytes:len() or DESEGMENT_ONE_MORE_SEGMENT
                break
            end
            local item = tree:add(protocol, buffer(start, size))
            local frame = #format.xor > 0 and unmasked(format, bytes, start, size) or buffer(start, size)
            words[#words + 1] = show(format, places, frame, item)
            item:append_text(", " .. words[#words])
            start = start + size
        end
        if #words > 0 then
            info.cols.protocol = layout.name
            info.cols.info = (from_server and "< " or "> ") .. table.concat(words, ", ")
        end
        return buffer:len()
    end

    local function is_recorded_client(address, port)
        return port == 50000 and tostring(address):match("^127%.6[4-9]%.") ~= nil
    end

    function protocol.dissector(buffer, info, tree)
        local from_server = info.src_port == info.match_uint
        if is_recorded_client(info.src, info.src_port) or is_recorded_client(info.dst, info.dst_port) then
            from_server = is_recorded_client(info.dst, info.dst_port)
        end
        return dissect(buffer, info, tree, from_server)
    end

    protocol:register_heuristic("tcp", function(buffer, info, tree)
        if not is_recorded_client(info.src, info.src_port) and not is_recorded_client(info.dst, info.dst_port) then
            return false
        end
        info.conversation = protocol
        return dissect(buffer, info, tree, is_recorded_client(info.dst, info.dst_port)) > 0
    end)

    local ports = DissectorTable.get("tcp.port")
    if layout.port then
        ports:add(layout.port, protocol)
    else
        ports:add_for_decode_as(protocol)
    end
end

install(LAYOUT)
