extends SceneTree
## Races the client against GDScript on StreamPeerTCP. The argument after "--" is the path of the Lua benchmark's
## server.py, which floods or drains one connection in the `et` layout and then sends command 9.

const RUNS: int = 5
const END: int = 9
const PACKETS_IN_A_FRAME: int = 32


## What both contenders do with a packet. Commands come in random order.
class Game extends RefCounted:
	var total: int = 0
	var count: int = 0
	var has_ended: bool = false

	func on_packet(body: PackedByteArray) -> void:
		total += body.decode_u32(0)
		count += 1

	func on_end(_body: PackedByteArray) -> void:
		has_ended = true


## Reads 64 KiB at a time, finds frames in place, and joins a frame's packets into one write.
class Peer extends RefCounted:
	var stream: StreamPeerTCP = StreamPeerTCP.new()
	var handlers: Dictionary[int, Callable] = {}
	var _received: PackedByteArray = PackedByteArray()
	var _queued: StreamPeerBuffer = StreamPeerBuffer.new()

	func open(port: int) -> void:
		stream.connect_to_host("127.0.0.1", port)
		while stream.poll() == OK and stream.get_status() == StreamPeerTCP.STATUS_CONNECTING:
			pass
		stream.set_no_delay(true)

	func send(command: int, body: PackedByteArray) -> void:
		_queued.put_u32(command << 16 | body.size() + 2)
		_queued.put_data(body)

	func flush() -> void:
		stream.put_data(_queued.data_array)
		_queued.clear()

	func poll() -> void:
		var available: int = stream.get_available_bytes()
		if available <= 0:
			return
		var chunk: PackedByteArray = stream.get_partial_data(mini(available, 65536))[1]
		var bytes: PackedByteArray = chunk if _received.is_empty() else _received + chunk
		var size: int = bytes.size()
		var start: int = 0
		while start + 4 <= size:
			var header: int = bytes.decode_u32(start)
			var end: int = start + 2 + (header & 0xffff)
			if end > size:
				break
			handlers[header >> 16].call(bytes.slice(start + 4, end))
			start = end
		_received = bytes.slice(start)


func _initialize() -> void:
	await process_frame
	print("Nanoseconds for each packet, gamewire's and then StreamPeerTCP's, as the median of %d runs." % RUNS)
	print("%-16s %-24s %s" % ["", "CPU of the main thread", "Wall time"])
	for job: String in ["flood", "sink"]:
		for size: int in [32, 256, 4096]:
			var ours: Array[Vector2] = []
			var theirs: Array[Vector2] = []
			for run: int in RUNS:
				ours.append(_race(_run_gamewire, job, size))
				theirs.append(_race(_run_peer, job, size))
			var title: String = "%s %d B" % ["Receive" if job == "flood" else "Send", size]
			print("%-16s %-24s %s" % [title, _compare(ours, theirs, 0), _compare(ours, theirs, 1)])
	print("Of each packet received, Godot takes %.0f to call the handler from native code." % _time_handler())
	quit()


func _compare(ours: Array[Vector2], theirs: Array[Vector2], axis: int) -> String:
	var medians: Array[float] = []
	for runs: Array[Vector2] in [ours, theirs]:
		runs.sort_custom(func(a: Vector2, b: Vector2) -> bool: return a[axis] < b[axis])
		medians.append(runs[RUNS >> 1][axis])
	return "%.0f / %.0f (%.2fx)" % [medians[0], medians[1], medians[1] / medians[0]]


func _cpu_nsec() -> int:
	return FileAccess.open("/proc/thread-self/schedstat", FileAccess.READ).get_line().get_slice(" ", 0).to_int()


## The least that any extension could cost. Array.any stops at the first true, which the handler never returns.
func _time_handler() -> float:
	var game: Game = Game.new()
	var bodies: Array[PackedByteArray] = []
	bodies.resize(1_000_000)
	bodies.fill(PackedByteArray([1, 2, 3, 4]))
	var times: Array[float] = []
	for run: int in RUNS:
		var start: int = _cpu_nsec()
		bodies.any(game.on_packet)
		times.append(float(_cpu_nsec() - start) / bodies.size())
	times.sort()
	return times[RUNS >> 1]


## Returns the CPU time and the wall time.
func _race(contender: Callable, job: String, size: int) -> Vector2:
	var count: int = 1_000_000 if size < 1000 else 128_000
	var server: Dictionary = OS.execute_with_pipe("python3", [OS.get_cmdline_user_args()[0], job, size, count])
	var output: FileAccess = server.stdio
	var port: int = output.get_line().to_int()
	var game: Game = Game.new()
	var body: PackedByteArray = PackedByteArray()
	body.resize(size)
	var cpu_start: int = _cpu_nsec()
	var start: int = Time.get_ticks_usec()
	contender.call(port, game, body, count if job == "sink" else 0)
	assert(game.count == (count if job == "flood" else 0), "packets were lost")
	return Vector2(_cpu_nsec() - cpu_start, (Time.get_ticks_usec() - start) * 1000) / count


func _run_gamewire(port: int, game: Game, body: PackedByteArray, sends: int) -> void:
	var client: GamewireClient = GamewireClient.new()
	root.add_child(client)
	client.layout = "et"
	for command: int in range(1, 5):
		client.on(command, game.on_packet)
	client.on(END, game.on_end)
	client.connect_to_url("127.0.0.1:%d" % port)
	for sent: int in range(0, sends, PACKETS_IN_A_FRAME):
		for i: int in PACKETS_IN_A_FRAME:
			while client.send(1, body) == ERR_BUSY:
				OS.delay_usec(500) # in which about half of the queue drains
		client.poll()
	while not game.has_ended:
		var before: int = game.count
		client.poll()
		if game.count == before:
			OS.delay_usec(50)
	client.free()


func _run_peer(port: int, game: Game, body: PackedByteArray, sends: int) -> void:
	var peer: Peer = Peer.new()
	for command: int in range(1, 5):
		peer.handlers[command] = game.on_packet
	peer.handlers[END] = game.on_end
	peer.open(port)
	for sent: int in range(0, sends, PACKETS_IN_A_FRAME):
		for i: int in PACKETS_IN_A_FRAME:
			peer.send(1, body)
		peer.flush()
		peer.poll()
	while not game.has_ended:
		var before: int = game.count
		peer.poll()
		if game.count == before:
			OS.delay_usec(50)
	peer.stream.disconnect_from_host()
