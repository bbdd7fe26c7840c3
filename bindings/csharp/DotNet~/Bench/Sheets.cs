using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using Gamewire.Tables;

namespace Gamewire.Bench
{
    // The script has put the sheets in the build folder, with their two rows of headings.
    internal static class Sheets
    {
        private const string Folder = "build/csharp/tables/bench";

        // Gives one sheet these rows, and the others none.
        public static BenchTables Build(string tool, string name, IEnumerable<object> rows)
        {
            foreach (string sheet in Directory.GetFiles(Folder))
                File.WriteAllLines(sheet, File.ReadAllLines(sheet).Take(2));
            File.AppendAllLines($"{Folder}/{name}.csv", rows.Select(row => row.ToString()));
            using Process compiler = Process.Start(tool,
                $"table build {Folder} --key names=name --key slots=kind+level -o {Folder}.gwt --quiet");
            compiler.WaitForExit();
            Program.Require(compiler.ExitCode == 0);
            return Open();
        }

        public static BenchTables Open() => new(Config.Open($"{Folder}.gwt"));

        // Times the same sum over objects and over the tables.
        public static void Race(string title, int count, Func<long> objects, Func<long> tables)
        {
            long expected = objects();
            Program.Race(title, sum =>
            {
                Cost start = Cost.Now();
                Program.Require(sum() == expected);
                return start.Since(count);
            }, ("objects", objects), ("gamewire", tables));
        }
    }
}
