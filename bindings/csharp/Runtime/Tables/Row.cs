#nullable enable
using System;
using System.Collections.Generic;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    /// <summary>A row of a table. It throws <see cref="ObjectDisposedException"/> once its config is
    /// disposed.</summary>
    public readonly unsafe struct Row : IEquatable<Row>
    {
        private readonly gw_row* row;

        internal Row(Table table, gw_row* row)
        {
            Table = table;
            this.row = row;
        }

        /// <summary>Its table.</summary>
        public Table Table { get; }

        internal gw_row* Pointer => row;

        /// <summary>A cell that has no parts, by its column's number.</summary>
        public Value this[int column]
        {
            get
            {
                ConfigHandle memory = Table.Config.Memory;
                Column place = Table.ColumnAt(column);
                Value value = place is { IsInteger: true, IsNullable: false, Type: not CellType.Enum }
                    ? new Value(place.Type, place.Integer.Read((byte*)row + place.Offset))
                    : ReadInC(column);
                GC.KeepAlive(memory);
                return value;
            }
        }

        /// <summary>A cell that has no parts, by its column's name.</summary>
        public Value this[string column] => this[NumberOf(column)];

        /// <summary>Whether a cell is empty.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool IsNull(int column)
        {
            Column place = Table.ColumnAt(column);
            if (!place.IsNullable)
                return false;
            ConfigHandle memory = Table.Config.Memory;
            int bits = ((byte*)row)[place.NullBit / 8];
            GC.KeepAlive(memory);
            return (bits >> (int)(place.NullBit % 8) & 1) != 0;
        }

        /// <summary>A list's items. An empty cell has none.</summary>
        public Cells<Value> GetList(string column) => GetList(NumberOf(column), static item => item);

        /// <summary>A list's items, each through <paramref name="convert"/>. An empty cell has none.</summary>
        public Cells<T> GetList<T>(int column, Func<Value, T> convert) =>
            new(Table, ListAt(column), convert ?? throw new ArgumentNullException(nameof(convert)));

        /// <summary>For generated code: a list whose items are their own bytes, with no call into C.</summary>
        [EditorBrowsable(EditorBrowsableState.Never), MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Cells<T> ReadList<T>(int column) where T : unmanaged
        {
            long cell = Load(column, Place.List + sizeof(T));
            uint offset = (uint)cell, count = (uint)(cell >> 32);
            Config config = Table.Config;
            if ((offset & (sizeof(T) - 1)) != 0 || offset + count * (long)sizeof(T) > config.Lists.Size)
                throw Table.Failure(Status.Corrupt, column);
            return new Cells<T>(Table, config.Lists.Start + offset, (int)count);
        }

        /// <summary>Any cell as a tree, by its column's name.</summary>
        public Node GetNode(string column) => GetNode(NumberOf(column));

        /// <summary>Any cell as a tree, by its column's number.</summary>
        public Node GetNode(int column)
        {
            ConfigHandle memory = Table.Config.Memory;
            gw_node node;
            Status status = gw_table_node(Table.Pointer, row, column, &node);
            GC.KeepAlive(memory);
            return status == Status.Ok ? new Node(Table.Config, node) : throw Table.Failure(status, column);
        }

        /// <summary>The rows of the column's inner table that a nested cell holds, such as the structs of a list. An
        /// empty cell has none.</summary>
        public Rows<Row> GetRows(string column) => GetRows(NumberOf(column), static row => row);

        /// <summary>The same by the column's number, each through <paramref name="wrap"/>.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Rows<T> GetRows<T>(int column, Func<Row, T> wrap) => new(InnerRows(column, out gw_rows rows), rows, wrap);

        /// <summary>For generated code: the one row of a struct or a choice.</summary>
        [EditorBrowsable(EditorBrowsableState.Never), MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Row GetStruct(int column) => InnerRows(column, out gw_rows rows).RowAt((int)rows.first);

        /// <summary>For generated code.</summary>
        [EditorBrowsable(EditorBrowsableState.Never)]
        public Map<TKey, TValue> GetMap<TKey, TValue>(int column, Func<TKey, Value> toValue,
            Func<Row, KeyValuePair<TKey, TValue>> wrap) => new(GetRows(column, wrap), toValue);

        /// <summary>The row that a reference names, or null.</summary>
        public Row? Follow(int column)
        {
            ConfigHandle memory = Table.Config.Memory;
            Column place = Table.ColumnAt(column);
            gw_row* target = place.IsInteger && place.Target is { } table && !IsNull(column)
                ? table.Locate(place.Integer.Read((byte*)row + place.Offset)) : null;
            Status status = target != null ? Status.Ok : gw_table_follow(Table.Pointer, row, column, &target);
            GC.KeepAlive(memory);
            return Followed(status, column, target);
        }

        /// <summary>The row that an item in a list of references names, or null.</summary>
        public Row? Follow(int column, int position)
        {
            gw_list list = ListAt(column);
            if ((uint)position >= list.count)
                throw new ArgumentOutOfRangeException(nameof(position));
            ConfigHandle memory = Table.Config.Memory;
            gw_row* target = null;
            Status status = gw_list_follow(&list, (uint)position, &target);
            GC.KeepAlive(memory);
            return Followed(status, column, target);
        }

        /// <summary>For generated code: a number's own bytes, with no call into C.</summary>
        [EditorBrowsable(EditorBrowsableState.Never), MethodImpl(MethodImplOptions.AggressiveInlining)]
        public T Read<T>(int column) where T : unmanaged
        {
            long bits = Load(column, sizeof(T));
            return *(T*)&bits;
        }

        /// <summary>For generated code: a string, with no call into C.</summary>
        [EditorBrowsable(EditorBrowsableState.Never), MethodImpl(MethodImplOptions.AggressiveInlining)]
        public string ReadString(int column) => Table.Config.Strings.At((uint)Load(column, Place.String));

        /// <summary>Whether the two are the same row of the same <see cref="Config"/>.</summary>
        public bool Equals(Row other) => row == other.row && Table?.Config == other.Table?.Config;

        /// <inheritdoc/>
        public override bool Equals(object? obj) => obj is Row other && Equals(other);

        /// <inheritdoc/>
        public override int GetHashCode() => ((long)row).GetHashCode();

        /// <inheritdoc cref="Equals(Row)"/>
        public static bool operator ==(Row left, Row right) => left.Equals(right);

        /// <summary>Whether the two are different rows.</summary>
        public static bool operator !=(Row left, Row right) => !left.Equals(right);

        // A cell's bytes, and those that follow it.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private long Load(int column, int shape)
        {
            Place[] places = Table.Places;
            if ((uint)column >= (uint)places.Length)
                throw Table.Unreadable(column);
            ref Place place = ref places[column];
            if (place.Shape != shape)
                throw Table.Unreadable(column);
            long bits = ((Unaligned*)((byte*)row + place.Offset))->Bits;
            GC.KeepAlive(places);
            return bits;
        }

        // A nested cell is the number of its first row, and a count.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private Table InnerRows(int column, out gw_rows rows)
        {
            long cell = Load(column, Place.Nested);
            Table inner = Table.ColumnAt(column).Inner!;
            rows = new gw_rows { first = (uint)cell, count = (uint)(cell >> 32) };
            return (long)rows.first + rows.count <= inner.RowCount ? inner : throw Table.Failure(Status.Corrupt, column);
        }

        // The caller holds the memory.
        private Value ReadInC(int column)
        {
            gw_value cell;
            Status status = gw_table_value(Table.Pointer, row, column, &cell);
            return status == Status.Ok ? Table.Config.ToValue(cell) : throw Table.Failure(status, column);
        }

        private int NumberOf(string column) =>
            Table.ColumnNumber(column) is var number and >= 0
                ? number
                : throw GamewireException.About(Status.NoColumn, $"table {Table.Name}, column {column}");

        private gw_list ListAt(int column)
        {
            ConfigHandle memory = Table.Config.Memory;
            gw_list list = default;
            Status status = gw_table_list(Table.Pointer, row, column, &list);
            GC.KeepAlive(memory);
            return status is Status.Ok or Status.Null ? list : throw Table.Failure(status, column);
        }

        private Row? Followed(Status status, int column, gw_row* target) =>
            status is Status.Ok or Status.Null or Status.NoRow
                ? Table.ColumnAt(column).Target?.Found(target)
                : throw Table.Failure(status, column);
    }
}
