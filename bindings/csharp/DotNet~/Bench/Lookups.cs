using System;
using System.Collections.Generic;
using System.Linq;

namespace Gamewire.Bench
{
    // Independent random lookups with one field read, beside the rows loaded as objects into a Dictionary. Each loop is
    // written out, so that no delegate is called for a lookup.
    internal static class Lookups
    {
        private const int LookupCount = 300_000;

        private sealed class Item
        {
            public int Id, Kind, Level, Price, Attack = 3, Defence = 4, Weight = 5;
            public string Name = "", Icon = "";

            public override string ToString() =>
                $"{Id},{Kind},{Level},{Price},{Attack},{Defence},{Weight},{Name},{Icon}";
        }

        public static void Run(string tool, int rowCount)
        {
            var random = new Random(1);
            int[] wanted = Enumerable.Range(0, LookupCount).Select(_ => random.Next(rowCount)).ToArray();
            Item[] Make(Func<int, int> idOf) => Enumerable.Range(0, rowCount).Select(i => new Item
            {
                Id = idOf(i),
                Kind = i / 100,
                Level = i % 100,
                Price = i % 997,
                Name = $"item {i}",
                Icon = $"icon {i % 500}",
            }).ToArray();
            Item[] items = Array.Empty<Item>();
            BenchTables tables = null!;
            void Race<TKey>(string title, Func<Item, TKey> keyOf, Func<TKey[], Dictionary<TKey, Item>, long> theirs,
                Func<TKey[], BenchTables, long> ours)
            {
                Dictionary<TKey, Item> dictionary = items.ToDictionary(keyOf);
                TKey[] keys = wanted.Select(row => keyOf(items[row])).ToArray();
                Sheets.Race($"{title}, {rowCount} rows", LookupCount, () => theirs(keys, dictionary),
                    () => ours(keys, tables));
            }

            (string, Func<int, int>)[] numberings =
            {
                ("Consecutive", i => i + 1), ("Grouped", i => (i / 200 + 1) * 10_000 + i % 200 + 1),
                ("Evenly spaced", i => i * 100), ("Random", i => i * 10_000 + random.Next(10_000)),
            };
            foreach ((string title, Func<int, int> idOf) in numberings)
            {
                tables = Sheets.Build(tool, "items", items = Make(idOf));
                Race(title, item => item.Id, SumDictionary, SumById);
            }
            Race("Half absent", item => item.Id, SumPresent, SumPresent);
            Race("A string cell", item => item.Id, SumIcons, SumIcons);
            PrintFirstLookups(items);
            tables = Sheets.Build(tool, "names", items);
            // A copy, as a key from a packet is. Either side would otherwise compare only references.
            Race("String key", item => new string(item.Name.AsSpan()), SumDictionary, SumByName);
            tables = Sheets.Build(tool, "slots", items);
            Race("Two integers", item => (item.Kind, item.Level), SumDictionary, SumByPair);
        }

        // These also fill the table's map of keys. The thread's CPU time leaves out what other threads cause.
        private static void PrintFirstLookups(Item[] items)
        {
            double start = Cost.ThreadMicroseconds();
            BenchTables tables = Sheets.Open();
            double opening = Cost.ThreadMicroseconds() - start, worst = 0;
            foreach (Item item in items)
            {
                start = Cost.ThreadMicroseconds();
                Program.Require(tables.Items.Get(item.Id).Price == item.Price);
                worst = Math.Max(worst, Cost.ThreadMicroseconds() - start);
            }
            Console.WriteLine($"Opening {items.Length} rows: {opening:F0} us. The slowest lookup then: {worst:F0} us.");
        }

        private static long SumDictionary<TKey>(TKey[] keys, Dictionary<TKey, Item> dictionary)
        {
            long sum = 0;
            foreach (TKey key in keys)
                sum += dictionary[key].Price;
            return sum;
        }

        private static long SumById(int[] keys, BenchTables tables)
        {
            long sum = 0;
            foreach (int key in keys)
                sum += tables.Items.Get(key).Price;
            return sum;
        }

        private static long SumByName(string[] keys, BenchTables tables)
        {
            long sum = 0;
            foreach (string key in keys)
                sum += tables.Names.Get(key).Price;
            return sum;
        }

        private static long SumByPair((int, int)[] keys, BenchTables tables)
        {
            long sum = 0;
            foreach ((int kind, int level) in keys)
                sum += tables.Slots.Get(kind, level).Price;
            return sum;
        }

        private static long SumPresent(int[] keys, Dictionary<int, Item> dictionary)
        {
            long sum = 0;
            foreach (int key in keys)
                sum += dictionary.TryGetValue(key & ~1, out Item item) ? item.Price : 1;
            return sum;
        }

        private static long SumPresent(int[] keys, BenchTables tables)
        {
            long sum = 0;
            foreach (int key in keys)
                sum += tables.Items.Find(key & ~1) is { } item ? item.Price : 1;
            return sum;
        }

        private static long SumIcons(int[] keys, Dictionary<int, Item> dictionary)
        {
            long sum = 0;
            foreach (int key in keys)
                sum += dictionary[key].Icon.Length;
            return sum;
        }

        private static long SumIcons(int[] keys, BenchTables tables)
        {
            long sum = 0;
            foreach (int key in keys)
                sum += tables.Items.Get(key).Icon.Length;
            return sum;
        }
    }
}
