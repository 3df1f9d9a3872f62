"""Fat binaries written by hand, for the shapes that no nvcc here will make."""
import struct


def entry(kind=2, arch=80, payload=bytes(64), version=0x101, flags=0x11):
    return struct.pack("<HHIQ12xI8xQ16x", kind, version, 64, len(payload), arch, flags) + payload


def container(*entries, version=1):
    body = b"".join(entries)
    return struct.pack("<IHHQ", 0xBA55ED50, version, 16, len(body)) + body
