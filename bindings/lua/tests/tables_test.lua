local gamewire = require "gamewire"
local support = require "support"
local test, equal, raises = support.test, support.equal, support.raises

local function build(name, sheets)
    local sources = ""
    for file, text in pairs(sheets) do
        sources = sources .. " " .. support.write(file .. ".csv", text)
    end
    support.gamewire("table build --quiet -o " .. support.path(name) .. sources)
    return support.path(name)
end

local sample = support.path "sample.gwt"
support.gamewire("table build --quiet bindings/lua/tests/sheets -o " .. sample)

local function column(name, rows)
    local values = {}
    for row in rows do
        values[#values + 1] = row[name]
    end
    return values
end

test("every type of cell is read", function()
    local cells = gamewire.open_tables(sample).cells
    equal(cells:copy(cells:find(1)), {
        id = 1, flag = true, tiny = -128, wide = 4294967295, big = support.has_integers and 9007199254740993
            or "9007199254740993", huge = "18446744073709551615", single = 0.5, double = 0.1, text = "héllo",
        kind = "b", day = 1, clock = 90000, moment = 86400001, numbers = { 1, 2 }, kinds = { "b", "a" }, maybe = 5,
    })
    local row = cells:find(2)
    equal({ row.flag, row.text, row.numbers, row.maybe, row.TINY }, { false, "", {}, nil, 1 })
    equal({ cells:cell("double", 1), cells:cell("double", 3) }, { 0.1 })
    raises("table cells has no column 'prise'", function() return row.prise end)
    raises("read-only", function() row.flag = true end)
    assert(row == cells:at(2) and row ~= cells:at(1) and row ~= cells and not cells:at(0) and not cells:at(3))
end)

test("pairs gives a row's cells in order, in a Lua that has __pairs", function()
    local items = gamewire.open_tables(sample).items
    if _VERSION == "Lua 5.1" then
        return raises("table expected", pairs, items:find(10))
    end
    local step, cells = pairs(items:find(10)), {}
    collectgarbage()
    for name, value in step do
        cells[#cells + 1] = name .. "=" .. value
    end
    equal({ cells, step("anything", 1) }, { { "id=10", "name=Red potion", "kind=potion", "price=5" } })
end)

test("rows are found by every kind of key", function()
    for _, case in ipairs {
        { "int", "-5", -5, 4 }, { "string", "sword", "sword", "axe" }, { "enum(a;b)", "b", "b", "a" },
        { "long", "9007199254740993", "9007199254740993", "9007199254740992" }, { "bool", "true", true, false },
        { "ulong", "18446744073709551615", "18446744073709551615", 1 }, { "float", "0.1", 0.1, 0.2 },
        { "date", "1970-01-03", 2, 3 },
    } do
        local sheet = ('id,name\n"%s",string\n%s,found\n'):format(case[1]:gsub(";", ","), case[2])
        local keyed = gamewire.open_tables(build("keyed.gwt", { keyed = sheet })).keyed
        equal({ keyed:find(case[3]).name, keyed:find(case[4]) }, { "found" })
        assert(keyed:find(keyed:at(1).id) == keyed:at(1))
    end
    local tables = gamewire.open_tables(sample)
    equal(tables.levels:find("mage", 2).health, 20)
    raises("the key of table levels has 2 columns, and 1 values", tables.levels.find, tables.levels, "mage")
    raises("id must be an integer", tables.items.find, tables.items, 1.5)
    raises("may have been rounded", tables.items.find, tables.items, 2 ^ 53)
end)

test("indexes select, range and find the nearest", function()
    local tables = gamewire.open_tables(sample)
    local items, levels = tables.items, tables.levels
    equal({ #items, column("id", items:rows()) }, { 3, { 30, 10, 20 } })
    equal({ column("id", items:select("kind", "weapon")), select(2, items:select("kind", "weapon")) },
        { { 30, 20 }, 2 })
    equal(column("health", levels:select(nil, "mage")), { 10, 20, 50 })
    equal(column("price", items:range("price", 6, nil)), { 120, 450 })
    equal(column("health", levels:range(nil, { "mage", 2 }, { "rogue", 1 })), { 20, 50, 15 })
    equal({ levels:at_or_below(nil, "mage", 4).level, levels:at_or_above(nil, "mage", 4).level }, { 2, 5 })
    equal({ items:first("kind", "potion").id, items:first("price", 1) }, { 10 })
    raises("no index 'name'", items.select, items, "name", "x")
    raises("no such label", items.select, items, "kind", "wepon")
end)

test("references are followed, and a table describes itself", function()
    local tables = gamewire.open_tables(sample)
    local items, levels = tables.items, tables.levels
    assert(items:follow(items:find(30), "upgrade") == items:find(20) and not items:follow(items:find(20), "upgrade"))
    equal(levels:follow(levels:at(1), "rewards")[2].name, "Iron sword")
    raises("not a reference", items.follow, items, items:at(1), "price")
    raises("expected a row of table items", items.follow, items, levels:at(1), "upgrade")
    local about = items:describe()
    equal({ about.name, about.columns[3].labels, about.columns[5].target, about.columns[1].type },
        { "items", { weapon = 0, potion = 1 }, "items", "int32" })
    equal(about.indexes[1].columns, { "id" })
end)

test("nested cells are plain tables, whose lists have no holes", function()
    local monsters, null = gamewire.open_tables(sample).monsters, gamewire.null
    equal(monsters:copy(monsters:find(1)), {
        id = 1, drops = { { id = 10, count = 2 }, { id = 20, count = 5 } }, prize = { id = 30, count = 1 },
        grid = { { 1, 2 }, {}, { 3 } }, gaps = { null, false, null }, resists = { fire = 50 }, immune = 3,
        waves = { [7] = { 10, 20 }, [-1] = {} }, shape = { ["$type"] = "Circle", radius = 1.5 },
        script = { code = 101, parameters = { "hello", 2.5, null, { true } } },
    })
    equal(monsters:copy(monsters:find(2)), {
        id = 2, drops = {}, grid = {}, gaps = {}, resists = {}, immune = 0, waves = {},
        shape = { ["$type"] = "Box", w = 5, h = 6 },
    })
    equal({ #monsters:find(1).gaps, monsters:cell("drops", 1)[2].count }, { 3, 5 })
end)

test("the structs of a list may have empty members, lists and structs of their own", function()
    local source = support.write("chests.json", [[ [{"id": 1, "drops": [
        {"odds": [1, 2], "note": "rare", "at": {"x": 3}, "extras": [{"item": 4}, {"item": 5}]},
        {"odds": [], "note": null, "at": null, "extras": []}]}] ]])
    support.gamewire(("table build --quiet %s -o %s"):format(source, support.path "chests.gwt"))
    equal(gamewire.open_tables(support.path "chests.gwt").chests:find(1).drops, {
        { odds = { 1, 2 }, note = "rare", at = { x = 3 }, extras = { { item = 4 }, { item = 5 } } },
        { odds = {}, extras = {} },
    })
end)

test("references are followed inside nested cells", function()
    local tables = gamewire.open_tables(sample)
    local monsters, items = tables.monsters, tables.items
    local drop = monsters:follow(monsters:find(1), "drops")[2]
    assert(drop.id == items:find(20) and drop.count == 5)
    assert(monsters:follow(monsters:find(1), "waves")[7][1] == items:find(10))
    assert(monsters:follow(monsters:find(2), "prize") == nil)
    raises("holds none", monsters.follow, monsters, monsters:find(1), "script")
end)

test("a nested column describes its parts", function()
    local columns = {}
    for _, about in ipairs(gamewire.open_tables(sample).monsters:describe().columns) do
        columns[about.name] = about
    end
    local drops, resists = columns.drops, columns.resists
    equal({ drops.type, drops.is_list, drops.enum_name, drops.columns[1].target, drops.target },
        { "struct", true, "Reward", "items" })
    equal({ resists.type, #resists.columns, resists.columns[1].labels }, { "map", 2, { fire = 0, ice = 1 } })
    equal({ columns.immune.labels, columns.shape.columns[3].columns[2].name }, { { fire = 1, ice = 2 }, "h" })
    equal({ columns.grid.type, columns.script.type, columns.script.columns }, { "list", "any" })
end)

test("a deep tree outgrows no stack", function()
    local text = ("[0,"):rep(50) .. '"x"' .. ("]"):rep(50)
    local source = support.write("deep.json", '[{"id": 1, "tree": ' .. text .. "}]")
    support.gamewire(("table build --quiet %s -o %s"):format(source, support.path "deep.gwt"))
    local tree = gamewire.open_tables(support.path "deep.gwt").deep:find(1).tree
    for _ = 1, 50 do
        tree = tree[2]
    end
    equal(tree, "x")
end)

test("rows use no Lua memory until touched, and only a slot once dropped", function()
    local lines = { "id,name,price", "int,string,int" }
    for i = 1, 20000 do
        lines[i + 2] = ("%d,item %d,%d"):format(i, i, i)
    end
    local path = build("large.gwt", { large = table.concat(lines, "\n") })
    local function kibibytes()
        for _ = 1, 12 do -- each cycle halves the table of strings
            collectgarbage()
        end
        return collectgarbage "count"
    end
    local before = kibibytes()
    local large = gamewire.open_tables(path).large
    assert(collectgarbage "count" - before < 4)
    local sum = 0
    for row in large:rows() do
        sum = sum + row.price
    end
    equal(sum, 200010000)
    assert(kibibytes() - before < 20000 * 40 / 1024)
end)

test("a row is the same key however it was found", function()
    local things = gamewire.open_tables(build("things.gwt", { things = "id,name\n5,a\n9,b\n7,c" })).things
    local owned = { [things:find(9)] = 3, [things:find(7)] = 4 }
    collectgarbage()
    local counts = {}
    for row in things:rows() do
        counts[row.name] = owned[row]
    end
    equal(counts, { b = 3, c = 4 })
end)

test("each of thousands of rows that are held has its own object", function()
    local lines, held = { "id" }, {}
    for i = 1, 3000 do
        lines[i + 1] = i
    end
    local many = gamewire.open_tables(build("many.gwt", { many = table.concat(lines, "\n") })).many
    for i = 3000, 1, -1 do
        held[i] = many:find(i)
    end
    collectgarbage()
    for i = 1, 3000 do
        assert(held[i].id == i and rawequal(held[i], many:at(i)))
    end
end)

test("a row or an iterator keeps its file alive", function()
    local row = gamewire.open_tables({ bytes = support.read(sample) }).items:find(10)
    local rows = gamewire.open_tables(sample).items:rows()
    collectgarbage()
    collectgarbage()
    equal({ row.name, rows().id }, { "Red potion", 30 })
end)

test("a finalizer that outlives a table gets an error from its row", function()
    local results, record = support.recorder()
    coroutine.wrap(function()
        local row
        local function finalize()
            record(pcall(function() return row.name end))
        end
        local older = newproxy and newproxy(true) or setmetatable({}, { __gc = finalize })
        getmetatable(older).__gc = finalize
        row = gamewire.open_tables(sample).items:find(10)
    end)()
    support.repeat_until(function() return results[1] end, collectgarbage)
    assert(results[1][2]:find "the table was destroyed")
end)

test("a reload gives new tables, leaves old rows as they were, and refuses a bad file", function()
    local function version(price)
        return build("live.gwt", { prices = "id,price\nint,int\n1," .. price })
    end
    local first = support.read(version(5))
    local live = assert(gamewire.live_tables(support.path "live.gwt"))
    local old = live:acquire().prices:find(1)
    equal(live:reload(), 1)
    version(6)
    equal({ live:reload(), live:acquire().prices:find(1).price }, { 2, 6 })
    equal(select(3, live:replace(support.read(sample))), "schema")
    assert(not live:replace(first:sub(1, -9)))
    collectgarbage()
    equal({ live:version(), old.price, live:replace(first) }, { 2, 5, 3 })
end)

test("opening checks the file and its schema", function()
    local _, hash = gamewire.open_tables(sample)
    local tables = assert(gamewire.open_tables { path = sample, schema_hash = hash })
    assert(tables.Items == tables.items and tables.itmes == nil)
    support.raises("use find", function()
        return tables.items[1001]
    end)
    equal(select(3, gamewire.open_tables { path = sample, schema_hash = 1 }), "schema")
    assert(select(2, gamewire.open_tables(support.path "absent.gwt")):find "absent.gwt")
end)

local SHOP = "id,kind,price\nint,\"enum(sword,axe)\",int#index\n1,axe,5\n"

local function outline_of(file)
    support.gamewire(("table gen %s -o %s"):format(file, support.path "generated.lua"))
    return dofile(support.path "generated.lua")
end

test("a game generated from one schema reads a grown file", function()
    local path = build("shop.gwt", { shop = SHOP })
    local outline, _, hash = outline_of(path), gamewire.open_tables(path)
    local live = assert(gamewire.live_tables { path = path, outline = outline })
    build("shop.gwt", {
        auras = "id,size\n1,2",
        shop = "id,armour,kind,price\nint,int#index,\"enum(sword,axe,bow)\",int#index\n1,7,axe,6\n2,8,bow,9\n",
    })
    equal(live:reload(), 2)
    for _, tables in ipairs {
        assert(gamewire.open_tables { path = path, outline = outline }), live:acquire(),
        (assert(gamewire.live_tables { path = path, outline = outline }):acquire()),
    } do
        local shop = tables.shop
        equal(shop:copy(shop:first("price", 6)), { id = 1, armour = 7, kind = "axe", price = 6 })
        equal({ shop:first("armour", 8).kind, tables.AURAS:find(1).size }, { "bow", 2 })
    end
    equal(select(3, gamewire.open_tables { path = path, outline = outline, schema_hash = hash }), "schema")
end)

test("a file that lacks what the outline has is refused by name", function()
    local first = build("shop.gwt", { shop = SHOP })
    local outline = outline_of(first)
    local live = assert(gamewire.live_tables { path = first, outline = outline })
    for words, sheets in pairs {
        ["table shop lacks the column price"] = { shop = SHOP:gsub("price", "cost") },
        ["column price of table shop is string in place of int"] = { shop = SHOP:gsub("int#", "string#") },
        ["the file lacks the table shop"] = { store = SHOP },
    } do
        local options = { path = build("shop.gwt", sheets), outline = outline }
        for _, refusal in ipairs {
            { gamewire.open_tables(options) }, { gamewire.live_tables(options) }, { live:reload() },
        } do
            equal({ refusal[1], refusal[2]:match(words), refusal[3] }, { nil, words, "schema" })
        end
    end
    equal(live:acquire().shop:find(1).price, 5)
    assert(not gamewire.open_tables { path = first, outline = outline:sub(1, 120) })
    assert(select(2, gamewire.open_tables { path = first, outline = "game" }):find "no outline")
    raises("outline must be a string", gamewire.open_tables, { path = first, outline = true })
    assert(not gamewire.live_tables { path = first, outline = "game" })
end)

test("running out of memory at any point of reading tables leaks nothing", function()
    local outline = outline_of(sample)
    local function read()
        local tables = gamewire.open_tables { path = sample, outline = outline }
        local levels, monsters = tables.levels, tables.monsters
        return levels:follow(levels:select(nil, "mage")(), "rewards"), monsters:follow(monsters:at(1), "drops"),
            monsters:copy(monsters:at(1)), monsters:describe()
    end
    support.fail_each_allocation(read)
end)

test("hostile names stay text in the annotations", function()
    local names = { 'a"] os.exit(3) --', "b\\n\\rerror()", "]] error() --[[", "private", "名" }
    local members = {}
    for i, name in ipairs(names) do
        members[i] = ('"%s": 1'):format((name:gsub('"', '\\"')))
    end
    local row = '[{"id": 1, ' .. table.concat(members, ", ") .. "}]"
    local source = support.write("hostile.json", '{"x\\"\\nerror()": ' .. row .. ', "end": ' .. row .. "}")
    local file, annotations = support.path "hostile.gwt", support.path "hostile.lua"
    support.gamewire(("table build --quiet %s -o %s"):format(source, file))
    support.gamewire(("table gen --lang lua %s -o %s"):format(file, annotations))
    local text = support.read(annotations)
    local comments = assert(text:match '^(.*)return table%.concat {[%s%d\\",]*}\n$')
    for line in comments:gmatch "[^\r\n]+" do
        assert(line:find "^%-%-[- ]", line)
    end
    local tables, fields = gamewire.open_tables(file), 0
    local hostile = tables["hostile.end"] or tables["end"]
    for quoted, kind in text:gmatch '@field %[("[^"]*")%] (%S+)' do
        local name = (loadstring or load)("return " .. quoted)()
        assert(kind == "integer" and hostile:at(1)[name] == 1 or tables[name], quoted)
        fields = fields + 1
    end
    equal(fields, 2 * (#names + 1) + 2)
end)
