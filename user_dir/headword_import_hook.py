"""Loaded by headword.pth in every process. It does nothing until fairseq is imported.

fairseq's commands import fairseq before any user dir, and that import fails unpatched.
"""

import sys


class _FairseqFinder:
    def find_spec(self, name: str, path: object = None, target: object = None) -> object:
        if name not in ("fairseq", "fairseq.dataclass.utils"):
            return None
        from headword.fairseq_compat import find_patched_spec

        return find_patched_spec(name, path)  # type: ignore[arg-type]


sys.meta_path.insert(0, _FairseqFinder())  # type: ignore[arg-type]
