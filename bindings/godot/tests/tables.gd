extends "res://test.gd"

const TABLES = preload("res://game.gwt")


func names(rows):
	return rows.map(func(row): return row.name)


func test_a_row_is_a_dictionary():
	var items: GamewireTable = TABLES.get_table("items")
	equal(items.find(30), {"id": 30, "name": "Iron sword", "kind": "weapon", "price": 120, "upgrade": 20})
	equal(items.find(items.find(30).upgrade).name, "Steel sword")
	equal([items.find(99), items.has(99), items.has(10)], [{}, false, true])
	equal([items.get_value(10, "price"), items.get_value(99, "price")], [5, null])
	equal([items.size(), items.get_row(1).id], [3, 10])
	equal(names(items.get_rows()), ["Iron sword", "Red potion", "Steel sword"])


func test_each_type_of_cell_has_its_godot_type():
	var cells = TABLES.get_table("cells")
	equal(cells.find(1).values(), [1, true, -128, 4294967295, 9007199254740993, -1, 0.5, 0.1, "héllo", "b", 1, 90000,
			86400001, [1, 2], ["b", "a"], 5])
	equal([cells.find(2).numbers, cells.find(2).maybe], [[], null])


func test_nested_values_are_arrays_and_dictionaries():
	var quests = TABLES.get_table("quests")
	equal(quests.find(1).drops, [{"item": 10, "odds": [1, 2]}, {"item": 20, "odds": []}])
	equal(quests.get_value(1, "steps"), [1, "talk", {"to": ["Ann", null]}])
	equal(quests.find(2), {"id": 2, "drops": [], "steps": [true]})
	equal(TABLES.get_table("shops").find(1), {"id": 1, "stock": {7: "axe", 9: "bow"}, "grid": [[1, 2], [3]]})


func test_indexes_give_rows_and_ranges():
	var items = TABLES.get_table("items")
	equal(names(items.select("kind", &"weapon")), ["Iron sword", "Steel sword"])
	equal(names(items.select_range("price", 5, 120)), ["Red potion", "Iron sword"])
	equal(names(items.select_range("price", 100, null)), ["Iron sword", "Steel sword"])
	var levels = TABLES.get_table("levels")
	equal(levels.find(["mage", 2]).health, 20)
	equal(levels.select("", "mage").size(), 3)
	equal([levels.at_or_below("", ["mage", 4]).level, levels.at_or_above("", ["mage", 3]).level], [2, 5])


func test_a_whole_float_finds_an_integer_key():
	var items = TABLES.get_table("items")
	equal([items.find(JSON.parse_string("30")).id, items.has(99.0), items.get_value(10.0, "price")], [30, false, 5])
	equal(names(items.select("price", 5.0)), ["Red potion"])
	equal(names(items.select_range("price", 5.0, 120.0)), ["Red potion", "Iron sword"])
	var levels = TABLES.get_table("levels")
	equal([levels.at_or_below("", ["mage", 4.0]).level, levels.at_or_above("", ["mage", 3.0]).level], [2, 5])
	for other in [10.5, 2.0 ** 53, INF, NAN]:
		equal(items.has(other), false)
		printed("does not fit")


func test_a_table_outlives_its_tables_being_replaced():
	var tables = GamewireTables.new()
	equal(tables.get_table_names(), PackedStringArray())
	equal(tables.load_from_buffer(FileAccess.get_file_as_bytes("res://game.gwt")), OK)
	var items = tables.get_table("items")
	equal(tables.load_from_buffer(FileAccess.get_file_as_bytes("res://game.gwt").slice(0, 200)), ERR_INVALID_DATA)
	printed(tables.get_error_message())
	equal(tables.get_table_names(), TABLES.get_table_names())
	tables.load_from_buffer(FileAccess.get_file_as_bytes("res://game.gwt"))
	tables = null
	equal(items.find(10).name, "Red potion")


func test_tables_do_not_change_with_the_buffer_that_they_came_from():
	var buffer = FileAccess.get_file_as_bytes("res://game.gwt")
	var tables = GamewireTables.new()
	equal(tables.load_from_buffer(buffer), OK)
	buffer.fill(0)
	equal(tables.get_table("items").get_value(10, "NAME"), "Red potion")


func test_tables_load_on_a_thread():
	DirAccess.copy_absolute("res://game.gwt", "user://copy.gwt")
	equal(ResourceLoader.load_threaded_request("user://copy.gwt"), OK)
	equal(ResourceLoader.load_threaded_get("user://copy.gwt").get_table("items").size(), 3)


func test_a_damaged_file_does_not_load():
	FileAccess.open("user://bad.gwt", FileAccess.WRITE).store_string("id,name\n".repeat(40))
	equal(load("user://bad.gwt") == null, true)
	printed("GamewireTablesLoader: ")
	printed("user://bad.gwt")


func test_a_wrong_lookup_names_its_cause():
	equal(TABLES.get_table("itmes") == null, true)
	printed('no table "itmes"')
	var levels = TABLES.get_table("levels")
	var items = TABLES.get_table("items")
	for case in [
		[items.get_value.bind(10, "prize"), 'the table items has no column "prize"'],
		[items.select.bind("name", "x"), 'no index "name"'],
		[items.find.bind("10"), 'the key "10" does not fit the column "id" of the table items, whose type is int'],
		[items.select.bind("kind", "wepon"), 'the column "kind" of the table items has no label "wepon"'],
		[items.select_range.bind("price", 1.5, 9), 'the key 1.5 does not fit the column "price"'],
		[items.select_range.bind("price", 1, "9"), 'the key "9" does not fit the column "price"'],
		[levels.at_or_below.bind("", ["mage", "2"]), 'the key "2" does not fit the column "level"'],
		[items.find.bind(Vector2.ONE), "Vector2"],
		[items.find.bind(range(9)), "at most 8"],
		[items.get_row.bind(3), "no row at position 3"],
		[items.select_range.bind("price", [1], [1, 2]), "as many values"],
	]:
		equal(not case[0].call(), true)
		printed(case[1])
	equal(levels.find("mage"), {})
	printed("2 column(s)")
	var unmade = GamewireTable.new()
	for call in [unmade.find.bind(1), unmade.size, unmade.get_rows, unmade.select.bind("x", 1)]:
		call.call()
		printed("get_table")
