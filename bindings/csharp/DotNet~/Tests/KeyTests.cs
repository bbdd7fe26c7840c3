using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Threading.Tasks;
using Gamewire.Tables;
using static Gamewire.Tests.Harness;

namespace Gamewire.Tests
{
    // A table answers through C at first and through its own map later, so each test asks more than once.
    internal static class KeyTests
    {
        private const int Count = 120;

        public static void Integer_keys_find_their_own_rows_however_they_are_numbered()
        {
            (string Type, Func<long, long> KeyOf)[] numberings =
            {
                ("int", i => i + 1), ("int", i => i * 7 - 300), ("int", i => -i), ("int", i => i / 20 * 10_000 + i % 20),
                ("int", i => i < Count - 1 ? i * 3 : 1000), ("int", i => i * i * 2_654_435_761 % int.MaxValue),
                ("int8", i => i * 2 - 128), ("int8", i => 60 - i), ("byte", i => 255 - i), ("short", i => i * -200),
                ("ushort", i => 65_535 - i), ("uint", i => uint.MaxValue - i), ("uint", i => i * 35_000_000),
                ("long", i => i << 32), ("long", i => long.MinValue + i), ("long", i => long.MaxValue - Count + 1 + i),
            };
            foreach ((string type, Func<long, long> keyOf) in numberings)
            {
                Dictionary<long, int> positions = Enumerable.Range(0, Count).ToDictionary(i => keyOf(i));
                Table table = Build("id", type, positions.Keys.Select(key => $"{key}"));
                long[] shifts = { 0, 1, -1, 2, 3, 7, 1 << 8, -1 << 8, 1 << 16, -1 << 16, 1L << 32, -1L << 32, long.MinValue, 0 };
                foreach (long key in shifts.SelectMany(shift => positions.Keys.Select(key => unchecked(key + shift))))
                    Equal(positions.TryGetValue(key, out int position) ? position : null, PositionOf(table.Find(key)));
                Equal(5, PositionOf(table.Get(keyOf(5))));
            }
        }

        public static void A_table_of_one_row_or_none_finds_no_other()
        {
            Table one = Build("id", "int", Enumerable.Repeat("0", 1)), none = Build("id", "int", Array.Empty<string>());
            for (int round = 0; round < 3; round++)
                Equal((0, null, null), (PositionOf(one.Find(0)), PositionOf(one.Find(1)), PositionOf(none.Find(0))));
        }

        public static void Two_integers_must_both_match()
        {
            Table table = Build("kind,level", "byte#key,short#key", Enumerable.Range(0, Count).Select(i => $"{i / 10},{-(i % 10)}"));
            for (int i = 0; i < 3 * Count; i++)
            {
                (int kind, int level) = (i % Count / 10, -(i % 10));
                Equal(i % Count, PositionOf(table.Get(kind, level)));
                True(!table.TryGet(kind + 256, level, out _) && !table.TryGet(kind, level + 65_536, out _));
                True(!table.TryGet(kind, 1, out _) && table.Find(kind) == null);
            }
        }

        public static void String_keys_and_cells_are_told_apart()
        {
            string[] keys = Enumerable.Range(0, Count).Select(i => $"{new string('k', i % 60)}{(char)('a' + i / 60 * 0x4e00)}").ToArray();
            Table table = Build("id", "string", keys);
            for (int i = 0; i < 2 * Count; i++)
            {
                string key = keys[i % Count];
                Row row = table.Get(new string(key.AsSpan()));
                Equal((i % Count, key, null), (PositionOf(row), row.ReadString(0), table.Find(key + "x")));
                True(ReferenceEquals(row.ReadString(0), row[0].AsString()));
            }
        }

        public static void A_key_of_another_kind_is_found_or_explained()
        {
            Equal(1, PositionOf(Build("id", "double", "0.5 2".Split()).Get(2)));
            Table table = Build("id", "int", "1 2".Split());
            Fails(Status.NoRow, "key 3", () => table.Get(3));
            Throws<ArgumentException>(() => table.Get(1, 2));
        }

        public static void Threads_may_share_a_table_from_its_first_lookup()
        {
            const int Rows = 20_000;
            foreach (Func<int, int> keyOf in new Func<int, int>[] { i => i * 3, i => i * 3 + i % 2 })
            {
                Table table = Build("id", "int", Enumerable.Range(0, Rows).Select(i => $"{keyOf(i)}"));
                Parallel.For(0, 4 * Rows, i => Equal((i % Rows, null), (PositionOf(table.Find(keyOf(i % Rows))), table.Find(i * 3 + 2))));
            }
        }

        public static void A_full_map_throws_once_its_config_is_disposed()
        {
            var config = Config.Open(TableTests.Sheets);
            var tables = new SheetsTables(config);
            Func<object?>[] reads =
            {
                () => tables.Items.Find(1001), () => tables.Items.Get(1001), () => tables.Words.Get("hello"),
                () => tables.Levels.Get(SheetsTables.LevelsClass.Mage, 5), () => tables.Monsters.Find(2),
            };
            foreach (Func<object?> read in reads.Concat(reads))
                True(read() != null);
            config.Dispose();
            foreach (Func<object?> read in reads)
                Throws<ObjectDisposedException>(() => read());
        }

        public static unsafe void A_damaged_cell_cannot_point_outside_the_file()
        {
            Row row = Build("id,tags,name", "int,int[],string", Enumerable.Repeat("1,5|6,a", 1)).At(0);
            uint* CellOf(int column) => (uint*)((byte*)row.Pointer + row.Table.Columns[column].Offset);
            Same(row.ReadList<int>(1), 5, 6);
            Fails(Status.Type, "tags", () => row.ReadList<long>(1));
            CellOf(1)[1] = 1 << 30;
            Fails(Status.Corrupt, "tags", () => row.ReadList<int>(1));
            CellOf(2)[0] = 1 << 30;
            Equal("", row.ReadString(2));
        }

        private static int? PositionOf(Row? row) => row?["position"].AsInt32();

        private static Table Build(string names, string types, IEnumerable<string> rows)
        {
            string source = Temporary("keys.csv"), file = Temporary("keys.gwt");
            File.WriteAllLines(source, rows.Select((row, i) => $"{row},{i}").Prepend($"{types},int").Prepend($"{names},position"));
            Run(Tool, "table", "build", source, "-o", file, "--quiet");
            return Config.Open(file)["keys"];
        }
    }
}
