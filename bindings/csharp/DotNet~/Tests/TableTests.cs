using System;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;
using System.Threading;
using System.Threading.Tasks;
using Gamewire.Tables;
using static Gamewire.Tests.Harness;
using static SheetsTables;

namespace Gamewire.Tests
{
    internal static class TableTests
    {
        internal static readonly string Sheets = Path.Combine(Work, "tables/sheets.gwt");
        private static readonly string Hostile = Path.Combine(Work, "tables/hostile.gwt");
        private static readonly DateTime Day = new(2025, 3, 31), Evening = new(2025, 3, 31, 18, 30, 5);
        private static readonly TimeSpan Long = new(4, 4, 0, 1, 500);

        public static void Typed_rows_hold_every_type_of_cell()
        {
            CellsRow row = Open().Cells.Get(ulong.MaxValue);
            Equal((true, sbyte.MinValue, byte.MaxValue, short.MinValue),
                (row.OneBool, row.OneInt8, row.OneByte, row.OneShort));
            Equal((ushort.MaxValue, int.MinValue, uint.MaxValue), (row.OneUshort, row.OneInt, row.OneUint));
            Equal((long.MinValue, ulong.MaxValue, 1.5f, 0.1), (row.OneLong, row.OneUlong, row.OneFloat, row.OneDouble));
            Equal(("é", Quality.Rare, Day, Long, Evening),
                (row.OneString, row.OneQuality, row.OneDate, row.OneTime, row.OneDatetime));
            Same("int8 byte short ushort int uint long".Split().Select(type => ((Row)row)[$"one {type}"].AsInt64()),
                sbyte.MinValue, byte.MaxValue, short.MinValue, ushort.MaxValue, int.MinValue, uint.MaxValue, long.MinValue);
            Same(row.ManyBool, true, false);
            Same(row.ManyInt8, sbyte.MinValue, sbyte.MaxValue);
            Same(row.ManyUlong, ulong.MaxValue, 1UL);
            Same(row.ManyFloat, 1.5f, 2);
            Same(row.ManyString, "é", "b");
            Same(row.ManyQuality, Quality.Rare, Quality.Common);
            Same(row.ManyDate, Day, new(1969, 12, 31));
            Same(row.ManyTime, Long, new(18, 30, 0));
            Same(row.MaybeMany!.Value, 7);
            Throws<ArgumentOutOfRangeException>(() => _ = row.ManyInt[2]);
        }

        public static void A_nullable_cell_is_its_value_or_null()
        {
            CellsTable cells = Open().Cells;
            object? Cell(int row, string name) => typeof(CellsRow).GetProperty(name).GetValue(cells.At(row));
            string[] types = typeof(CellsRow).GetProperties().Select(one => one.Name)
                .Where(name => name.StartsWith("One", StringComparison.Ordinal)).Select(name => name[3..]).ToArray();
            Equal(16, types.Length);
            foreach (string type in types)
                Equal((Cell(0, "One" + type), (object?)null), (Cell(0, "Maybe" + type), Cell(1, "Maybe" + type)));
            True(cells.At(1).MaybeMany == null && cells.At(1).ManyInt.Count == 0);
        }

        public static void Every_type_of_cell_finds_its_own_rows_as_a_key()
        {
            Table cells = Config.Open(Sheets)["CELLS"];
            foreach (Column column in cells.Columns.Where(one => one.Name.StartsWith("one", StringComparison.Ordinal)))
                Equal(2, cells.GetIndex(column.Name).Select(cells.At(0)[column.Name]).Count);
            CellsTable typed = Open().Cells;
            Same(new[] { typed.SelectByOneBool(true), typed.SelectByOneTime(Long), typed.SelectByOneDatetime(Evening), typed.SelectByOneFloat(1.5f) }
                .Select(rows => rows.Count), 2, 2, 2, 2);
        }

        public static void Rows_are_found_by_every_kind_of_key()
        {
            SheetsTables tables = Open();
            Equal("Épée", tables.Items.Get(1007).Name);
            Equal("Schwert", tables.Words.Get("剑").Text);
            Equal("Hallo", tables.Words.Get("hello").Text);
            Equal(null, tables.Words.Find("hell\u016f")); // whose low byte is an o
            Equal(30, tables.Levels.Get(LevelsClass.Knight, 1).Hp);
            Equal(50, tables.Levels.ByKey.Find(new("mage", (byte)5))?.Hp);
            Equal(0.5, tables.Days.Get(new(1969, 12, 31)).Bonus);
            Equal(Day, tables.Days.FindByBonus(2)?.Day);
            True(tables.Items.Find(5) == null && tables.Words.Find("hello\0x") == null && tables.Words.Find(new('x',
                999)) == null);
            Fails(Status.NoRow, "table levels, key 0, 9", () => tables.Levels.Get(LevelsClass.Mage, 9));
        }

        public static void Indexes_select_ranges_and_nearest_rows()
        {
            SheetsTables tables = Open();
            ItemsTable items = tables.Items;
            Same(items.Select(item => item.Id), 1001, 1002, 1007);
            Same(items.SelectByQuality(Quality.Rare).Select(item => item.Id), 1002, 1007);
            Same(items.ByLevel.Range(2, default).Select(item => item.Id), 1007, 1002);
            Same(items.ByLevel.Range((byte)1, (short)5).Select(item => item.Id), 1001, 1007);
            Equal((1007, 1002, null),
                (items.ByLevel.AtOrBelow(9)?.Id, items.ByLevel.AtOrAbove(9)?.Id, items.ByLevel.AtOrAbove(11)?.Id));
            Equal(2, tables.Levels.ByKey.Select("mage").Count);
            Equal(Day, tables.Days.ByKey.AtOrBelow(Evening)?.Day);
            Equal("Great sword", items.Get(1001).FollowUpgrade()?.Name);
            Equal("Schwert", items.Get(1001).FollowDrops(1)?.Text);
            True(items.Get(1002).FollowUpgrade() == null);
        }

        public static void Mistakes_name_what_was_missing()
        {
            using Config config = Config.Open(File.ReadAllBytes(Sheets));
            Row row = config["items"].Get(1002);
            Equal(("rare", 1, 900), (row["quality"].AsString(), row["quality"].AsInt32(), row["price"].AsInt32()));
            Fails(Status.NoTable, "pets", () => _ = config["pets"]);
            Fails(Status.NoColumn, "cost", () => _ = row["cost"]);
            Fails(Status.NoColumn, "99", () => row.Read<int>(99));
            Fails(Status.NoIndex, "price", () => row.Table.GetIndex("price"));
            Fails(Status.Type, "Great sword", () => row["name"].AsInt32());
            Fails(Status.Type, "price", () => row.Read<long>(3));
            Fails(Status.Type, "key \"x\"", () => row.Table.Get("x"));
            Fails(Status.Null, "empty", () => row["upgrade"].AsInt32());
            Throws<ArgumentException>(() => row.Table.Get(new Key(1, 2, 3, 4)));
            Throws<ArgumentOutOfRangeException>(() => _ = row.Table.At(-1));
            Fails(Status.Schema, "lacks the table", () => _ = new HostileTables(config));
            Fails(Status.Schema, "exactly", () => config.CheckSchema(HostileTables.SchemaHash));
            Fails(Status.NotFound, "absent.gwt", () => Config.Open(Temporary("absent.gwt")));
            Fails(Status.Truncated, "", () => Config.Open(File.ReadAllBytes(Sheets).AsSpan(..^8)));
        }

        public static void Hostile_names_compile_and_read_their_own_cells()
        {
            var tables = new HostileTables(Config.Open(Hostile));
            HostileTables.ClassRow_2 row = tables.Class.Get(1);
            Same(typeof(HostileTables.ClassRow_2).GetProperties().Where(cell => cell.Name != "名前").Select(cell =>
                (int)cell.GetValue(row)).OrderBy(cell => cell),
                Enumerable.Range(1, ((Row)row).Table.Columns.Count).ToArray());
            Equal((4, 10, 10, 17), (row.Equals_2, row.U540dU524d, row.名前, row.FollowTarget_2()?.Id));
            Equal(HostileTables.U8868XKind.U540d, HostileTables.U8868XKind.名);
            True(typeof(HostileTables.ClassRow_2).GetField("Oops") == null);
        }

        public static void Lookups_make_no_garbage()
        {
            SheetsTables tables = Open();
            long sum = 0;
            Equal(0, Garbage(() =>
            {
                sum = tables.Words.Get("剑").Text.Length + tables.Levels.Get(LevelsClass.Mage, 5).Hp;
                foreach (ItemsRow item in tables.Items.SelectByQuality(Quality.Rare))
                {
                    foreach (string drop in item.Drops)
                        sum += drop.Length + item.Price;
                }
            }));
            Equal(7 + 50 + 5 + 450, sum);
        }

        public static void All_that_came_from_a_disposed_config_throws()
        {
            var config = Config.Open(Sheets);
            ItemsTable items = new SheetsTables(config).Items;
            (ItemsRow row, Rows<ItemsRow> rows) = (items.At(0), items.ByKey.Select());
            (string name, Cells<string> drops) = (row.Name, row.Drops);
            var memory = new WeakReference(null);
            var peek = new Thread(() => memory.Target = config.Memory);
            peek.Start();
            peek.Join();
            config.Dispose();
            Func<object?>[] reads =
            {
                () => row.Price, () => row.Name, () => row.Upgrade, () => row.Drops, () => row.FollowUpgrade(), () =>
                    rows[0],
                () => drops[0], () => items.At(0), () => items.Find(1), () => items.FindByName(name), () =>
                    config["items"],
                () => items.ByLevel.Range(1, 2), () => items.ByLevel.AtOrBelow(1), () => items.GetIndex("level"),
            };
            foreach (Func<object?> read in reads)
                Throws<ObjectDisposedException>(() => read());
            if (!IsMono) // whose collector takes stale words on the stack for references
                Until(() => !memory.IsAlive, Collect);
        }

        public static void Reading_may_race_with_Dispose_and_the_collector()
        {
            for (int round = 0; round < 20; round++)
            {
                var config = Config.Open(Sheets);
                ItemsTable items = new SheetsTables(config).Items;
                using var reading = new ManualResetEventSlim();
                Task reader = Task.Run(() => Throws<ObjectDisposedException>(() =>
                    Until(() => items.Get(1007) is not { Price: 450, Name: "Épée" }, reading.Set)));
                reading.Wait(20000);
                config.Dispose();
                Collect();
                reader.Wait();
            }
        }

        public static void A_reload_takes_only_a_good_file_and_old_rows_stay()
        {
            string source = Temporary("prices.csv"), file = Temporary("prices.gwt");
            void Build(int price)
            {
                File.WriteAllText(source, $"id,price\nint,int\n1,{price}\n");
                Run(Tool, "table", "build", source, "-o", file, "--quiet");
            }
            Build(5);
            byte[] first = File.ReadAllBytes(file);
            using var live = new LiveConfig(file);
            Row Newest() => live.Acquire()["prices"].Get(1);
            Row old = Newest();
            Equal(false, live.Reload());
            Build(6);
            True(live.Reload());
            Fails(Status.Schema, "schema", () => live.Replace(File.ReadAllBytes(Sheets)));
            Equal((6, 2), (Newest()[1].AsInt32(), live.Version));
            live.Replace(first);
            Equal(5, Newest()[1].AsInt32());
            live.Dispose();
            Collect();
            Equal(5, old[1].AsInt32());
            Throws<ObjectDisposedException>(() => live.Reload());
        }

        public static void A_game_generated_from_one_schema_reads_a_grown_file()
        {
            byte[] grown = Grown();
            foreach (bool isUsedFirst in new[] { false, true })
            {
                using Config config = Config.Open(grown);
                if (isUsedFirst) // which settles its numbers
                    Equal(4, config["items"].ColumnNumber("price"));
                var tables = new SheetsTables(config);
                ItemsRow sword = tables.Items.Get(1001);
                Equal(("Sword", 100, 1.5f, Quality.Common), (sword.Name, sword.Price, sword.Weight, sword.Quality));
                Equal(("Great sword", "Schwert"), (sword.FollowUpgrade()?.Name, sword.FollowDrops(1)?.Text));
                Same(tables.Items.ByLevel.Range(2, default).Select(item => item.Id), 1007, 1002);
                Same(tables.Items.SelectByQuality(Quality.Rare).Select(item => item.Id), 1002);
                Equal((false, "epic"), (Enum.IsDefined(typeof(Quality), tables.Items.Get(1007).Quality),
                    config["items"].Get(1007)["quality"].AsString()));
                Equal((7, 2), (((Row)sword)["armour"].AsInt32(), config["auras"].Get(1)["size"].AsInt32()));
                True(sword == config["items"].Get(1001));
                Equal(isUsedFirst ? 4 : 3, config["items"].ColumnNumber("price"));
            }
        }

        public static void A_reload_takes_a_grown_file_and_numbers_keep_their_meaning()
        {
            using var live = new LiveConfig(Sheets);
            int price = new SheetsTables(live.Acquire()).Items.Untyped.ColumnNumber("price");
            live.Replace(Grown());
            Equal(900, live.Acquire()["items"].Get(1002)[price].AsInt32());
            Equal(900, new SheetsTables(live.Acquire()).Items.Get(1002).Price);
        }

        public static void A_file_that_the_game_cannot_read_is_refused_by_name()
        {
            (string File, string Old, string New, string Words)[] changes =
            {
                ("items.csv", "price", "cost", "table items lacks the column price"),
                ("items.csv", "int,float", "long,float", "column price of table items is long in place of int"),
                ("items.csv", "int,float", "int?,float", "column price of table items may now be empty"),
                ("items.csv", "short#index", "short", "table items lacks the index level"),
                ("schema.json", "\"common\"", "\"junk\", \"common\"", "another number for the label common"),
            };
            using var live = new LiveConfig(Sheets);
            foreach ((string file, string old, string replacement, string words) in changes)
            {
                byte[] changed = Changed((file, old, replacement));
                Fails(Status.Schema, words, () => _ = new SheetsTables(Config.Open(changed)));
                Fails(Status.Schema, words, () => live.Replace(changed));
            }
            Equal(1, live.Version);
        }

        // A table, a column and an index that each come before old ones, and a label.
        private static byte[] Grown() => Changed(
            ("auras.csv", "^", "id,size\n1,2\n"), ("schema.json", "\"rare\"", "\"rare\", \"epic\""),
            ("items.csv", "\nint,", "\nint,int#index,"), ("items.csv", "^id,", "id,armour,"),
            ("items.csv", "\n100.,", "${0}7,"), ("items.csv", "Épée,rare", "Épée,epic"));

        // Builds the sheets with each pattern replaced.
        internal static byte[] Changed(params (string File, string Pattern, string Replacement)[] changes)
        {
            string folder = Temporary("changed");
            Directory.CreateDirectory(folder);
            Array.ForEach(Directory.GetFiles(folder), File.Delete);
            foreach (string sheet in Directory.GetFiles(Path.Combine(Work, "../../bindings/csharp/DotNet~/Tests/sheets")))
                File.Copy(sheet, Path.Combine(folder, Path.GetFileName(sheet)));
            foreach ((string file, string pattern, string replacement) in changes)
            {
                string path = Path.Combine(folder, file), text = File.Exists(path) ? File.ReadAllText(path) : "";
                True(Regex.IsMatch(text, pattern));
                File.WriteAllText(path, Regex.Replace(text, pattern, replacement));
            }
            Run(Tool, "table", "build", folder, "-o", folder + ".gwt", "--quiet");
            return File.ReadAllBytes(folder + ".gwt");
        }

        internal static SheetsTables Open() => new(Config.Open(Sheets));
    }
}
