#nullable enable
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Gamewire.Tables
{
    // What the binding knows of docs/table-format.md, so that reading a cell needs no call into C.

    // A file has eight bytes to spare after its rows, so this can load any cell.
    [StructLayout(LayoutKind.Sequential, Pack = 1)]
    internal readonly struct Unaligned
    {
        public readonly long Bits;
    }

    // Reads an integer of any width and sign, with no branch. The default reads 0.
    internal readonly unsafe struct IntegerCell
    {
        public readonly uint Offset;
        private readonly long mask, signBit;

        public IntegerCell(uint offset, int size, bool isSigned)
        {
            Offset = offset;
            mask = unchecked((long)(ulong.MaxValue >> (64 - size * 8)));
            signBit = isSigned ? 1L << (size * 8 - 1) : 0;
        }

        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public long Read(byte* cell) => unchecked(((((Unaligned*)cell)->Bits & mask) ^ signBit) - signBit);
    }

    // Where a column's cells lie in a row, and what they hold.
    internal readonly struct Place
    {
        // A number's shape is its size, and that of a list of numbers is List plus their size.
        public const int List = 16, String = 32, Nested = 33, Other = 34;

        public readonly uint Offset;
        public readonly int Shape;
        public readonly ConfigHandle Memory;

        public Place(uint offset, int shape, ConfigHandle memory) => (Offset, Shape, Memory) = (offset, shape, memory);
    }

    // A part of the file that cells point into.
    internal readonly unsafe struct Section
    {
        public const int Lists = 8, Strings = 9;
        private const int FirstSpanOffset = 32;

        public readonly byte* Start;
        public readonly uint Size;

        public Section(byte* file, int number)
        {
            uint* span = (uint*)(file + FirstSpanOffset) + number * 2;
            Start = file + span[0];
            Size = span[1];
        }
    }
}
