extends "res://test.gd"


func test_packets_come_as_signals_in_order():
	var client = new_client()
	var seen = watch(client)
	client.connect_to_url(url())
	equal(client.send(ECHO, bytes("héllo")), OK)
	client.send(9)
	await until(func(): return seen.size() == 3)
	client.close()
	var event = await client.closed
	equal(event.error, OK)
	equal(seen, ["connected", "3 héllo", "9 ", "closed local false"])
	equal(client.get_stats().packets_received, 2)


func test_the_readmes_script_prints_hello():
	add_child(load("res://readme.gd").new())
	await until(func(): return "hello" in _log.output)


func test_typed_calls_work_as_untyped_ones_do():
	var client: GamewireClient = await connected_client()
	var request: GamewireRequest = client.request(ECHO, PackedByteArray([1, 2]), {})
	equal(request.get_reference_count(), 2)
	await request.completed
	var body: PackedByteArray = request.get_body()
	var stats: Dictionary = client.get_stats()
	var error: Error = client.send(ECHO, body, {})
	var command: Variant = client.get_field("command")
	equal([body, stats.packets_sent, error, command], [PackedByteArray([1, 2]), 1, OK, ECHO])
	equal(client.send(3.0 as Variant, [1, 2] as Variant), OK)


func test_a_login_goes_ahead_of_packets_that_were_sent_earlier():
	var client = new_client({login_enabled = true})
	var seen = watch(client)
	client.connect_to_url(url())
	client.send(ECHO, bytes("held"))
	await client.connected
	var reply = await client.request(LOGIN, bytes("ann"), {login = true}).completed
	equal([reply.error, reply.command, reply.body], [OK, WELCOME, bytes("welcome")])
	equal(client.get_stats().packets_sent, 1)
	client.finish_login()
	await client.packet_received
	equal(seen, ["connected", "3 held"])


func test_requests_wait_side_by_side():
	var client = await connected_client()
	var first = client.request(ECHO, bytes("one"))
	var second = client.request(ECHO, bytes("two"))
	equal([first.done, first.error], [false, ERR_BUSY])
	await second.completed
	equal([first.done, first.body, second.body, second.was_sent], [true, bytes("one"), bytes("two"), true])
	equal(second.round_trip_time > 0 and second.round_trip_time < 20, true)


func test_a_finished_request_is_freed():
	var client = await connected_client()
	var request = weakref(client.request(ECHO))
	await until(func(): return request.get_ref() == null)
	equal(client.get_stats().packets_received, 1)


func test_a_request_times_out_or_is_cancelled():
	var client = await connected_client()
	var reply = await client.request(IGNORED, [], {timeout = 0.01}).completed
	equal(reply.error, ERR_TIMEOUT)
	reply = client.request(IGNORED, [], {timeout = INF})
	reply.cancel()
	await reply.completed
	equal(reply.error, ERR_SKIP)
	reply.cancel()


func test_a_request_that_cannot_be_sent_can_still_be_awaited():
	var client = new_client()
	for attempt in 2:
		var frame = Engine.get_process_frames()
		var reply = await client.request(ECHO).completed
		equal([reply.error, reply.was_sent, reply.message.is_empty()], [ERR_CONNECTION_ERROR, false, false])
		equal(attempt == 0 or Engine.get_process_frames() > frame, true)


func test_an_exclusive_request_is_refused_quietly():
	const OPTIONS = {exclusive = true, timeout = 60}
	var client = await connected_client()
	client.request(IGNORED, [], OPTIONS)
	var reply = await client.request(IGNORED, [], OPTIONS).completed
	equal(reply.error, ERR_ALREADY_EXISTS)


func test_a_drop_fails_the_request_and_the_client_logs_in_again():
	var client = new_client({login_enabled = true, reconnect_enabled = true, reconnect_delay = 0.01})
	var seen = watch(client)
	client.connected.connect(func():
		var welcome = await client.request(LOGIN, [], {login = true}).completed
		seen.append(welcome.body.get_string_from_utf8())
		client.finish_login())
	client.connect_to_url(url())
	var reply = await client.request(DROP).completed
	equal([reply.error, reply.was_sent], [ERR_CONNECTION_ERROR, true])
	contains(reply.message, "reset")
	await client.connected
	reply = await client.request(ECHO, bytes("back")).completed
	equal(reply.body, bytes("back"))
	equal(seen, ["connected", "welcome", "closed lost true", "reconnecting 1", "connected", "welcome"])


func test_requests_fail_between_a_close_and_the_next_connection():
	var client = await connected_client()
	client.close()
	equal(client.connect_to_url(url()), OK)
	equal(client.request(ECHO).error, ERR_CONNECTION_ERROR)
	await client.connected
	equal((await client.request(ECHO).completed).error, OK)


func test_a_retry_can_be_skipped_or_sent_elsewhere():
	var client = await connected_client({reconnect_enabled = true, reconnect_delay = 0.001, reconnect_prepares = true})
	client.simulate_disconnect()
	await client.retry_due
	equal(client.skip_retry("no ticket"), OK)
	contains((await client.closed).message, "no ticket")
	await client.retry_due
	equal(client.dial(url("WS")), OK)
	await client.connected
	client.send(GOODBYE)
	equal((await client.closed).websocket_code, 4001)


func test_a_capture_replays_with_no_server():
	var recorder = await connected_client({flight_recorder_time = 60.0})
	await recorder.request(LOGIN, bytes("ann")).completed
	recorder.send(BURST)
	await recorder.request(ECHO).completed
	equal(recorder.save_capture("user://test.pcapng"), OK)

	var player = new_client()
	var seen = watch(player)
	equal(player.connect_to_url("replay://user://test.pcapng?speed=max"), OK)
	equal((await player.request(LOGIN, bytes("ann")).completed).body, bytes("welcome"))
	player.send(BURST)
	await player.request(ECHO).completed
	equal(seen, ["connected", "3 a", "3 b", "3 c"])

	player = new_client()
	player.connect_to_url("replay://user://test.pcapng?speed=max")
	player.send(9)
	contains(await player.warned, "is command 9, and was command 1")
	printed("is command 9")


func test_a_capture_file_may_be_in_the_users_folder():
	var client = await connected_client({capture_file = "user://live.pcapng"})
	await client.request(ECHO).completed
	await until(func(): return FileAccess.file_exists("user://live.pcapng"))


func test_tls_trusts_the_projects_certificate():
	var client = await connected_client({tls_ca_file = "res://server.crt"}, "TLS")
	equal((await client.request(ECHO, bytes("secret")).completed).body, bytes("secret"))


func test_tls_refuses_a_stranger():
	var client = new_client()
	client.connect_to_url(url("TLS"))
	var event = await client.closed
	equal([event.error, event.reason], [ERR_UNAUTHORIZED, GamewireCloseEvent.REASON_CONNECT_FAILED])
	contains(event.message, "certificate")
	contains(event.message, "which tls_ca_file sets")


func test_a_layout_has_fields_and_a_cipher():
	var key = "000102030405060708090a0b0c0d0e0f".hex_decode()
	var client = await connected_client({
		layout = OS.get_environment("GAMEWIRE_LAYOUT"), layout_keys = {send_key = key, receive_key = key}}, "CIPHER")
	equal(client.set_field("tag", bytes("ab")), OK)
	var reply = await client.request(ECHO, bytes("hidden"), {fields = {room = 7}}).completed
	equal([reply.body, client.get_field("room"), client.get_field("tag")], [bytes("hidden"), 7, bytes("ab")])
	client.send(ECHO, [], {room = 8})
	await client.packet_received
	equal(client.get_field("room"), 8)


func test_a_layout_changes_at_a_barrier():
	var client = await connected_client()
	equal(client.set_barrier(ECHO, true), OK)
	client.on(ECHO, func(_body):
		equal(client.change_layout("length:u32le command:u16le renamed:u32le body check:u32le=crc32(length..body)"), OK)
		client.send(9, [], {renamed = 5}))
	client.send(ECHO)
	await client.packet_received
	equal(client.get_field("renamed"), 5)


func test_a_heartbeat_starts_on_an_open_connection():
	var client = await connected_client({heartbeat_interval = 0.005, heartbeat_timeout = INF})
	var seen = watch(client)
	client.heartbeat_body = bytes("beat")
	client.heartbeat_command = 0
	await client.packet_received
	equal(seen, ["0 beat"])


func test_a_header_that_is_appended_goes_with_the_next_handshake():
	var client: GamewireClient = await connected_client({websocket_headers = ["First: 1"]}, "WS")
	client.abort()
	await client.closed
	client.websocket_headers.append("Second: 2")
	var peer = await accept(client, "ws")
	await until(func(): return peer.get_available_bytes() > 0)
	contains(peer.get_string(peer.get_available_bytes()), "First: 1\r\nSecond: 2\r\n")


func test_a_change_inside_a_heartbeats_body_takes_effect():
	var client = await connected_client({
		heartbeat_command = ECHO, heartbeat_body = [1], heartbeat_interval = 0.005, heartbeat_timeout = INF})
	var bodies = []
	client.on(ECHO, bodies.append)
	client.heartbeat_body.append(2)
	await until(func(): return PackedByteArray([1, 2]) in bodies)


func test_a_change_inside_a_property_is_undone_if_it_is_refused():
	var client = await connected_client()
	for case in [
		["tls_pins", func(): client.tls_pins.append("x"), "tls_pins cannot change"],
		["blanked_commands", func(): client.blanked_commands.append(1), "blanked_commands cannot change"],
		["layout_keys", func(): client.layout_keys.hmac_key = bytes("x"), "layout_keys cannot change"],
		["websocket_headers", func(): client.websocket_headers.append("no colon"), "header"],
	]:
		case[1].call()
		client.poll()
		printed(case[2])
		equal(client.get(case[0]).is_empty(), true)


func test_a_handler_takes_its_command_from_the_signal_until_it_is_removed():
	var client = new_client()
	var seen = watch(client)
	client.on(ECHO, func(body):
		client.off(ECHO)
		seen.append(body))
	client.connect_to_url(url())
	client.send(BURST)
	await until(func(): return seen.size() == 4)
	equal(seen, ["connected", bytes("a"), "3 b", "3 c"])


func send_a_burst_for_one_poll(client):
	client.pause_dispatch()
	client.send(BURST)
	await until(func(): return client.get_stats().packets_received == 3)
	client.resume_dispatch()


func test_a_body_that_a_handler_keeps_does_not_change():
	var client = await connected_client()
	var kept = []
	client.on(ECHO, func(body): kept.append(body))
	await send_a_burst_for_one_poll(client)
	await until(func(): return kept.size() == 3)
	equal(kept, [bytes("a"), bytes("b"), bytes("c")])


func test_a_body_that_a_handler_changes_or_copies_spoils_no_other():
	var client = await connected_client()
	var kept = []
	client.on(ECHO, func(body):
		kept.append(PackedByteArray(body))
		body.append(0))
	await send_a_burst_for_one_poll(client)
	await until(func(): return kept.size() == 3)
	equal(kept, [bytes("a"), bytes("b"), bytes("c")])


func test_a_handler_goes_with_its_node():
	var client = await connected_client()
	var listener = Node.new()
	client.on(ECHO, listener.set_meta.bind(1))
	listener.free()
	client.send(ECHO)
	equal(await client.packet_received, [ECHO, PackedByteArray()])


func test_a_handler_that_cannot_be_called_is_refused_and_the_old_one_stays():
	var client = await connected_client()
	var bodies = []
	client.on(ECHO, bodies.append)
	client.on(ECHO, Callable(self, "nosuch"))
	printed('the handler "nosuch" cannot be called')
	client.on(ECHO, Callable())
	printed("cannot be called")
	client.send(ECHO)
	await until(func(): return bodies.size() == 1)


func test_the_budget_spreads_packets_over_frames():
	var client = await connected_client({frame_budget_usec = 1})
	var frames = {}
	client.on(ECHO, func(_body):
		OS.delay_msec(1)
		frames[Engine.get_process_frames()] = true)
	client.pause_dispatch()
	client.send(BURST)
	await until(func(): return client.get_stats().packets_received == 3)
	equal(frames, {})
	client.resume_dispatch()
	await client.request(9).completed
	equal(frames.size(), 3)


func test_a_full_queue_is_followed_by_writable():
	var client = new_client({send_queue_bytes = 1024, login_enabled = true})
	client.connect_to_url(url())
	var body = PackedByteArray()
	body.resize(1000)
	equal([client.send(ECHO, body), client.send(ECHO, body)], [OK, ERR_BUSY])
	await client.connected
	client.finish_login()
	await client.writable
	equal(client.send(ECHO, body), OK)


func test_only_the_latest_of_a_key_is_sent():
	var client = await connected_client({login_enabled = true})
	client.send_latest(1, ECHO, bytes("old"))
	client.send_latest(1, ECHO, bytes("new"))
	client.send_login(9, bytes("login"))
	equal(await client.packet_received, [9, bytes("login")])
	client.finish_login()
	equal(await client.packet_received, [ECHO, bytes("new")])


func test_a_paused_game_stays_connected():
	var client = await connected_client()
	get_tree().paused = true
	equal((await client.request(ECHO).completed).error, OK)
	get_tree().paused = false


func test_no_retry_starts_while_the_app_is_in_the_background():
	var client = await connected_client({reconnect_enabled = true, reconnect_delay = 0.001})
	client.notification(NOTIFICATION_APPLICATION_PAUSED)
	client.send(DROP)
	await client.closed
	await get_tree().create_timer(0.05).timeout
	equal(client.is_open(), false)
	client.notification(NOTIFICATION_APPLICATION_RESUMED)
	await until(client.is_open)


func test_a_function_that_awaits_a_freed_clients_request_resumes_in_a_later_frame():
	var client = await connected_client()
	var request = client.request(IGNORED)
	await get_tree().process_frame
	client.free()
	equal(request.done, false)
	await request.completed
	equal([request.error, request.message], [ERR_SKIP, "the client was freed"])
	request.cancel()

	client = new_client()
	request = client.request(ECHO)
	client.free()
	equal((await request.completed).error, ERR_CONNECTION_ERROR)


func test_a_freed_client_ends_its_thread_in_whatever_state():
	for signal_name in ["", "connected", "closed", "reconnecting", "retry_due"]:
		var client = new_client({reconnect_enabled = true, reconnect_delay = 0.02, reconnect_prepares = true})
		var others = DirAccess.get_directories_at("/proc/self/task")
		client.connect_to_url(url())
		client.send(DROP)
		var own = Array(DirAccess.get_directories_at("/proc/self/task")).filter(func(id): return id not in others)
		equal(own.is_empty(), false)
		if signal_name:
			await Signal(client, signal_name)
		client.queue_free()
		await until(func(): return not own.any(func(id): return DirAccess.dir_exists_absolute("/proc/self/task/" + id)))


## Connects the client to a socket of the test's own, and returns the server's end.
func accept(client, scheme):
	var server = TCPServer.new()
	server.listen(0, "127.0.0.1")
	equal(client.connect_to_url("%s://127.0.0.1:%d" % [scheme, server.get_local_port()]), OK)
	await until(server.is_connection_available)
	return server.take_connection()


func test_a_freed_client_still_sends_what_was_queued():
	const SIZE = 12 << 20 # more than the sockets hold
	var client = new_client({layout = "length:u32be body"})
	var peer = await accept(client, "tcp")
	await until(client.is_open)
	var body = PackedByteArray()
	body.resize(SIZE)
	equal(client.send(0, body), OK)
	client.free()
	var received = []
	await until(func():
		received.append(peer.get_partial_data(1 << 20)[1].size())
		return received.reduce(func(sum, size): return sum + size) == SIZE + 4)


func test_a_freed_clients_requests_tell_whether_they_were_sent():
	for in_handler in [false, true]:
		var client: GamewireClient = await connected_client({login_enabled = true})
		var seen = watch(client)
		var held = client.request(ECHO)
		var sent = client.request(IGNORED, [], {login = true})
		held.completed.connect(seen.append)
		if in_handler:
			client.process_mode = PROCESS_MODE_DISABLED
			client.on(ECHO, func(_body): client.free())
			client.send_login(ECHO)
			await until(func(): return client.get_stats().packets_received == 1)
			client.poll()
		else:
			await until(func(): return client.get_stats().packets_sent == 1)
			client.pause_dispatch()
			client.free()
		await until(func(): return held.done and sent.done)
		equal([held.error, held.was_sent, sent.error, sent.was_sent, seen], [ERR_SKIP, false, ERR_SKIP, true, [held]])
		seen.clear()


func test_a_handler_may_queue_the_client_for_freeing():
	var client = await connected_client()
	client.on(ECHO, func(_body): client.queue_free())
	client.send(BURST)
	var reference = weakref(client)
	await until(func(): return reference.get_ref() == null)


# Godot lets this happen in a typed call, and in any call of a release build.
func test_a_handler_may_free_the_client_at_once():
	var client: GamewireClient = await connected_client()
	client.process_mode = PROCESS_MODE_DISABLED
	var bodies = []
	client.on(ECHO, func(body):
		client.free()
		bodies.append(body))
	client.send(BURST)
	var request = client.request(9)
	await until(func(): return client.get_stats().packets_received == 4)
	client.poll()
	await until(func(): return request.done)
	equal([bodies, request.error], [[bytes("a")], OK])


func test_a_handler_or_a_reply_may_free_the_scene_that_holds_the_client():
	for awaits in [false, true]:
		var scene = Node.new()
		add_child(scene)
		var client = await connected_client()
		client.reparent(scene)
		var reference = weakref(client)
		client.on(ECHO, func(_body): scene.free())
		if awaits:
			await client.request(ECHO).completed
			scene.free()
		else:
			client.send(BURST)
		await until(func(): return reference.get_ref() == null)
		await get_tree().process_frame


func test_a_client_is_polled_only_while_it_is_in_the_tree_and_can_process():
	var client = new_client()
	for case in [
		[remove_child.bind(client), add_child.bind(client)],
		[client.set_process_mode.bind(PROCESS_MODE_DISABLED), client.set_process_mode.bind(PROCESS_MODE_ALWAYS)],
	]:
		case[0].call()
		var refused = client.request(ECHO)
		for frame in 2:
			await get_tree().process_frame
		equal(refused.done, false)
		case[1].call()
		await until(func(): return refused.done)


class Extended extends GamewireClient:
	var frames = 0

	func _process(_delta):
		frames += 1


func test_a_script_extends_the_client_and_a_scene_keeps_its_settings():
	var original = new_client({layout = "leaf", tls_pins = ["x"]})
	var scene = PackedScene.new()
	scene.pack(original)
	equal(scene.get_state().get_node_property_count(0), 2)
	var copy = scene.instantiate()
	equal([copy.layout, copy.tls_pins], ["leaf", PackedStringArray(["x"])])
	copy.free()

	var client = Extended.new()
	add_child(client)
	client.connect_to_url(url())
	equal((await client.request(ECHO).completed).error, OK)
	await until(func(): return client.frames > 0)


func test_a_bad_setting_is_named_and_can_be_mended():
	for case in [
		["layout", "length:u99 body", "u99"],
		["layout_keys", {send_kye = []}, 'no option "send_kye"; there are hmac_key, send_key'],
		["connect_timeout", -1.0, "connect_timeout is -1"],
		["max_body_bytes", -1, "max_body_bytes is -1"],
		["tls_ca_file", "res://none.crt", "res://none.crt is missing"],
		["tls_ca_file", "res://game.gwt", "the CA from res://game.gwt: expected one in PEM"],
		["tls_certificate_file", "res://game.gwt", "the certificate from res://game.gwt: "],
		["tls_certificate_file", "res://server.crt", "the private key from res://server.crt: "],
		["tls_key_file", "res://game.gwt", "the private key from res://game.gwt: "],
		["tls_ca_file", "res://server_name", "res://server_name is missing"],
		["tls_server_name", "x".repeat(300), "tls_server_name is longer"],
		["reconnect_prepares", true, "reconnect_prepares needs reconnect_enabled"],
		["layout", "length:u16be body cipher=aes-gcm(body)", "set send_key in layout_keys"],
		["simulated_network", "5g", "5g"],
	]:
		var client = new_client({case[0]: case[1]})
		equal(client.connect_to_url(url()) == OK, false)
		printed(case[2])
		contains(client.get_error_message(), case[2])
		client.set(case[0], ClassDB.class_get_property_default_value("GamewireClient", case[0]))
		equal(client.connect_to_url(url()), OK)


func test_messages_use_gdscripts_names():
	var client = new_client({login_enabled = true, login_timeout = 0.01})
	client.connect_to_url(url())
	contains((await client.closed).message,
			"(login_timeout): nothing was sent; only send_login and a request with {login = true} go out until finish_login")
	client.save_capture("user://none.pcapng")
	printed("set flight_recorder_time")
	client = await connected_client()
	contains(client.request(ECHO, [], {resend = true}).message, "needs login_enabled and reconnect_enabled, and")
	printed("needs login_enabled and reconnect_enabled, and")


func test_mistakes_name_their_cause():
	var client = GamewireClient.new()
	client.connect_to_url(url())
	printed("add_child")
	add_child(client)
	equal(client.send(ECHO), ERR_CONNECTION_ERROR)
	equal(client.connect_to_url("gopher://127.0.0.1:1"), ERR_INVALID_PARAMETER)
	printed("gopher")
	client.connect_to_url(url())
	client.layout = "leaf"
	printed("layout cannot change")
	client.heartbeat_interval = -1
	printed("heartbeat_interval is -1")
	equal([client.layout, client.heartbeat_interval], ["gamewire", 5.0])
	equal(client.send(-1), ERR_INVALID_PARAMETER)
	printed("the command is -1")
	client.send(ECHO, [], {room = "x"})
	printed("the field room must be an int or a PackedByteArray, not String")
	client.get_field("command")
	printed("only while a packet")
	client.close(5)
	printed("close code")
	client.skip_retry()
	printed("no retry is due")
	var reply = await client.request(ECHO, [], {timeout = "soon"}).completed
	equal(reply.error, ERR_INVALID_PARAMETER)
	printed("the option timeout must be of type float, not String")
	client.on(ECHO, func(): pass)
	client.send(ECHO)
	await client.packet_received
	printed("the handler of command 3")
	client.poll()
	printed("own handlers")
