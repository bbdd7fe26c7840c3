extends SceneTree
## Quits while connected, with a request that waits and a packet that is queued, and just after freeing another client.


func _initialize():
	await process_frame
	var client = GamewireClient.new()
	client.capture_file = "user://quit.pcapng"
	client.reconnect_enabled = true
	client.tls_ca_file = "res://server.crt"
	root.add_child(client)
	client.on(3, func(_body): pass)
	client.connect_to_url(OS.get_environment("GAMEWIRE_TLS"))
	await client.connected
	var freed = GamewireClient.new()
	root.add_child(freed)
	freed.connect_to_url(OS.get_environment("GAMEWIRE_TCP"))
	await freed.connected
	freed.request(4)
	freed.queue_free()
	client.send(3, "last words".to_utf8_buffer())
	print("quitting while connected")
	quit()
	var request = client.request(4)
	if "await" in OS.get_cmdline_user_args():
		await request.completed
