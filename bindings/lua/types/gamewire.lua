---@meta gamewire
-- Annotations for the Lua Language Server. A class that follows a C type's name has that type's members, and the
-- headers say what each means.
--
-- Options must be a plain table, and an unknown one is an error. Where the first option is text, a string stands for
-- it, as in `gamewire.client "leaf"`. Command 0 is just 0.

---@alias gamewire.Int64 integer|string A string of digits where this Lua's numbers cannot hold it exactly. A float from 2^53 on is refused.
---@alias gamewire.Status string A gw_status in lower case, such as "ok", "full" or "not_connected".
---@alias gamewire.Fields table<string, gamewire.Int64|{ bytes: string }>
---@alias gamewire.ReplyHandler fun(reply?: gamewire.Reply, message?: string, status?: gamewire.Status, was_sent?: boolean)

-- Hooks are for a threadless client with no shared loop, and on any other they are an error. They run inside poll, wait,
-- flush and destroy, and may not yield or use their client.
--
-- A state belongs to one direction of one connection. It starts empty and outlasts set_layout, so one layout can serve
-- many clients. A stream hook gets its bytes in pieces of any size.
--
-- An error in a layout's hook closes the connection, and the closed event has its message. After an error in one of
-- the client's hooks, the packet counts as no reply or is blanked, and poll raises the first such error.
---@alias gamewire.FieldReader fun(name: string, unsigned?: boolean): integer|string
---@alias gamewire.BodyHook fun(body: string, command: integer, field: gamewire.FieldReader, state: table): string, integer?
---@alias gamewire.StreamHook fun(bytes: string, state: table): string
---@alias gamewire.ReplyTest fun(body: string, command: integer, field: gamewire.FieldReader): boolean?
---@alias gamewire.ReplyIdReader fun(body: string, command: integer, field: gamewire.FieldReader): gamewire.Int64?

---@class gamewire.Layout
---@class gamewire.Tls
---@class gamewire.Loop

-- gw_client_event_type
---@alias gamewire.EventType
---| "connected"
---| "closed"
---| "writable"
---| "unhandled"
---| "reconnecting"
---| "replay_differs"
---| "capture_failed"
---| "send_failed"
---| "prepare"

-- gw_close_reason
---@alias gamewire.CloseReason
---| "local"
---| "by_server"
---| "connect_failed"
---| "lost"
---| "protocol"

-- gw_type
---@alias gamewire.CellType
---| "null"
---| "bool"
---| "int8"
---| "uint8"
---| "int16"
---| "uint16"
---| "int32"
---| "uint32"
---| "int64"
---| "uint64"
---| "enum"
---| "date"
---| "time"
---| "datetime"
---| "float"
---| "double"
---| "string"
---| "struct"
---| "choice"
---| "map"
---| "list"
---| "any"

---A null light userdata, which therefore counts as true.
---@alias gamewire.Null lightuserdata

-- gw_command_name
---@class (exact) gamewire.CommandName
---@field sent? string
---@field received? string

-- gw_client_desc
---@class (exact) gamewire.ClientOptions
---@field layout? string A preset or a list of fields.
---@field on_event? fun(event: gamewire.Event, client: gamewire.Client)
---@field custom_layout? gamewire.Layout
---@field threadless? boolean
---@field loop? gamewire.Loop
---@field max_body_bytes? integer
---@field send_queue_bytes? integer
---@field receive_queue_bytes? integer
---@field connect_timeout_ms? integer
---@field close_timeout_ms? integer
---@field keepalive_timeout_ms? integer
---@field has_login? boolean
---@field login_timeout_ms? integer
---@field read_reply_id? string|gamewire.ReplyIdReader A format whose last item is the id that a packet answers, or a hook.
---@field reconnect? boolean
---@field reconnect_delay_ms? integer
---@field reconnect_max_delay_ms? integer
---@field reconnect_max_attempts? integer
---@field fallback_urls? string[]
---@field kick_command? integer
---@field tls? gamewire.Tls
---@field websocket_protocols? string
---@field websocket_text? boolean
---@field capture_file? string
---@field flight_recorder_ms? integer
---@field blanked_commands? integer[]
---@field websocket_deflate? boolean
---@field proxy? string A socks5:// or http:// URL.
---@field is_reply? integer[]|gamewire.ReplyTest The commands that may be replies, or a hook.
---@field prepares_retries? boolean Each retry waits for dial or skip_retry, after a "prepare" event.
---@field names? table<integer, string|gamewire.CommandName> For the client's own messages.
---@field blanked_fields? string[]
---@field is_blanked? fun(body: string, command: integer, field: gamewire.FieldReader, is_sent: boolean): boolean? A hook.
---@field varying_commands? integer[]
---@field records_login? boolean

-- gw_request_desc
---@class (exact) gamewire.RequestOptions
---@field timeout_ms? integer
---@field reply_command? integer
---@field id? gamewire.Int64
---@field kind? gamewire.Int64
---@field exclusive? boolean
---@field supersedes? boolean
---@field login? boolean
---@field pipelined? boolean The server answers every such request, in order, so several may wait for one command.
---@field may_be_skipped? boolean A reply that has not come by the timeout never will.
---@field fields? gamewire.Fields
---@field resend? boolean Goes again after finish_resumed_login.

-- gw_heartbeat_desc
---@class (exact) gamewire.HeartbeatOptions
---@field command? integer
---@field body? string
---@field interval_ms? integer
---@field timeout_ms? integer
---@field server_command? integer
---@field server_body? string
---@field answer? boolean
---@field echo? boolean
---@field websocket_ping? boolean

-- gw_network_desc
---@class (exact) gamewire.NetworkOptions
---@field preset? string
---@field delay_ms? integer
---@field jitter_ms? integer
---@field down_bytes_per_second? integer
---@field up_bytes_per_second? integer
---@field loss_percent? number
---@field disconnect_after_ms? integer
---@field seed? gamewire.Int64

-- gw_tls_desc
---@class (exact) gamewire.TlsOptions
---@field ca_file? string
---@field ca_pem? string
---@field pins? string[]
---@field server_name? string
---@field certificate_file? string
---@field certificate_pem? string
---@field key_file? string
---@field key_pem? string

-- gw_cipher_key
---@class (exact) gamewire.CipherKey
---@field key string
---@field iv? string

-- gw_layout_desc
---@class (exact) gamewire.LayoutOptions
---@field text? string
---@field key? string
---@field compress_above_bytes? integer
---@field send_cipher? gamewire.CipherKey
---@field receive_cipher? gamewire.CipherKey
---@field encode_body? gamewire.BodyHook Returns the new body, and may return a new command.
---@field decode_body? gamewire.BodyHook
---@field encode_stream? gamewire.StreamHook Returns as many bytes as it was given.
---@field decode_stream? gamewire.StreamHook
---@field transform_growth_bytes? integer The most that encode_body adds.

-- gw_loop_desc
---@class (exact) gamewire.LoopOptions
---@field threadless? boolean

-- gw_config_desc
---@class (exact) gamewire.TablesOptions
---@field path? string
---@field bytes? string
---@field skip_checksum? boolean
---@field schema_hash? gamewire.Int64 Refuses any other schema. The generated file's second line has its value.
---@field outline? string What the generated file returns. The tables may have more, but not less.

-- gw_live_config_desc
---@class (exact) gamewire.LiveTablesOptions
---@field path? string
---@field bytes? string
---@field schema_hash? gamewire.Int64 That of the first version.
---@field allow_schema_change? boolean Without this or an outline, each version may only add to the one before.
---@field outline? string Each version must fit this alone, so a patch that added something can be taken back.

-- gw_client_event
---@class (exact) gamewire.Event
---@field type gamewire.EventType
---@field status gamewire.Status
---@field message string
---@field address string
---@field reason? gamewire.CloseReason
---@field os_error integer
---@field unsent integer
---@field command integer
---@field will_reconnect boolean
---@field attempt integer
---@field delay_ms integer
---@field tls_resumed boolean
---@field websocket_protocol string
---@field websocket_code integer
---@field is_hand_over boolean
---@field retry_after_ms integer

-- gw_reply
---@class (exact) gamewire.Reply
---@field body string
---@field command integer
---@field handle gamewire.Int64
---@field sent_ms number On gamewire.clock_ms.
---@field arrived_ms number On gamewire.clock_ms.

-- gw_pool_stats
---@class (exact) gamewire.PoolStats
---@field live integer
---@field idle integer
---@field peak integer
---@field misses integer
---@field bytes integer

-- gw_client_stats
---@class (exact) gamewire.Stats
---@field bytes_sent integer
---@field bytes_received integer
---@field packets_sent integer
---@field packets_received integer
---@field packets_unhandled integer
---@field send_queue_bytes integer
---@field send_queue_packets integer
---@field receive_queue_bytes integer
---@field receive_queue_packets integer
---@field round_trip_us integer
---@field jitter_us integer
---@field blocks gamewire.PoolStats
---@field in_packets gamewire.PoolStats
---@field out_packets gamewire.PoolStats

-- gw_command_stats
---@class (exact) gamewire.CommandStats
---@field packets_sent integer
---@field bytes_sent integer
---@field packets_received integer
---@field bytes_received integer

-- gw_column_info
---@class (exact) gamewire.Column
---@field name string
---@field type gamewire.CellType
---@field is_list boolean
---@field nullable boolean
---@field target? string The table that it refers to.
---@field enum_name string
---@field labels table<string, integer> Of an enum; or of flags, with the bit of each.
---@field columns? gamewire.Column[] A struct's members, a list's item, a map's key and value, or a choice's tag and structs.

-- gw_index_info
---@class (exact) gamewire.Index
---@field name string
---@field unique boolean
---@field columns string[]

---It is collected, which destroys it, once nothing but its own handlers refers to it. lua_close destroys each client in
---up to 50 ms. On ELF systems the module then stays loaded; on others, lua_close waits for pending name lookups.
---@class gamewire.Client
local Client = {}

---@param url string
---@return true?, string? message, gamewire.Status? status
function Client:connect(url) end

---Gives the address of the next attempt other URLs, which retries try in turn with it.
---@param urls string[]
---@return true?, string? message, gamewire.Status? status
function Client:set_fallbacks(urls) end

---Answers a "prepare" event: the retry goes ahead.
---@param url? string The default is the address that was due.
---@return true?, string? message, gamewire.Status? status
function Client:dial(url) end

---Answers a "prepare" event: the attempt fails, and the back-off goes on.
---@param cause? string
---@return true?, string? message, gamewire.Status? status
function Client:skip_retry(cause) end

---Sends what is queued and closes. No packet handler runs after it.
---@param code? integer For WebSocket.
---@param reason? string
function Client:close(code, reason) end

---Drops what is queued and resets the connection.
function Client:abort() end

---Sends what is queued, and dispatches until the server closes.
function Client:half_close() end

---No handler runs after it, and any later call but destroy is an error. A coroutine that awaits is left to the
---collector; if your scheduler resumes it, it gets "cancelled".
---@return integer unsent
function Client:destroy() end

---@return boolean
function Client:is_connected() end

---@param command integer
---@param body? string
---@param fields? gamewire.Fields
---@return true?, string? message, gamewire.Status? status
function Client:send(command, body, fields) end

---Sends what gamewire.pack would give.
---@param command integer
---@param format string
---@param ... any
---@return true?, string? message, gamewire.Status? status
function Client:send_packed(command, format, ...) end

---Takes the place of an unsent packet with the same key.
---@param key gamewire.Int64
---@param command integer
---@param body? string
---@param fields? gamewire.Fields
---@return true?, string? message, gamewire.Status? status
function Client:send_latest(key, command, body, fields) end

---Goes ahead of the packets that wait for finish_login.
---@param command integer
---@param body? string
---@param fields? gamewire.Fields
---@return true?, string? message, gamewire.Status? status
function Client:send_login(command, body, fields) end

function Client:finish_login() end

---The same, when the server has taken up the old session: requests with `resend` go again.
---@return true?, string? message, gamewire.Status? status
function Client:finish_resumed_login() end

---With no I/O thread, writes what is queued now.
function Client:flush() end

---@param name string
---@param value gamewire.Int64|{ bytes: string }
---@return true?, string? message, gamewire.Status? status
function Client:set_field(name, value) end

---A field of the packet whose handler is running.
---@param name string
---@param unsigned? boolean Read 2^63 and above as such, and not as negative.
---@return integer|string
function Client:field(name, unsigned) end

---Requests that lose their connection end together, just before the closed event, and have its message.
---@param command integer
---@param body? string
---@param handler gamewire.ReplyHandler
---@param options? gamewire.RequestOptions
---@return gamewire.Int64? handle, string? message, gamewire.Status? status
function Client:request(command, body, handler, options) end

---@class gamewire.AwaitOptions: gamewire.RequestOptions
---@field resume? boolean false: your scheduler resumes the coroutine, and a poll does not

---Makes a request, and yields until a poll has its outcome. It needs the coroutine library. Lua 5.1 cannot yield
---across a pcall, and raises that error after the request was sent.
---@param command integer
---@param body? string
---@param options? gamewire.AwaitOptions
---@return gamewire.Reply?, string? message, gamewire.Status? status, boolean? was_sent
function Client:await(command, body, options) end

---@param handle gamewire.Int64
---@return boolean
function Client:cancel(handle) end

---@param kind? gamewire.Int64
---@return boolean
function Client:is_waiting(kind) end

---With a format, the handler gets the body's values. Bytes after the last item are allowed. For a body that does not
---fit, the handler is not called and poll raises an error.
---@param command integer
---@param handler fun(body: string, command: integer)
---@overload fun(self: gamewire.Client, command: integer, format: string, handler: function)
function Client:on(command, handler) end

---@param command integer
---@return boolean had_one
function Client:off(command) end

---@param handler? fun(body: string, command: integer)
function Client:on_fallback(handler) end

---Runs handlers, and raises the error of one that fails or yields. The next poll goes on with the next packet. The
---requests of a lost connection and its closed event all run first, and each poll then raises one error.
---
---If Lua has no memory for a handler's arguments, poll raises that, and the next poll tries the same packet, reply or
---event again. If malloc fails too, the connection is aborted.
---@param budget_us? integer
---@return boolean more
function Client:poll(budget_us) end

---@param timeout_ms integer
---@return boolean has_work
function Client:wait(timeout_ms) end

function Client:pause_dispatch() end

function Client:resume_dispatch() end

---@param holds? boolean The default is true.
function Client:hold_heartbeats(holds) end

function Client:suspend() end

function Client:resume() end

function Client:network_changed() end

function Client:step_replay() end

---Resets the connection, which then ends as a lost one does.
function Client:simulate_disconnect() end

---@param command integer
---@param is_barrier? boolean The default is true.
---@return true?, string? message, gamewire.Status? status
function Client:set_barrier(command, is_barrier) end

---@param layout gamewire.Layout
---@return true?, string? message, gamewire.Status? status
function Client:set_layout(layout) end

---@param options? gamewire.HeartbeatOptions
---@return true?, string? message, gamewire.Status? status
function Client:set_heartbeat(options) end

---@param options? gamewire.NetworkOptions|string
---@return true?, string? message, gamewire.Status? status
function Client:set_network(options) end

---@param lines string[]
---@return true?, string? message, gamewire.Status? status
function Client:set_headers(lines) end

---@param path string
---@return true?, string? message, gamewire.Status? status
function Client:save_capture(path) end

---@return gamewire.Stats
function Client:stats() end

---@return table<integer, gamewire.CommandStats>
function Client:command_stats() end

---@class gamewire.ServerClock
local ServerClock = {}

---@param reply gamewire.Reply
---@param server_ms gamewire.Int64
function ServerClock:add(reply, server_ms) end

---@return integer
function ServerClock:now_ms() end

---A row keeps its file alive, and has one object at a time. Its slot in a weak table, some 16 bytes, may outlast it. An
---unknown column is an error, and so is `items[1001]`.
---
---A struct or a map leaves out an empty member or value. A cell of type `any` has the same forms as the other types.
---@class gamewire.Table
---@operator len: integer
local Table = {}

---The row with this key, or nil.
---@param ... any
---@return any row
function Table:find(...) end

---One cell of the row with this key, without making a row.
---@param column string
---@param ... any
---@return any
function Table:cell(column, ...) end

---@param position integer
---@return any row
function Table:at(position) end

---@return (fun(): any) rows, integer count
function Table:rows() end

---@param index string? nil is the key.
---@param ... any
---@return (fun(): any) rows, integer count
function Table:select(index, ...) end

---Each end is included, and is nil, a value or an array of values.
---@param index string? nil is the key.
---@param low any
---@param high any
---@return (fun(): any) rows, integer count
function Table:range(index, low, high) end

---@param index string? nil is the key.
---@param ... any
---@return any row
function Table:first(index, ...) end

---@param index string? nil is the key.
---@param ... any
---@return any row
function Table:at_or_below(index, ...) end

---@param index string? nil is the key.
---@param ... any
---@return any row
function Table:at_or_above(index, ...) end

---The cell, with each reference in it replaced by the row that it names. In an array, a reference to no row is false.
---@param row any
---@param column string
---@return any
function Table:follow(row, column) end

---@param row any
---@return table<string, any>
function Table:copy(row) end

---@return { name: string, columns: gamewire.Column[], indexes: gamewire.Index[] }
function Table:describe() end

---@class gamewire.LiveTables
local LiveTables = {}

---The newest version. An older one is freed when the last of its tables and rows is collected.
---@return table<string, gamewire.Table> tables, string schema_hash
function LiveTables:acquire() end

---@return integer
function LiveTables:version() end

---@return integer? version, string? message, gamewire.Status? status
function LiveTables:reload() end

---@param bytes string
---@return integer? version, string? message, gamewire.Status? status
function LiveTables:replace(bytes) end

local gamewire = {}

gamewire.version = ""
---As a timeout: none.
gamewire.FOREVER = 4294967295
---An empty item in a list of a table's, where nil would end the array.
---@type gamewire.Null
gamewire.null = nil

---@param options? gamewire.ClientOptions|string
---@return gamewire.Client?, string? message, gamewire.Status? status
function gamewire.client(options) end

---@param options? gamewire.LayoutOptions|string
---@return gamewire.Layout?, string? message, gamewire.Status? status
function gamewire.layout(options) end

---@param options? gamewire.TlsOptions|string
---@return gamewire.Tls?, string? message, gamewire.Status? status
function gamewire.tls(options) end

---@param options? gamewire.LoopOptions
---@return gamewire.Loop?, string? message, gamewire.Status? status
function gamewire.loop(options) end

---@return gamewire.ServerClock
function gamewire.server_clock() end

---@return number
function gamewire.clock_ms() end

---A format has up to 200 items. A value that does not fit its item is an error.
---@param format string
---@param ... any
---@return string
function gamewire.pack(format, ...) end

---Gives the values, and then the position after them.
---@param format string
---@param body string
---@param position? integer
---@return any ...
function gamewire.unpack(format, body, position) end

---@param body string
---@return string?, string? message, gamewire.Status? status
function gamewire.deflate(body) end

---@param body string
---@param max_bytes integer
---@return string?, string? message, gamewire.Status? status
function gamewire.inflate(body, max_bytes) end

---A file that does not fit the outline gives the status "schema", and names what differs: a lost table, column or index,
---another type or key, a renumbered label, or a cell that may now be empty.
---
---`gamewire table gen` writes the outline, with classes whose names `--prefix` starts. Their fields keep the designers'
---own names, in any letters.
---@param options gamewire.TablesOptions|string
---@return table<string, gamewire.Table>? tables, string schema_hash_or_message, gamewire.Status? status
function gamewire.open_tables(options) end

---@param options gamewire.LiveTablesOptions|string
---@return gamewire.LiveTables?, string? message, gamewire.Status? status
function gamewire.live_tables(options) end

return gamewire
