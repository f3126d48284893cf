"""Installs the programs that the tests run: `python -m tests.outside_tools`.

`quickstart.py test` does this while pip is at work, so it may import only the packages that the
script installs first. Without micromamba, mamba or conda it installs nothing, and the tests that
need these programs are skipped.
"""

import sys
from concurrent.futures import ThreadPoolExecutor

from animation.errors import InputError
from trainer.stock.environment import set_up_stock
from trainer.tools import Tool, conda_create, find_conda

NATIVE = Tool("native", ("dotnet-sdk=8", "onnxruntime-cpp=*=*cpu"))


def set_up_native(conda: str) -> None:
    if not NATIVE.is_installed():
        print(f"Installing dotnet and ONNX Runtime's C++ package in {NATIVE.folder}.", flush=True)
        NATIVE.install([lambda: conda_create(conda, NATIVE.folder, NATIVE.contents)])


def main() -> None:
    if not (conda := find_conda()):
        print("No micromamba, mamba or conda: tests that need what they install will be skipped.")
        return
    with ThreadPoolExecutor() as pool:
        jobs = [pool.submit(set_up_native, conda), pool.submit(set_up_stock)]
    try:
        for job in jobs:
            job.result()
    except (InputError, OSError) as error:
        sys.exit(f"{error}\nTests that need it will be skipped.")


if __name__ == "__main__":
    main()
