"""A second reader, written from docs/table-format.md."""
import struct
import unittest
import zlib

from tables import TableTest

MASK = 2**64 - 1
K = 0x9e3779b97f4a7c15


def mix(word):
    for _ in range(2):
        word = word * K & MASK
        word ^= word >> 32
    return word


def hash_bytes(seed, data):
    state = seed + len(data) & MASK
    for at in range(0, max(len(data), 1), 8):
        state = mix(state ^ int.from_bytes(data[at:at + 8], "little"))
    return state


class Format(TableTest):
    def test_the_description_is_enough_to_find_a_row(self):
        keys = [(i * 7 - 50, "name " + "x" * i) for i in range(40)]
        self.rows("a,b\n" + "".join("%d,%s\n" % key for key in keys), "--key", "a+b")
        file = (self.folder / "out.gwt").read_bytes()
        magic, version, checksum, schema_hash, size = struct.unpack_from("<8sIIQQ", file)
        self.assertEqual((magic, version, checksum, size), (b"\x89GWT\r\n\x1a\n", 2, zlib.crc32(file[16:]), len(file)))

        def spans(data):
            return [file[offset:offset + length] for offset, length in struct.iter_unpack("<II", data)]

        sections = spans(file[32:112])
        state = 0
        for section in sections[:5]:
            state = hash_bytes(state, section)
        self.assertEqual(state | 1, schema_hash)

        row_size = struct.unpack("<4I", sections[0])[1]
        offsets = [column[5] for column in struct.iter_unpack("<I4B5I", sections[1])]
        (rows,), (pilots, slots, _, groups) = spans(sections[5]), spans(sections[6][8:])
        seed, = struct.unpack_from("<Q", sections[6])
        self.assertEqual(groups, b"")
        for number, name in keys:
            spread = (mix((number & MASK) ^ seed) + hash_bytes(seed, name.encode())) * seed & MASK
            pilot, = struct.unpack_from("<H", pilots, 2 * (spread * (len(pilots) // 2) >> 64))
            slot = ((spread ^ pilot * K & MASK) * K >> 32 & 0xffffffff) * (len(slots) // 4) >> 32
            row = row_size * struct.unpack_from("<I", slots, 4 * slot)[0]
            a, b = (struct.unpack_from("<i", rows, row + offset)[0] for offset in offsets)
            self.assertEqual((a, sections[9][b:].split(b"\0")[0].decode()), (number, name))

    def lookup_of(self, ids):
        self.rows("id\n" + "".join("%d\n" % key for key in ids))
        file = (self.folder / "out.gwt").read_bytes()
        seed, _, pilots_size, offset, size = struct.unpack_from("<Q4I", file, struct.unpack_from("<I", file, 80)[0])
        self.assertEqual(pilots_size, 0)
        return seed, *struct.unpack_from("<Q%dI" % (size // 4 - 2), file, offset)

    def test_the_description_is_enough_to_find_ids_that_follow_a_pattern(self):
        self.assertEqual(self.lookup_of(range(-20, 100, 10)), (10, -20 & MASK))
        ids = [group * 10000 + index for group in range(-2, 9) for index in range(1, 30)]
        seed, page_mask, *bases = self.lookup_of(ids)
        self.assertLess(len(bases), 64)
        for row, key in enumerate(ids):
            self.assertEqual((bases[((key & page_mask) * seed & MASK) * len(bases) >> 64] + key) % 2**32, row)

    def test_the_description_is_enough_to_find_a_spelling(self):
        self.rows("id,n\n1,2\n2,1.10\n")
        file = (self.folder / "out.gwt").read_bytes()
        spellings, _, _, _, strings, _ = struct.unpack_from("<6I", file, 88)
        _, none, start, size = struct.unpack_from("<4I", file, spellings)
        texts = [file[strings + at:].split(b"\0")[0] for at, in struct.iter_unpack("<I", file[start:start + size])]
        self.assertEqual((none, texts), (0, [b"2", b"1.10"]))


unittest.main()
