"""Objects with one huge section of zeros, written as sparse files that take almost no disk."""
import struct

CONTENT_OFFSET = 1024


def _finish(path, head, size):
    assert len(head) <= CONTENT_OFFSET
    with open(path, "wb") as file:
        file.write(head)
        file.truncate(CONTENT_OFFSET + size)
    return path


def elf(path, size, symbol="payload", section=".nv_fatbin", machine=62):
    """A relocatable ELF object whose read-only `section` starts with the global `symbol`."""
    names = [symbol, section, ".note.GNU-stack", ".symtab", ".strtab"]
    strings = b"\0" + b"".join(name.encode() + b"\0" for name in names)
    at = {name: strings.index(b"\0" + name.encode() + b"\0") + 1 for name in names}
    symbols = bytes(24) + struct.pack("<IBBHQQ", at[symbol], 0x11, 0, 1, 0, size)
    table_offset = 64 + len(symbols) + -(-len(strings) // 8) * 8
    rows = [
        (0, 0, 0, 0, 0, 0, 0, 0, 0, 0),
        (at[section], 1, 2, 0, CONTENT_OFFSET, size, 0, 0, 8, 0),
        (at[".note.GNU-stack"], 1, 0, 0, 64, 0, 0, 0, 1, 0),
        (at[".symtab"], 2, 0, 0, 64, len(symbols), 4, 1, 8, 24),
        (at[".strtab"], 3, 0, 0, 64 + len(symbols), len(strings), 0, 0, 1, 0),
    ]
    head = struct.pack("<4s3B9x2HI3QI6H", b"\x7fELF", 2, 1, 1, 1, machine, 1, 0, 0, table_offset,
                       0, 64, 0, 0, 64, len(rows), len(rows) - 1)
    head = (head + symbols + strings).ljust(table_offset, b"\0")
    return _finish(path, head + b"".join(struct.pack("<2I4Q2I2Q", *row) for row in rows), size)


def coff(path, size, symbol="payload", section=".nv_fatbin"):
    """An x64 COFF object whose read-only `section` starts with the external `symbol`."""
    strings = section.encode() + b"\0" + symbol.encode() + b"\0"
    head = struct.pack("<2H3I2H", 0x8664, 1, 0, 60, 1, 0, 0)
    head += struct.pack("<8s6I2HI", b"/4", 0, 0, size, CONTENT_OFFSET, 0, 0, 0, 0, 0x40500040)
    head += struct.pack("<3IhH2B", 0, 5 + len(section), 0, 1, 0, 2, 0)
    return _finish(path, head + struct.pack("<I", 4 + len(strings)) + strings, size)
