"""The metadata is in pyproject.toml. This adds the .pth file that loads the import hook."""

from setuptools import setup
from setuptools.command.build_py import build_py


class BuildWithImportHook(build_py):
    def run(self) -> None:
        super().run()
        # An editable wheel takes nothing from `build_lib`.
        install = self.get_finalized_command("install")
        directory = install.install_lib if self.editable_mode else self.build_lib
        self.copy_file("user_dir/headword.pth", directory)


setup(cmdclass={"build_py": BuildWithImportHook})
