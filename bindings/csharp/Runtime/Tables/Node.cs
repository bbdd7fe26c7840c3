#nullable enable
using System;
using System.Collections;
using System.Collections.Generic;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    /// <summary>Any cell, or any part of one, seen as in JSON. It lists its items, members or entries in the order of
    /// the source. A choice is a struct: its tag, and then the chosen members.</summary>
    public readonly unsafe struct Node : IReadOnlyList<Node>
    {
        private readonly Config config;
        private readonly gw_node node;

        internal Node(Config config, in gw_node node) => (this.config, this.node) = (config, node);

        /// <summary>What has parts is a <see cref="CellType.List"/>, a <see cref="CellType.Struct"/> or a
        /// <see cref="CellType.Map"/>.</summary>
        public CellType Type => node.value.type;

        /// <summary>Whether it is empty.</summary>
        public bool IsNull => Type == CellType.Null;

        /// <summary>Its number, string or the like.</summary>
        public Value Value => Read(node.value);

        /// <summary>A column's or a member's name, a map's key, or an item's position.</summary>
        public Value Key => Read(node.key);

        /// <summary>How many parts it has.</summary>
        public int Count => (int)node.count;

        /// <summary>The part at a position. For a map's integer key, use <see cref="Find"/>.</summary>
        public Node this[int index]
        {
            get
            {
                if ((uint)index >= node.count)
                    throw new ArgumentOutOfRangeException(nameof(index));
                ConfigHandle memory = config.Memory;
                gw_node part = node;
                Status status = gw_node_at(&part, (uint)index, &part);
                GC.KeepAlive(memory);
                return status == Status.Ok ? new Node(config, part) : throw Failure(status, index);
            }
        }

        /// <summary>The member or the entry of this name. Throws if there is none.</summary>
        public Node this[string name] => Find(name) ?? throw Failure(Status.NotFound, name);

        /// <summary>A struct's member or a map's entry, or null.</summary>
        public Node? Find(Value key)
        {
            using var scratch = new Scratch(stackalloc long[Scratch.Words]);
            CellType keyType = key.Type == CellType.DateTime && Count > 0 ? this[0].node.key.type : key.Type;
            ConfigHandle memory = config.Memory;
            gw_node part = node;
            Status status = gw_node_find(&part, key.ToNative(keyType, scratch), &part);
            GC.KeepAlive(memory);
            return status == Status.Ok ? new Node(config, part) : status == Status.NotFound ? null
                : throw Failure(status, key);
        }

        /// <summary>The row that a reference names, or null. It also serves one in a map or in a list of lists,
        /// where generated code has no method.</summary>
        public Row? Follow()
        {
            ConfigHandle memory = config.Memory;
            gw_node copy = node;
            gw_table* table = null;
            gw_row* row = null;
            Status status = gw_node_follow(&copy, &table, &row);
            GC.KeepAlive(memory);
            return status is Status.Ok or Status.Null or Status.NoRow
                ? config.TableAt(table)?.Found(row)
                : throw GamewireException.About(status, $"following {Key}");
        }

        /// <summary>For foreach.</summary>
        public ListEnumerator<Node, Node> GetEnumerator() => new(this);

        IEnumerator<Node> IEnumerable<Node>.GetEnumerator() => GetEnumerator();
        IEnumerator IEnumerable.GetEnumerator() => GetEnumerator();

        /// <summary>The whole tree as text, for a log.</summary>
        public override string ToString()
        {
            if (Type < CellType.Struct)
                return Value.ToString();
            var parts = new List<string>();
            foreach (Node part in this)
                parts.Add(Type == CellType.List ? part.ToString() : $"{part.Key}: {part}");
            return Type == CellType.List ? $"[{string.Join(", ", parts)}]" : $"{{{string.Join(", ", parts)}}}";
        }

        private Value Read(in gw_value native)
        {
            ConfigHandle memory = config.Memory;
            Value value = config.ToValue(native);
            GC.KeepAlive(memory);
            return value;
        }

        private GamewireException Failure(Status status, Value part) =>
            GamewireException.About(status, $"part {part} of the {Type} {Key}");
    }
}
