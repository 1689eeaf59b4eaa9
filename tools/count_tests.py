"""Sums up the testlog.json files of `meson test` case by case; Meson's own total counts files."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def main() -> None:
    passed = failed = 0
    skips: Counter[str] = Counter()
    for log in sys.argv[1:]:
        for test in map(json.loads, Path(log).read_text().splitlines()):
            tap = test.get("stdout", "")
            skipped = re.findall(r"^ok .* # SKIP (.*)", tap, re.M)
            skips.update(skipped)
            passed += len(re.findall(r"^ok ", tap, re.M)) - len(skipped)
            # A crash or a timeout fails a file without failing one of its cases.
            failed += len(re.findall(r"^not ok ", tap, re.M)) or test["result"] not in (
                "OK",
                "SKIP",
            )
    for reason, count in skips.most_common():
        print(f"Skipped {count}: {reason}")
    print(f"{passed} passed, {failed} failed, {skips.total()} skipped")


if __name__ == "__main__":
    main()
