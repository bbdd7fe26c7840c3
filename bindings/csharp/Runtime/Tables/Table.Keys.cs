#nullable enable
using System;
using System.ComponentModel;
using System.Runtime.CompilerServices;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    public sealed unsafe partial class Table
    {
        // At most one of these is set, and none once the config is disposed.
        private StringKeyMap? byString;
        private IntegerKeyMap? byInteger, byPair;

        /// <summary>The row with this key. Null if there is none, or if the key is not one integer column.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Row? Find(long key) => Found(Locate(key));

        /// <summary>The row with this key. Null if there is none, or if the key is not one string or enum.</summary>
        public Row? Find(string key) => Found(Locate(key));

        /// <summary>The row with this key, of any kind. Throws if there is none.</summary>
        public Row Get(in Key key) => ByKey.Find(key) ?? throw NoRow(key);

        /// <inheritdoc cref="Get(in Key)"/>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Row Get(long key)
        {
            gw_row* row = null;
            if (byInteger is { } map)
                row = map.Find(key);
            if (row == null)
                row = GetOrExplain(key);
            return new Row(this, row);
        }

        /// <inheritdoc cref="Get(in Key)"/>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Row Get(string? key) => new(this, Locate(key) is var row && row != null ? row : GetOrExplain(key));

        /// <summary>The row with this key of two integers. Throws if there is none.</summary>
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public Row Get(long first, long second) =>
            new(this, Locate(first, second) is var row && row != null ? row : GetOrExplain(first, second));

        /// <summary>For generated code, since under Mono a nullable row costs as much as the lookup. After false,
        /// the row must not be used.</summary>
        [EditorBrowsable(EditorBrowsableState.Never), MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool TryGet(long key, out Row row) => TryWrap(Locate(key), out row);

        /// <inheritdoc cref="TryGet(long, out Row)"/>
        [EditorBrowsable(EditorBrowsableState.Never), MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool TryGet(string key, out Row row) => TryWrap(Locate(key), out row);

        /// <inheritdoc cref="TryGet(long, out Row)"/>
        [EditorBrowsable(EditorBrowsableState.Never), MethodImpl(MethodImplOptions.AggressiveInlining)]
        public bool TryGet(long first, long second, out Row row) => TryWrap(Locate(first, second), out row);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private bool TryWrap(gw_row* found, out Row row)
        {
            row = new Row(this, found);
            return found != null;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal Row? Found(gw_row* row) => row == null ? null : new Row(this, row);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal gw_row* Locate(long key) => byInteger is { } map ? map.Find(key) : FindInC(key);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        internal gw_row* Locate(long first, long second) =>
            byPair is { } map ? map.Find(first, second) : FindInC(first, second);

        private gw_row* Locate(string? key) =>
            key != null && byString?.Find(key) is int position and >= 0
                ? (gw_row*)(FirstRow + position * RowSize)
                : FindInC(key);

        // The slow ways stay apart, or each lookup would pay for their stack frames.
        [MethodImpl(MethodImplOptions.NoInlining)]
        internal gw_row* FindInC(long key)
        {
            ConfigHandle memory = Config.Memory;
            gw_row* row = gw_table_find(Pointer, key);
            GC.KeepAlive(memory);
            return row;
        }

        [MethodImpl(MethodImplOptions.NoInlining)]
        internal gw_row* FindInC(long first, long second) => FindInC(new Key(first, second));

        internal gw_row* FindInC(in Key key) => ByKey.Find(key) is { } row ? row.Pointer : null;

        [MethodImpl(MethodImplOptions.NoInlining)]
        private gw_row* FindInC(string? key)
        {
            ConfigHandle memory = Config.Memory;
            gw_row* row =
                ShortText.TryMake(key, out ShortText text) ? gw_table_find_string(Pointer, text.Bytes) : FindAny(key);
            GC.KeepAlive(memory);
            if (row != null)
                byString?.Add(key!, (int)((byte*)row - FirstRow) / RowSize);
            return row;
        }

        private gw_row* FindAny(string? key)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            return gw_table_find_string(Pointer, scratch.Key(key));
        }

        // A query takes more kinds of key than a lookup does, and says what is wrong with one.
        [MethodImpl(MethodImplOptions.NoInlining)]
        private gw_row* GetOrExplain(long key) => Get(new Key(key)).Pointer;

        [MethodImpl(MethodImplOptions.NoInlining)]
        private gw_row* GetOrExplain(string? key) => Get(new Key((Value)key)).Pointer;

        [MethodImpl(MethodImplOptions.NoInlining)]
        private gw_row* GetOrExplain(long first, long second) => Get(new Key(first, second)).Pointer;

        private void MapKeys(Column first, Column? second)
        {
            if (second == null && first.Type == CellType.String)
                byString = new StringKeyMap(RowCount);
            if (first is not { IsInteger: true, IsNullable: false, Offset: 0 })
                return;
            if (second == null)
                byInteger = new IntegerKeyMap(this, first.Integer, null);
            else if (second is { IsInteger: true, IsNullable: false })
                byPair = new IntegerKeyMap(this, first.Integer, second.Integer);
        }
    }
}
