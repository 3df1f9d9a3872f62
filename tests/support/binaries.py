"""Real device code, and the many kinds of file that it can be put in."""
import shutil
import subprocess
import tempfile
from pathlib import Path

from harness import Case, machine, program

SOURCE = """
__global__ void small_kernel(int *out) { *out = 1; }
__global__ void large_kernel(float *out)
{
#pragma unroll
    for (int i = 0; i < 400; i++)
        out[i] = __sinf(out[i + 1]) * i;
}
"""


class Binaries(Case):
    """Compiled files are kept for the whole class, and copied into each test's folder."""

    @classmethod
    def setUpClass(cls):
        cls.store = Path(tempfile.mkdtemp(prefix="archsel-store-"))
        cls.addClassCleanup(shutil.rmtree, cls.store)
        cls.compiled = {}

    def compile(self, name, images, *flags, release="12.9", source=SOURCE):
        """`images` is as "sm_80 compute_90". The name's ending picks an object, a fatbin or a cubin."""
        mode = {".o": "-c", ".fatbin": "-fatbin", ".cubin": "-cubin"}[Path(name).suffix]
        key = (mode, images, flags, release, source)
        if key not in self.compiled:
            stem = self.store / str(len(self.compiled))
            stem.with_suffix(".cu").write_text(source)
            gencode = [f"-gencode=arch=compute_{image.split('_')[1]},code={image}"
                       for image in images.split()]
            nvcc = program("nvcc", f"nvcc-{release}" if release else None)
            subprocess.run([nvcc, mode, "-Xcompiler=-fPIC", "-Wno-deprecated-gpu-targets", *gencode, *flags,
                            stem.with_suffix(".cu"),
                            "-o", stem], check=True, env=machine())
            self.compiled[key] = stem
        return self.write(name, self.compiled[key].read_bytes())

    def embed(self, name, target, content, section=".nv_fatbin", offset=0):
        """An object for any target, with the file `content` in a section."""
        flags = '"dr"' if "windows" in target else '"a"'
        symbol = Path(name).stem
        self.write("embed.s", f'.section {section},{flags}\n.p2align 4\n.globl {symbol}\n{symbol}:\n'
                              f'.fill {offset},1,7\n.incbin "{content}"\n')
        self.call(program("clang"), f"--target={target}", "-c", "embed.s", "-o", name)
        return self.folder / name

    def shared_library(self, name, *inputs):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.call(program("gcc"), "-shared", "-fPIC", "-o", name, f"-Wl,-soname,{Path(name).name}",
                  "-Wl,--no-as-needed", *inputs)
        return self.folder / name

    def dll(self, name, *inputs):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        self.call(program("lld-link"), "/dll", "/noentry", "/nodefaultlib", f"/out:{name}", *inputs)
        return self.folder / name
