"""Sums up the last `meson test` of each build folder given, case by case."""

import sys
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree


def main() -> None:
    passed = failed = 0
    skips: Counter[str] = Counter()
    for folder in sys.argv[1:]:
        log = ElementTree.parse(Path(folder, "meson-logs", "testlog.junit.xml"))
        for case in log.iter("testcase"):
            if case.find("failure") is not None or case.find("error") is not None:
                failed += 1
            elif case.find("skipped") is not None:
                skips[case.findtext("system-out", "no reason given")] += 1
            else:
                passed += 1
    for reason, count in skips.most_common():
        print(f"Skipped {count}: {reason}")
    print(f"{passed} passed, {failed} failed, {skips.total()} skipped")


if __name__ == "__main__":
    main()
