"""A headless Firefox that reaches nothing but local files."""

import json
import os
import shutil
import sys
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path
from unittest import mock

PATIENCE = 120  # seconds


def why_unavailable():
    missing = [name for name in ("firefox", "geckodriver") if not shutil.which(name)]
    missing += [] if find_spec("selenium") else ["selenium"]
    return f"no {' or '.join(missing)}" if missing else None


@contextmanager
def firefox(home):
    from selenium import webdriver

    program, env = Path(shutil.which("firefox")), {**os.environ, "HOME": str(home)}
    if (app := program.with_name("FirefoxApp") / "firefox").exists():
        # conda-forge's is a script, and its program does not look for GTK in the environment.
        program, env["LD_LIBRARY_PATH"] = app, f"{app.parent}:{sys.prefix}/lib"
    options = webdriver.FirefoxOptions()
    options.binary_location = str(program)
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("network.proxy.type", 0)
    service = webdriver.FirefoxService(shutil.which("geckodriver"), env=env)
    with mock.patch.dict(os.environ, no_proxy="*"):
        driver = webdriver.Firefox(options, service)
    with driver:
        driver.set_window_size(1400, 1000)
        driver.set_script_timeout(PATIENCE)
        yield driver


def wait_for(driver, script, after=lambda: None):
    """The value of a JavaScript expression, as soon as it is true. `after` precedes each look."""
    from selenium.webdriver.support.wait import WebDriverWait

    def look(_):
        after()
        return driver.execute_script(f"return {script}")

    return WebDriverWait(driver, PATIENCE, 0.1).until(look, script)


def texts(driver, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent.trim())"
    return driver.execute_script(script, selector)


def mouse(driver):
    """Selenium's pointer actions, which `perform` sends."""
    from selenium.webdriver.common.actions.action_builder import ActionBuilder

    return ActionBuilder(driver, duration=0)


def place_of(driver, plot, x, y):
    """Scrolls to a plot, and gives the place of a point of its data in the window."""
    script = """
        const [id, x, y] = arguments, plot = document.getElementById(id);
        plot.scrollIntoView({block: "center"});
        const area = plot.querySelector(".nsewdrag").getBoundingClientRect();
        const {xaxis, yaxis} = plot.layout;
        const share = (value, [low, high]) => (value - low) / (high - low);
        return [
            area.left + area.width * share(xaxis.type === "log" ? Math.log10(x) : x, xaxis.range),
            area.bottom - area.height * share(y, yaxis.range),
        ].map(Math.round);
    """
    return driver.execute_script(script, plot, x, y)


def hover(driver, plot, x, y, expected):
    """Points at a plot's data until its label holds the expected text, and gives the label."""

    def move():
        left, top = place_of(driver, plot, x, y)
        actions = mouse(driver)
        actions.pointer_action.move_to_location(left + 1, top).move_to_location(left, top)
        actions.perform()

    label = f"document.querySelector('#{plot} .hovertext')?.textContent"
    return wait_for(driver, f"{label}?.includes({json.dumps(expected)}) && {label}", move)
