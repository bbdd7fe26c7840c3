#nullable enable
using static Gamewire.Native;

namespace Gamewire.Tables
{
    /// <summary>What a table's schema says of a column.</summary>
    public sealed unsafe class Column
    {
        private readonly Config config;
        private readonly gw_table* targetPointer;
        private Table? target;

        internal Column(Config config, gw_table* table, int number)
        {
            this.config = config;
            gw_column_info info;
            GamewireException.Check(
                gw_table_column_info_sized((nuint)sizeof(gw_column_info), table, number, &info), "column");
            Name = Text(info.name);
            Type = info.type;
            IsList = info.is_list != 0;
            IsNullable = info.nullable != 0;
            targetPointer = info.target;
            target = Inner = Type >= CellType.Struct ? new Table(config, info.target) : null;
            Offset = info.offset;
            NullBit = info.null_bit;
            int size = Type switch
            {
                CellType.Bool or CellType.Int8 or CellType.UInt8 => 1,
                CellType.Int16 or CellType.UInt16 => 2,
                CellType.Int32 or CellType.UInt32 or CellType.Enum or CellType.Float => 4,
                CellType.Int64 or CellType.UInt64 or CellType.Double => 8,
                _ => 0,
            };
            Shape = Inner != null ? Place.Nested
                : size > 0 ? size + (IsList ? Place.List : 0)
                : Type == CellType.String && !IsList ? Place.String : Place.Other;
            IsInteger = !IsList && Type is >= CellType.Int8 and <= CellType.Enum and not CellType.UInt64;
            Integer = new IntegerCell(Offset, size, Type is not (CellType.UInt8 or CellType.UInt16 or CellType.UInt32));
        }

        /// <summary>Its name.</summary>
        public string Name { get; }

        /// <summary>Of the items, for a list.</summary>
        public CellType Type { get; }

        /// <summary>Whether each cell is a list.</summary>
        public bool IsList { get; }

        /// <summary>Whether a cell may be empty.</summary>
        public bool IsNullable { get; }

        /// <summary>The table that it refers to, the inner table that holds a nested value's parts, or null.</summary>
        public Table? Target => target ??= config.TableAt(targetPointer); // not sooner, since references may form a circle

        internal Table? Inner { get; }
        internal uint Offset { get; }
        internal uint NullBit { get; }
        internal int Shape { get; }
        internal bool IsInteger { get; } // that a long holds
        internal IntegerCell Integer { get; }
    }
}
