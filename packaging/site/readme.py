"""MkDocs hooks that make the README the home page. Links are written for the source tree."""

import os
import re
from pathlib import Path
from typing import Any

from mkdocs.structure.files import File

ROOT = Path(__file__).resolve().parents[2]
DOCS = ROOT / "docs"
README = ROOT / "README.md"
HOME = "index.md"
CODE_OR_LINK = re.compile(
    r"^ *```.*?^ *```|`[^`\n]*`|\[(?P<text>[^\]]*)\]\((?P<path>[^):#\s]+)(?P<anchor>#[^)]*)?\)",
    re.DOTALL | re.MULTILINE,
)


def on_files(files: Any, config: Any) -> Any:
    files.append(File.generated(config, HOME, abs_src_path=str(README)))
    return files


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    written_in = Path(page.file.abs_src_path).parent
    served_from = (DOCS / page.file.src_uri).parent

    def relink(link: re.Match[str]) -> str:
        if not link["path"]:
            return link[0]
        target = (written_in / link["path"]).resolve()
        if target == README:
            target = DOCS / HOME
        elif target.exists() and DOCS not in target.parents:
            return link["text"]  # a source file, which the site does not hold
        return f"[{link['text']}]({os.path.relpath(target, served_from)}{link['anchor'] or ''})"

    return CODE_OR_LINK.sub(relink, markdown)
