"""What changes, and what must not, from one configure to the next."""
import re
from pathlib import Path

from harness import H100, machine, main, program
from projects import APP, INCLUDE, USUAL, for_each_cmake

ENABLED_FIRST = f"project(app LANGUAGES CUDA)\n{INCLUDE}{APP}"


class Reconfigure:
    def check_a_change_of_gpu(self, generator):
        self.project(ENABLED_FIRST)
        self.configure(generator=generator)
        self.assertEqual(self.built_images(), {"sm_80", "sm_86"})
        self.configure(generator=generator)
        self.assertNotIn("Building", self.build().out)
        self.configure(generator=generator, env=machine([H100]))
        self.assertEqual(self.built_images(), {"sm_90"})

    def test_a_change_of_gpu_with_ninja(self):
        self.check_a_change_of_gpu("Ninja")

    def test_a_change_of_gpu_with_makefiles(self):
        self.check_a_change_of_gpu("Unix Makefiles")

    def test_a_new_toolkit_at_the_old_path_rebuilds(self):
        link = self.folder / "cuda"
        self.project(USUAL)
        for version in ["12.0", "12.9"]:
            link.unlink(missing_ok=True)
            link.symlink_to(Path(program("nvcc", f"nvcc-{version}")).parents[1])
            result = self.configure(f"-DCMAKE_CUDA_COMPILER={link}/bin/nvcc")
            self.assertEqual(result.variables["CUDA_ARCH_TOOLKIT_VERSION"], version)
            self.assertIn("Building CUDA object", self.build().out)

    def test_cmake_builds_with_the_nvcc_that_was_selected_for(self):
        nvcc = Path(program("nvcc", "nvcc-12.0"))
        self.project(USUAL)
        result = self.configure(f"-DCUDAToolkit_ROOT={nvcc.parents[1]}")
        self.assertEqual(result.variables["CUDA_ARCH_TOOLKIT_VERSION"], "12.0")
        self.assertIn("CUDA compiler identification is NVIDIA 12.0", result.out)

    def test_cmakes_default_is_never_taken_for_the_users_list(self):
        self.project(f"project(app LANGUAGES CUDA)\n{APP}")
        self.configure()
        self.project(USUAL)
        self.assertEqual(self.configure().variables["CUDA_ARCH_BIN"], "80;86")
        self.assertEqual(self.configure(env=machine([H100])).variables["CUDA_ARCH_BIN"], "90")

    def test_a_gpu_that_arrives_after_a_fallback_counts(self):
        self.project(USUAL)
        self.configure("-DCUDA_ARCHSEL_FALLBACK=project", env=machine())
        self.assertEqual(self.configure().variables["CUDA_ARCH_BIN"], "80;86")

    def test_a_list_that_is_given_later_is_kept_even_if_it_is_the_default(self):
        self.project(ENABLED_FIRST)
        self.configure()
        self.configure("-DCMAKE_CUDA_ARCHITECTURES=75")
        self.configure()
        self.assertEqual(self.built_images(), {"sm_75", "compute_75"})

    def test_a_list_from_the_cache_editor_or_cudaarchs_is_kept(self):
        self.project(ENABLED_FIRST)
        self.configure(env=machine([H100], CUDAARCHS="75"))
        self.assertEqual(self.configure().variables["CUDA_ARCH_CMAKE"], "75")
        cache = self.build_folder / "CMakeCache.txt"
        cache.write_text(re.sub(r"(?m)^(CMAKE_CUDA_ARCHITECTURES:\w+)=.*", r"\1=80", cache.read_text()))
        self.assertEqual(self.configure().variables["CUDA_ARCH_CMAKE"], "80")


globals().update(for_each_cmake(Reconfigure))

if __name__ == "__main__":
    main()
