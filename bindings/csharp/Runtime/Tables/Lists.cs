#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using System.Runtime.CompilerServices;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    /// <summary>A query's result, in the order of the index and then of the source; or the items of a nested
    /// list.</summary>
    public readonly unsafe struct Rows<T> : IReadOnlyList<T>
    {
        private readonly Table table;
        private readonly gw_rows rows;
        private readonly Func<Row, T> wrap;

        internal Rows(Table table, in gw_rows rows, Func<Row, T> wrap) =>
            (this.table, this.rows, this.wrap) = (table, rows, wrap);

        /// <inheritdoc/>
        public int Count => (int)rows.count;

        /// <inheritdoc/>
        public T this[int index]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get
            {
                if ((uint)index >= rows.count)
                    throw new ArgumentOutOfRangeException(nameof(index));
                int position = (int)rows.first + index;
                if (rows.order != null)
                {
                    ConfigHandle memory = table.Config.Memory;
                    position = ((int*)rows.order)[position];
                    GC.KeepAlive(memory);
                }
                return wrap(table.RowAt(position));
            }
        }

        /// <summary>For foreach.</summary>
        public ListEnumerator<Rows<T>, T> GetEnumerator() => new(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        // One index serves all the maps of a column: by the map's first row, and then by the key. An empty map
        // starts where the next one does, so it must not ask.
        internal bool TryFindEntry(in Value key, out T entry)
        {
            gw_row* row = key.Type == CellType.Int64 ? table.Locate(rows.first, key.AsInt64())
                : table.FindInC(new Key(rows.first, key));
            entry = row != null ? wrap(new Row(table, row)) : default!;
            return row != null;
        }
    }

    /// <summary>The items of a cell that is a list.</summary>
    public readonly unsafe struct Cells<T> : IReadOnlyList<T>
    {
        private readonly Table table;
        private readonly void* items;
        private readonly int count, column;
        private readonly Func<Value, T>? convert; // null if the items are T's own bytes

        internal Cells(Table table, in gw_list list, Func<Value, T> convert) : this(table, list.items, (int)list.count) =>
            (column, this.convert) = (list.column, convert);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Cells(Table table, void* items, int count)
        {
            this.table = table;
            this.items = items;
            this.count = count;
            column = 0;
            convert = null;
        }

        /// <inheritdoc/>
        public int Count => count;

        /// <inheritdoc/>
        public T this[int index]
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get
            {
                if ((uint)index >= (uint)count)
                    throw new ArgumentOutOfRangeException(nameof(index));
                ConfigHandle memory = table.Config.Memory;
                T item = convert == null ? new Span<T>(items, count)[index] : Convert(table, items, column, index, convert);
                GC.KeepAlive(memory);
                return item;
            }
        }

        /// <summary>For foreach.</summary>
        public ListEnumerator<Cells<T>, T> GetEnumerator() => new(this);

        IEnumerator<T> IEnumerable<T>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        // Static, so that the struct can stay in registers.
        private static T Convert(Table table, void* items, int column, int index, Func<Value, T> convert)
        {
            if (table.ColumnAt(column).Type == CellType.String)
                return convert(table.Config.Strings.At(((uint*)items)[index]));
            var list = new gw_list { count = (uint)index + 1, column = column, table = table.Pointer, items = items };
            gw_value item;
            Status status = gw_list_value(&list, (uint)index, &item);
            return status == Status.Ok ? convert(table.Config.ToValue(item)) : throw table.Failure(status, column);
        }
    }

    /// <summary>Lets foreach walk rows and lists with no garbage.</summary>
    public struct ListEnumerator<TList, T> : IEnumerator<T> where TList : IReadOnlyList<T>
    {
#pragma warning disable IDE0044, IDE0251 // if these were readonly, each step would copy the list
        private TList list;
        private int position;

        internal ListEnumerator(TList list) => (this.list, position) = (list, -1);

        /// <inheritdoc/>
        public T Current
        {
            [MethodImpl(MethodImplOptions.AggressiveInlining)]
            get => list[position];
        }

        object? IEnumerator.Current => Current;
#pragma warning restore IDE0044, IDE0251

        /// <inheritdoc/>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool MoveNext() => ++position < list.Count;

        /// <inheritdoc/>
        public void Reset() => position = -1;

        /// <inheritdoc/>
        public readonly void Dispose() { }
    }
}
