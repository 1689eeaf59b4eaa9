"""Sums up the testlog.json files of `meson test` case by case; Meson's own total counts files."""

import json
import re
import sys
from collections import Counter
from pathlib import Path


def failures(log: str, test: dict[str, str]) -> list[str]:
    """Names the failed cases again, since the middle of a long run's output is often cut."""
    if test["result"] in ("OK", "SKIP"):
        return []
    # A crash or a timeout fails a file without failing one of its cases.
    cases = re.findall(r"^not ok \d+ (.*)", test.get("stdout", ""), re.M) or [test["result"]]
    lines = [f"Failed in {log}: {test['name']}: {case}\n" for case in cases]
    lines[-1] += "".join(re.findall(r"^E .*\n", test.get("stderr", ""), re.M)[:10])
    return lines


def main() -> None:
    passed = 0
    failed: list[str] = []
    skips: Counter[str] = Counter()
    for log in sys.argv[1:]:
        for test in map(json.loads, Path(log).read_text().splitlines()):
            tap = test.get("stdout", "")
            skipped = re.findall(r"^ok .* # SKIP (.*)", tap, re.M)
            skips.update(skipped)
            passed += len(re.findall(r"^ok ", tap, re.M)) - len(skipped)
            failed += failures(log, test)
    for reason, count in skips.most_common():
        print(f"Skipped {count}: {reason}")
    print(*failed, sep="", end="")
    print(f"{passed} passed, {len(failed)} failed, {skips.total()} skipped")


if __name__ == "__main__":
    main()
