"""A pytest plug-in that reports in TAP, so that Meson sees every case and every skip."""

import sys

import pytest

reported = 0


def emit(verdict: str, report: pytest.TestReport | pytest.CollectReport, suffix: str = "") -> None:
    global reported
    reported += 1
    name = report.nodeid.split("::", 1)[-1].replace("#", "_")
    print(f"{verdict} {reported} {name}{suffix}", flush=True)


def emit_unless_passed(report: pytest.TestReport | pytest.CollectReport) -> None:
    if report.failed:
        emit("not ok", report)
        print(
            f"==== {report.nodeid}",
            report.longreprtext,
            report.capstderr,
            sep="\n",
            file=sys.stderr,
        )
    elif report.skipped:
        reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
        emit("ok", report, " # SKIP " + " ".join(reason.removeprefix("Skipped: ").split()))


def pytest_collectreport(report: pytest.CollectReport) -> None:
    emit_unless_passed(report)


def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    emit_unless_passed(report)
    if report.passed and report.when == "call":
        emit("ok", report)


def pytest_sessionfinish() -> None:
    print(f"1..{reported}")
