#nullable enable
using System;
using System.Collections.Concurrent;
using System.Runtime.CompilerServices;
using System.Threading;
using static Gamewire.Native;

namespace Gamewire.Tables
{
    // Makes each string of a file when it is first read, and keeps it. Threads that race may both make one.
    internal sealed unsafe class StringCache
    {
        private const int BytesPerChain = 8;

        private readonly ConfigHandle memory;
        private readonly Section section;
        private readonly Entry?[] chains; // by offset, so it never has to grow in the middle of a frame
        private readonly ConcurrentDictionary<long, string> names = new(); // labels and the like, by address

        private sealed class Entry
        {
            public uint Offset;
            public string Text = "";
            public Entry? Next;
        }

        public StringCache(ConfigHandle memory, Section section) =>
            (this.memory, this.section, chains) = (memory, section, new Entry?[section.Size / BytesPerChain + 1]);

        // A string cell or item is an offset. As in C, a damaged one reads as the empty string.
        [MethodImpl(MethodImplOptions.AggressiveInlining)]
        public string At(uint offset)
        {
            if (offset >= section.Size)
                return "";
            for (Entry? entry = chains[offset / BytesPerChain]; entry != null; entry = entry.Next)
            {
                if (entry.Offset == offset)
                    return entry.Text;
            }
            return Add(offset);
        }

        // The caller holds the memory.
        public string At(byte* text) =>
            (ulong)(text - section.Start) < section.Size ? At((uint)(text - section.Start))
            : names.TryGetValue((long)text, out string name) ? name : names[(long)text] = Text(text);

        private string Add(uint offset)
        {
            uint chain = offset / BytesPerChain;
            var entry = new Entry { Offset = offset, Text = Text(section.Start + offset), Next = chains[chain] };
            GC.KeepAlive(memory);
            Volatile.Write(ref chains[chain], entry);
            return entry.Text;
        }
    }
}
