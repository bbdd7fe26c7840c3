#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    /// <summary>A table's rows as <typeparamref name="T"/>, in the order of the source.</summary>
    public abstract class Table<T> : IReadOnlyList<T> where T : struct
    {
        private readonly Func<Row, T> wrap;

        /// <summary>For generated code.</summary>
        protected Table(Table? untyped, Func<Row, T> wrap) =>
            (Untyped, this.wrap) = (untyped ?? (Table)(object)this, wrap);

        /// <summary>The same table, read by column names and numbers.</summary>
        public Table Untyped { get; }

        /// <summary>How many rows it has.</summary>
        public int Count => Untyped.RowCount;

        /// <summary>The table's key, for ranges and for parts of a key.</summary>
        public TableIndex<T> ByKey => GetIndex(GW_KEY_INDEX);

        // Not public, since Items[1001] would read as a lookup by key.
        T IReadOnlyList<T>.this[int position] => At(position);

        /// <summary>The row at a position in the source.</summary>
        public T At(int position) => wrap(Untyped.RowAt(position));

        /// <summary>The index of this name. Keep the result, since names are compared one by one.</summary>
        public TableIndex<T> GetIndex(string name) => GetIndex(Untyped.IndexNumber(name));

        /// <summary>For foreach.</summary>
        public ListEnumerator<Table<T>, T> GetEnumerator() => new(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>For generated code.</summary>
        protected TableIndex<T> GetIndex(int number) => new(Untyped, number, wrap);

        /// <summary>For generated code.</summary>
        protected Exception NoRow(in Key key) =>
            GamewireException.About(Status.NoRow, $"table {Untyped.Name}, key {key}");
    }

    /// <summary>A table whose cells are read by column name or number.</summary>
    /// <remarks>A table whose key is one string, one integer or two keeps a managed map of its keys, of up to 24 bytes a
    /// row. Lookups fill it as they go. For a string key it also keeps the strings that were looked up.</remarks>
    public sealed unsafe partial class Table : Table<Row>
    {
        private readonly Column[] columns;
        private readonly CellType[][] keyTypes; // by index

        // Empty once the config is disposed, so that one check of a column's number tells that too.
        internal Place[] Places;

        internal Table(Config config, gw_table* table) : base(null, static row => row)
        {
            Config = config;
            Pointer = table;
            Name = Text(gw_table_name(table));
            RowCount = (int)gw_table_row_count(table);
            FirstRow = (byte*)gw_table_row(table, 0);
            RowSize = RowCount > 1 ? (int)((byte*)gw_table_row(table, 1) - FirstRow) : 1;
            columns = new Column[gw_table_column_count(table)];
            for (int i = 0; i < columns.Length; i++)
                columns[i] = new Column(config, table, i);
            Places = Array.ConvertAll(columns, column => new Place(column.Offset, column.Shape, config.Memory));
            keyTypes = new CellType[gw_table_index_count(table)][];
            for (int i = 0; i < keyTypes.Length; i++)
            {
                gw_index_info info;
                GamewireException.Check(gw_table_index_info_sized((nuint)sizeof(gw_index_info), table, i, &info), Name);
                keyTypes[i] = new CellType[info.column_count];
                for (int part = 0; part < info.column_count; part++)
                    keyTypes[i][part] = columns[info.columns[part]].Type;
                if (i == GW_KEY_INDEX && info.unique != 0 && info.column_count is 1 or 2 && RowCount > 0)
                    MapKeys(columns[info.columns[0]], info.column_count == 2 ? columns[info.columns[1]] : null);
            }
            config.AddHolder(this);
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>In the order of their numbers.</summary>
        public IReadOnlyList<Column> Columns => Array.AsReadOnly(columns);

        internal Config Config { get; }
        internal gw_table* Pointer { get; }
        internal byte* FirstRow { get; }
        internal int RowSize { get; }
        internal int RowCount { get; }

        /// <summary>The number of a column, or -1. Keep the result, since names are compared one by one.</summary>
        public int ColumnNumber(string name)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            ConfigHandle memory = Config.Memory;
            int number = gw_table_column(Pointer, scratch.Key(name ?? ""));
            GC.KeepAlive(memory);
            return number;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Row RowAt(int position)
        {
            _ = Config.Memory;
            return (uint)position < (uint)RowCount
                ? new Row(this, (gw_row*)(FirstRow + position * RowSize))
                : throw new ArgumentOutOfRangeException(nameof(position));
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Column ColumnAt(int number) =>
            (uint)number < (uint)columns.Length ? columns[number] : throw Failure(Status.NoColumn, number);

        internal int IndexNumber(string name)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            ConfigHandle memory = Config.Memory;
            int number = gw_table_index(Pointer, scratch.Key(name ?? ""));
            GC.KeepAlive(memory);
            return number >= 0 ? number : throw GamewireException.About(Status.NoIndex, $"table {Name}, index {name}");
        }

        internal bool Takes(int index, int count) => count <= keyTypes[index].Length;

        internal gw_value* ToNative(int index, in Key key, Scratch scratch)
        {
            CellType[] types = keyTypes[index];
            if (!Takes(index, key.Count))
                throw new ArgumentException($"An index of {Name} has {types.Length} columns, but the key is {key}.");
            gw_value* values = scratch.Allocate<gw_value>(key.Count);
            for (int part = 0; part < key.Count; part++)
                values[part] = key[part].ToNative(types[part], scratch);
            return values;
        }

        internal void LetGo() => (Places, byInteger, byPair, byString) = (Array.Empty<Place>(), null, null, null);

        // Why a cell cannot be read in place.
        internal GamewireException Unreadable(int column)
        {
            _ = Config.Memory;
            return Failure((uint)column < (uint)columns.Length ? Status.Type : Status.NoColumn, column);
        }

        internal GamewireException Failure(Status status, int column) =>
            GamewireException.About(status,
                $"table {Name}, column {(status == Status.NoColumn ? column : columns[column].Name)}");
    }
}
