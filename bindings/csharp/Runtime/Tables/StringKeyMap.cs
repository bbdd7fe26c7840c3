#nullable enable
using System.Threading;

namespace Gamewire.Tables
{
    // Remembers the row that C found for a string. It keeps the caller's own strings, and so makes none.
    internal sealed class StringKeyMap
    {
        // Chains of row numbers, which count from 1 so that 0 ends a chain.
        private readonly int[] heads, next;
        private readonly string?[] keys;

        public StringKeyMap(int rowCount) =>
            (heads, next, keys) = (new int[rowCount * 2 + 1], new int[rowCount + 1], new string?[rowCount + 1]);

        // The row's position, or -1.
        public int Find(string key)
        {
            int number = heads[Bucket(key)];
            while (number != 0 && keys[number] != key)
                number = next[number];
            return number - 1;
        }

        // It never waits for another thread, since the next lookup can add the key as well.
        public void Add(string key, int position)
        {
            if (!Monitor.TryEnter(keys))
                return;
            if (keys[position + 1] == null)
            {
                ref int head = ref heads[Bucket(key)];
                (keys[position + 1], next[position + 1]) = (key, head);
                Volatile.Write(ref head, position + 1);
            }
            Monitor.Exit(keys);
        }

        // Two characters are one word. An odd one at the end is paired with the NUL that follows every string.
        private unsafe int Bucket(string key)
        {
            const ulong Multiplier = IntegerKeyMap.Multiplier;
            ulong hash = 0;
            fixed (char* characters = key)
            {
                uint* words = (uint*)characters;
                int left = key.Length;
                for (; left > 2; left -= 4, words += 2)
                    hash = unchecked((hash + (hash >> 32) + words[0] + ((ulong)words[1] << 29)) * Multiplier);
                hash = unchecked((hash + (hash >> 32) + (left > 0 ? words[0] : 0)) * Multiplier);
            }
            return (int)((hash >> 32) * (uint)heads.Length >> 32);
        }
    }
}
