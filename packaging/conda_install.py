"""Installs packages from conda-forge into a folder, on a machine that has no conda.

Usage: conda_install.py FOLDER PACKAGE...
"""

import asyncio
import sys

import rattler


async def install(folder: str, packages: list[str]) -> None:
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=system)
    await rattler.install(records, folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(install(sys.argv[1], sys.argv[2:]))
