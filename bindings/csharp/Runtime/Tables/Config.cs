#nullable enable
using System;
using System.Collections.Concurrent;
using System.Collections.Generic;
using System.Collections.ObjectModel;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    /// <summary>The tables of one file that <c>gamewire table build</c> wrote. They never change, and any thread may
    /// read them.</summary>
    /// <remarks>Construct the generated class before any other lookup. Otherwise a typed row and an untyped table may
    /// number their columns differently.</remarks>
    public sealed unsafe class Config : IDisposable
    {
        internal readonly Section Lists;

        // Every read holds this, or what refers to it, and only its finalizer frees the file. So a read takes no lock,
        // and one that races with Dispose still has its memory.
        private ConfigHandle? memory;
        private readonly ConcurrentDictionary<long, Table> tables = new(); // by address
        private IReadOnlyList<Table>? numbered;
        private StringCache? strings;
        private readonly List<Table> holders = new(); // every table, inner ones too, since each holds the memory

        internal Config(gw_config* config)
        {
            memory = new ConfigHandle(config);
            SchemaHash = gw_config_schema_hash(memory);
            nuint size;
            var file = (byte*)gw_config_bytes(config, &size);
            Lists = new Section(file, Section.Lists);
            strings = new StringCache(memory, new Section(file, Section.Strings));
        }

        /// <summary>Covers every name, type and index, and no cell.</summary>
        public ulong SchemaHash { get; }

        // The first lookup settles the numbers, so none is made before generated code has had its turn.
        /// <summary>In the order of their names, but for those that a bound or reloaded file has gained, which come
        /// last.</summary>
        public IReadOnlyList<Table> Tables => numbered ??= ListTables((gw_config*)Memory.DangerousGetHandle());

        internal StringCache Strings
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => strings ?? throw new ObjectDisposedException(nameof(Config));
        }

        internal ConfigHandle Memory
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => memory ?? throw new ObjectDisposedException(nameof(Config));
        }

        /// <summary>The table of this name, in any ASCII letter case. Throws if there is none.</summary>
        public Table this[string name] =>
            FindTable(name) ?? throw GamewireException.About(Status.NoTable, $"table {name}");

        /// <summary>Reads and verifies a file, which may be overwritten afterwards.</summary>
        public static Config Open(string path) => Create(path ?? "", default);

        /// <summary>Copies and verifies a file's bytes, such as those of a TextAsset.</summary>
        public static Config Open(ReadOnlySpan<byte> bytes) => Create(null, bytes);

        /// <summary>The table of this name, or null.</summary>
        public Table? FindTable(string name)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            return TableAt(gw_config_table(Memory, scratch.Key(name ?? "")));
        }

        /// <summary>Throws with <see cref="Status.Schema"/> unless the tables have this schema.</summary>
        public void CheckSchema(ulong schemaHash)
        {
            gw_error error;
            Check(gw_config_check_schema(Memory, schemaHash, &error), &error);
        }

        /// <summary>For generated code: the tables, with the numbers of the schema that it was written for. Throws with
        /// <see cref="Status.Schema"/> and the name of what differs, if that code could not read them.</summary>
        /// <remarks>That is a lost table, column or index, another type or key, a renumbered label, or a cell that may
        /// now be empty.</remarks>
        [EditorBrowsable(EditorBrowsableState.Never)]
        public IReadOnlyList<Table> Bind(ulong[] outline)
        {
            gw_error error;
            gw_config* bound;
            fixed (ulong* pinned = outline)
                bound = gw_config_bind(Memory, pinned, (nuint)outline.Length * sizeof(ulong), &error);
            return bound != null ? ListTables(bound) : throw Failure(&error);
        }

        /// <summary>Makes its tables and rows throw from now on. The next garbage collection frees the file, even if
        /// rows are still held, so a read that races with this is safe.</summary>
        public void Dispose()
        {
            lock (holders)
            {
                (memory, strings) = (null, null);
                holders.ForEach(static table => table.LetGo());
            }
        }

        internal void AddHolder(Table table)
        {
            lock (holders)
            {
                _ = Memory; // so that a table made during Dispose is dropped
                holders.Add(table);
            }
        }

        internal Table? TableAt(gw_table* native)
        {
            if (native == null)
                return null;
            ConfigHandle held = Memory;
            if (!tables.TryGetValue((long)native, out Table table))
                table = tables.GetOrAdd((long)native, new Table(this, native));
            GC.KeepAlive(held);
            return table;
        }

        // The caller holds the memory.
        internal Value ToValue(in gw_value value)
        {
            string? text = value.type is CellType.String or CellType.Enum ? Strings.At(value.text) : null;
            bool isReal = value.type is CellType.Float or CellType.Double;
            return new Value(value.type, isReal ? BitConverter.DoubleToInt64Bits(value.real) : value.integer, text);
        }

        private ReadOnlyCollection<Table> ListTables(gw_config* numbers)
        {
            ConfigHandle held = Memory;
            var list = new Table[gw_config_table_count(held)];
            for (int i = 0; i < list.Length; i++)
                list[i] = TableAt(gw_config_table_at(numbers, i))!;
            GC.KeepAlive(held);
            return Array.AsReadOnly(list);
        }

        private static Config Create(string? path, ReadOnlySpan<byte> bytes)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            fixed (byte* pinned = &Start(bytes))
            {
                var desc = new gw_config_desc { path = scratch.Text(path), bytes = pinned, size = (nuint)bytes.Length, copy = 1 };
                gw_error error;
                gw_config* config = gw_config_create_sized((nuint)sizeof(gw_config_desc), &desc, &error);
                return config != null ? new Config(config) : throw Failure(&error);
            }
        }
    }
}
