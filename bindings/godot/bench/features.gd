extends SceneTree
## Times tables, requests and a cipher at a small and a large size, and single calls that a game makes in a frame.
## $SCRATCH holds the files of the Lua benchmark's sheets.py, and the other variables are the URLs of echo servers.

const RUNS: int = 9
const LOOKUPS: int = 20_000
const KEY: String = "000102030405060708090a0b0c0d0e0f"

var _count: int = 0


func _initialize() -> void:
	await process_frame
	print("Nanoseconds, as the least of %d runs." % RUNS)
	for rows: int in [2000, 200_000]:
		_time_tables(rows)
	for size: int in [32, 4096]:
		_time_echoes("plain", size, _client("ECHO"))
		_time_echoes("AES-GCM", size, _client("CIPHER"))
	for waiting: int in [1000, 10_000]:
		_time_requests(waiting)
	_time_single_calls()
	quit()


func _nanoseconds(work: Callable) -> float:
	var start: int = Time.get_ticks_usec()
	work.call()
	return (Time.get_ticks_usec() - start) * 1000.0


## `run` returns one time for each of the titles.
func _report(titles: Array[String], units: int, run: Callable) -> void:
	var runs: Array[Array] = []
	for i: int in RUNS:
		runs.append(run.call())
	for column: int in titles.size():
		var times: Array = runs.map(func(each: Array) -> float: return each[column])
		print("%-52s %10.0f" % [titles[column], times.min() / units])


func _time_tables(rows: int) -> void:
	var path: String = "%s/%d-grown.gwt" % [OS.get_environment("SCRATCH"), rows]
	_report(["Load a grown file of %d rows" % rows], 1, func() -> Array:
		return [_nanoseconds(ResourceLoader.load.bind(path, "", ResourceLoader.CACHE_MODE_IGNORE))])
	var tables: GamewireTables = load(path)
	var items: GamewireTable = tables.get_table("items")
	var by_id: Dictionary[int, Dictionary] = {}
	for row: Dictionary in items.get_rows():
		by_id[row.id] = row
	var all_ids: Array[int] = by_id.keys()
	var ids: Array[int] = []
	for i: int in LOOKUPS:
		ids.append(all_ids.pick_random())
	var ways: Array[Callable] = [
		func() -> void: for id: int in ids: _count += items.get_value(id, "price"),
		func() -> void: for id: int in ids: _count += items.find(id).price,
		func() -> void: for id: int in ids: _count += by_id[id].price,
		func() -> void: for id: int in ids: _count += by_id[id].duplicate().price,
	]
	_report(["  get_value by a grouped id", "  find(id).price", "  the same in a Dictionary", "  and with a copy"],
			LOOKUPS, ways.map.bind(_nanoseconds))
	_time_drops(tables.get_table("monsters"), 4 if rows == 2000 else 400)


func _time_drops(monsters: GamewireTable, count: int) -> void:
	var drops: Array = monsters.get_value(count, "drops")
	var ways: Array[Callable] = [
		func() -> void: for i: int in range(0, 4000, count): monsters.get_value(count, "drops"),
		func() -> void: for i: int in range(0, 4000, count): drops.duplicate(true),
	]
	_report(["  a struct in a list of %d" % count, "  the same by Array.duplicate(true)"], 4000,
			ways.map.bind(_nanoseconds))


func _new_client() -> GamewireClient:
	var client: GamewireClient = GamewireClient.new()
	root.add_child(client)
	return client


func _client(server: String) -> GamewireClient:
	var client: GamewireClient = _new_client()
	if server == "CIPHER":
		client.layout = OS.get_environment("GAMEWIRE_LAYOUT")
		client.layout_keys = {send_key = KEY.hex_decode(), receive_key = KEY.hex_decode()}
	client.connect_to_url(OS.get_environment("GAMEWIRE_" + server))
	while not client.is_open():
		client.poll()
	return client


## Times the polls alone, once `count` more packets than `before` have come.
func _drain(client: GamewireClient, before: int, count: int) -> float:
	while client.get_stats().packets_received < before + count:
		OS.delay_usec(200)
	_count = 0
	return _nanoseconds(func() -> void: while _count < count: client.poll())


func _time_echoes(title: String, size: int, client: GamewireClient) -> void:
	var body: PackedByteArray = PackedByteArray()
	body.resize(size)
	var count: int = 500 if size > 1000 else 10_000
	client.on(1, func(_body: PackedByteArray) -> void: _count += 1)
	_report(["Send %d B, %s" % [size, title], "Receive %d B, %s" % [size, title]], count, func() -> Array:
		var before: int = client.get_stats().packets_received
		var sending: float = _nanoseconds(func() -> void: for i: int in count: client.send(1, body))
		return [sending, _drain(client, before, count)])
	client.free()


func _time_requests(count: int) -> void:
	var client: GamewireClient = _client("ECHO")
	var body: PackedByteArray = KEY.to_utf8_buffer()
	var on_reply: Callable = func(_reply: GamewireRequest) -> void: _count += 1
	var ask: Callable = func() -> void:
		for i: int in count:
			client.request(1, body, {timeout = 60}).completed.connect(on_reply)
	_report(["A request, of %d" % count, "Its reply"], count, func() -> Array:
		var before: int = client.get_stats().packets_received
		return [_nanoseconds(ask), _drain(client, before, count)])
	client.free()


func _time_single_calls() -> void:
	_report(["connect_to_url", "An idle poll", "get_stats", "free, with a request that waits"], 1, func() -> Array:
		var client: GamewireClient = _new_client()
		var times: Array = [_nanoseconds(client.connect_to_url.bind(OS.get_environment("GAMEWIRE_SILENT")))]
		client.request(1)
		while client.get_stats().packets_sent == 0 or not client.is_open():
			client.poll()
		times.append(_nanoseconds(client.poll))
		times.append(_nanoseconds(client.get_stats))
		var start: int = Time.get_ticks_usec()
		client.free()
		return times + [(Time.get_ticks_usec() - start) * 1000.0])
