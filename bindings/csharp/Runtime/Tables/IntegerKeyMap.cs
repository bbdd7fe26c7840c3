#nullable enable
using System;
using System.Runtime.CompilerServices;
using System.Threading;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    // Finds rows by a key of one integer or two, since under Mono a call into C costs several Dictionary lookups.
    // The first lookups go to C and each adds a few rows, so that none stalls a frame.
    internal sealed unsafe class IntegerKeyMap
    {
        public const ulong Multiplier = 0x9e3779b97f4a7c15;
        private const int RowsPerStep = 8;

        private readonly Table table;
        private readonly ConfigHandle memory;
        private readonly byte* firstRow;
        private readonly int rowSize, rowCount, shift;
        private readonly IntegerCell first, second;
        private int added = 1;

        // Keys that rise by a fixed step need only a division, which is done as a multiplication.
        private readonly long firstRowKey;
        private readonly ulong step, reciprocal;
        private bool mayBeEven;
        private volatile uint evenRange; // 0 until every key is known to be in its place

        // Others use open addressing over the rows' offsets. An empty slot is 0, which is also how the first row is found.
        private readonly int[] filling;
        private int[]? slots; // `filling`, once that is full

        // The table has rows, and each starts with `first`.
        public IntegerKeyMap(Table table, IntegerCell first, IntegerCell? second)
        {
            (memory, rowSize, rowCount) = (table.Config.Memory, table.RowSize, table.RowCount);
            (this.table, this.first, this.second) = (table, first, second ?? default);
            firstRow = table.FirstRow;
            firstRowKey = first.Read(firstRow);
            step = rowCount > 1 ? unchecked((ulong)(first.Read(firstRow + rowSize) - firstRowKey)) : 0;
            mayBeEven = second == null && step > 0 && step < uint.MaxValue / (uint)rowCount;
            reciprocal = mayBeEven ? uint.MaxValue / step + 1 : 0;
            int bits = 1;
            while (1L << bits < rowCount * 3L)
                bits++;
            (filling, shift) = (new int[1 << bits], 64 - bits);
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public gw_row* Find(long key)
        {
            ulong distance = unchecked((ulong)(key - firstRowKey));
            if (distance >= evenRange)
                return Probe(key);
            ulong position = distance * reciprocal >> 32;
            return position * step == distance ? (gw_row*)(firstRow + position * (uint)rowSize) : null;
        }

        public gw_row* Find(long firstKey, long secondKey)
        {
            if (slots is not { } all)
                return Fill().FindInC(firstKey, secondKey);
            for (int at = Home(Combine(firstKey, secondKey)); ; at = (at + 1) & (all.Length - 1))
            {
                byte* row = firstRow + (uint)all[at];
                bool matches = first.Read(row) == firstKey && second.Read(row + second.Offset) == secondKey;
                GC.KeepAlive(this);
                if (matches || row == firstRow)
                    return matches ? (gw_row*)row : null;
            }
        }

        private gw_row* Probe(long key)
        {
            if (slots is not { } all)
                return IsBeyondEvenKeys(key) ? null : Fill().FindInC(key);
            for (int at = Home(key); ; at = (at + 1) & (all.Length - 1))
            {
                uint offset = (uint)all[at];
                if (offset == 0)
                    return key == firstRowKey ? (gw_row*)firstRow : null;
                byte* row = firstRow + offset;
                long found = first.Read(row);
                GC.KeepAlive(this);
                if (found == key)
                    return (gw_row*)row;
            }
        }

        // The range is read anew, since another thread may have set it just now.
        private bool IsBeyondEvenKeys(long key) =>
            evenRange is var range and > 0 && unchecked((ulong)(key - firstRowKey)) >= range;

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private static long Combine(long firstKey, long secondKey) => unchecked(firstKey + secondKey * (long)Multiplier);

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        private int Home(long key) => unchecked((int)((ulong)key * Multiplier >> shift));

        // It never waits for another thread.
        private Table Fill()
        {
            if (!Monitor.TryEnter(filling))
                return table;
            for (int i = 0; i < RowsPerStep && added < rowCount; i++, added++)
            {
                byte* row = firstRow + added * rowSize;
                long key = Combine(first.Read(row), second.Read(row + second.Offset));
                if (!mayBeEven)
                    Insert(key, added * rowSize);
                else if (unchecked((ulong)(key - firstRowKey)) != (uint)added * step)
                    (mayBeEven, added) = (false, 0); // start again
            }
            if (added == rowCount && mayBeEven)
                evenRange = (uint)(step * (uint)rowCount);
            else if (added == rowCount)
                Volatile.Write(ref slots, filling);
            Monitor.Exit(filling);
            GC.KeepAlive(memory);
            return table;
        }

        private void Insert(long key, int offset)
        {
            int at = Home(key);
            while (filling[at] != 0)
                at = (at + 1) & (filling.Length - 1);
            filling[at] = offset;
        }
    }
}
