using System;
using System.Collections.Generic;
using System.Linq;
using Gamewire.Tables;
using static BenchTables;

namespace Gamewire.Bench
{
    // Reads every item of every row's lists, beside the same data as objects in Lists and Dictionaries.
    internal static class Lists
    {
        private const int ItemCount = 200_000;

        private sealed class Drop
        {
            public int Id, Count;
        }

        private sealed class Monster
        {
            public int Id;
            public List<int> Tags = new();
            public List<Drop> Drops = new();
            public List<List<int>> Grid = new();
            public Dictionary<int, int> Resists = new();

            public override string ToString() => string.Join(",", Id, Cell(Tags),
                Cell(Drops.Select(drop => $"{drop.Id};{drop.Count}")), Cell(Grid.Select(line => string.Join(";", line))),
                Cell(Resists.Select(entry => $"{entry.Key}:{entry.Value}")));

            private static string Cell<T>(IEnumerable<T> items) => string.Join("|", items);
        }

        public static void Run(string tool, int length)
        {
            Monster[] monsters = Enumerable.Range(0, ItemCount / length).Select(id =>
            {
                List<int> numbers = Enumerable.Range(id, length).ToList();
                return new Monster
                {
                    Id = id,
                    Tags = numbers,
                    Drops = numbers.ConvertAll(number => new Drop { Id = id, Count = number }),
                    Grid = new() { numbers.GetRange(0, length / 2), numbers.GetRange(length / 2, length / 2) },
                    Resists = numbers.ToDictionary(number => number - id),
                };
            }).ToArray();
            MonstersTable table = Sheets.Build(tool, "monsters", monsters).Monsters;
            MonstersRow[] rows = table.ToArray();
            void Race(string title, Func<Monster, long> theirs, Func<MonstersRow, long> ours) =>
                Sheets.Race($"{title}, {length} items", ItemCount, () => Sum(monsters, theirs), () => Sum(rows, ours));

            Race("int[]", monster => Sum(monster.Tags), row => Sum(row.Tags));
            Race("Structs", monster =>
            {
                long sum = 0;
                foreach (Drop drop in monster.Drops)
                    sum += drop.Count;
                return sum;
            }, row =>
            {
                long sum = 0;
                foreach (var drop in row.Drops)
                    sum += drop.Count;
                return sum;
            });
            Race("int[][]", monster => Sum(monster.Grid[0]) + Sum(monster.Grid[1]), row => Sum(row.Grid[0]) + Sum(row.Grid[1]));
            Race("map<int,int>", monster =>
            {
                long sum = 0;
                for (int key = 0; key < length; key++)
                    sum += monster.Resists[key];
                return sum;
            }, row =>
            {
                long sum = 0;
                Map<int, int> resists = row.Resists;
                for (int key = 0; key < length; key++)
                    sum += resists[key];
                return sum;
            });
        }

        private static long Sum<T>(T[] rows, Func<T, long> read)
        {
            long sum = 0;
            foreach (T row in rows)
                sum += read(row);
            return sum;
        }

        private static long Sum(List<int> items)
        {
            long sum = 0;
            foreach (int item in items)
                sum += item;
            return sum;
        }

        private static long Sum(Cells<int> items)
        {
            long sum = 0;
            foreach (int item in items)
                sum += item;
            return sum;
        }
    }
}
