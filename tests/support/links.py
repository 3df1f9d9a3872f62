"""Runs a real link beside its estimate, and measures what the linker wrote."""
import struct

from harness import Case, machine, program

FATBIN_SECTIONS = {b".nv_fatbin", b"__nv_relfatbin", b".nv_fatb", b"__nv_rel"}
MSVC = "--target=x86_64-pc-windows-msvc"
BARE_DLL = ["/dll", "/noentry", "/nodefaultlib"]
MIB = 1 << 20


def _read(file, offset, layout):
    file.seek(offset)
    return struct.unpack(layout, file.read(struct.calcsize(layout)))


def _measure_elf(file):
    segments_at, sections_at, segment_count, section_count, names_index = _read(file, 32, "<QQ8xH2xHH")
    segments = [_read(file, segments_at + 56 * i, "<I12xQ16xQ") for i in range(segment_count)]
    loaded = [(address, address + size) for kind, address, size in segments if kind == 1]
    sections = [_read(file, sections_at + 64 * i, "<I20xQQ") for i in range(section_count)]
    names, = _read(file, sections[names_index][1], f"{sections[names_index][2]}s")
    fatbin = sum(size for name, _, size in sections if names[name:].split(b"\0")[0] in FATBIN_SECTIONS)
    return max(end for _, end in loaded) - min(start for start, _ in loaded), fatbin


def _measure_pe(file):
    header, = _read(file, 60, "<I")
    count, optional_size = _read(file, header + 6, "<H12xH")
    sections = [_read(file, header + 24 + optional_size + 40 * i, "<8sI") for i in range(count)]
    return (_read(file, header + 80, "<I")[0],
            sum(size for name, size in sections if name.rstrip(b"\0") in FATBIN_SECTIONS))


def measure(path):
    """(image bytes, fat-binary bytes). For an archive, its size and None."""
    with open(path, "rb") as file:
        magic = file.read(2)
        if magic == b"!<":
            return path.stat().st_size, None
        return _measure_pe(file) if magic == b"MZ" else _measure_elf(file)


class Links(Case):
    def estimate(self, *command, flags=(), status=0, **options):
        result = self.tool("estimate", "--json", *flags, "--", *command, status=status, **options)
        return {**result.json, "notes": result.err, "codes": result.codes}

    def compare(self, *command, output="out", within=None, exact_fatbin=True, **options):
        """Estimates, links, and checks the range. `within` is the share by which the figure may miss."""
        estimate = self.estimate(*command, **options)
        self.call(*command, **options)
        real, fatbin = measure(self.folder / output)
        (self.folder / output).unlink()
        context = f"{command[:20]}: real {real}, " + str([estimate[key]
                                                          for key in ["low", "image_bytes", "high", "notes"]])
        self.assertTrue(estimate["low"] <= real <= estimate["high"], context)
        if exact_fatbin and fatbin is not None:
            self.assertEqual(estimate["fatbin_bytes"], fatbin, context)
        if within is not None:
            self.assertLessEqual(abs(estimate["image_bytes"] - real), within * real, context)
        return {**estimate, "real": real, "context": context}

    def assemble(self, name, source, target="--target=x86_64-linux-gnu"):
        self.call(program("clang"), target, "-c", "-x", "assembler", "-", "-o", name, stdin=source.encode(),
                  env=machine())
        return name
