"""The guard, in real builds."""
import shutil

import sparse
from harness import machine, main
from projects import INCLUDE, INJECT, USUAL, for_each_cmake

PROJECT = "project(app LANGUAGES C)\n"
BIG = "add_executable(app main.c big.o)\n"


class Guard:
    def setUp(self):
        super().setUp()
        self.write("source/main.c", "extern char payload[]; int main(void) { return payload[0]; }\n")
        sparse.elf(self.folder / "source/big.o", 20 << 20)

    def built(self, body, *options, status=0, **more):
        shutil.rmtree(self.build_folder, ignore_errors=True)
        self.project(body)
        self.configure(*options, **more)
        result = self.build(status=None)
        self.assertEqual(result.status != 0, status != 0, result.text)
        return result.text

    def test_it_warns_and_the_link_goes_ahead(self):
        for generator in ["Ninja", "Ninja Multi-Config", "Unix Makefiles"]:
            text = self.built(PROJECT + INCLUDE + BIG, "-DCUDA_ARCHSEL_LIMIT=19MiB",
                              generator=generator)
            self.assertRegex(text, r"warning: .*app.*\[image-too-large\]")
            self.call(next(path for path in self.build_folder.rglob("app") if path.is_file()))

    def test_real_device_code_counts(self):
        self.assertIn("[image-too-large]", self.built(USUAL, "-DCUDA_ARCHSEL_LIMIT=4kB"))

    def test_a_link_well_under_the_limit_prints_nothing(self):
        body = PROJECT + INCLUDE + BIG + "add_library(part STATIC main.c)"
        self.assertNotIn("cuda-archsel", self.built(body))

    def test_error_stops_before_the_link_and_off_says_nothing(self):
        body = PROJECT + INCLUDE + BIG
        limit = "-DCUDA_ARCHSEL_LIMIT=19MiB"
        text = self.built(body, limit, "-DCUDA_ARCHSEL_GUARD=ERROR", status=1)
        self.assertRegex(text, r"error: .*\[image-too-large\]")
        self.assertFalse((self.build_folder / "app").exists())
        self.assertNotIn("cuda-archsel", self.built(body, limit, "-DCUDA_ARCHSEL_GUARD=OFF"))

    def test_links_are_guarded_without_a_selection(self):
        self.write("source/cuda-archsel.ini", "[limits]\nlimit = 19MiB\n")
        self.assertIn("[image-too-large]", self.built(PROJECT + BIG, INJECT, env=machine()))
        self.assertIn("[image-too-large]",
                      self.built(PROJECT + INCLUDE + BIG, "-DCUDA_ARCHSEL_SELECT=OFF"))


globals().update(for_each_cmake(Guard))

if __name__ == "__main__":
    main()
