"""Headless Chromium and Firefox from the PATH, for pages on disk."""

import os
import shutil

from selenium import webdriver

_FLAGS = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1200,1000"
)


def start(name):
    """A driver, or None. Naming both programs keeps Selenium from downloading either."""
    return {"chromium": _chromium, "firefox": _firefox}[name]()


def _chromium():
    browser = shutil.which("chromium") or shutil.which("chromium-browser")
    driver = shutil.which("chromedriver")
    if not (browser and driver):
        return None
    options = webdriver.ChromeOptions()
    options.binary_location = browser
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in _FLAGS.split() + ["--no-sandbox"] * is_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    return webdriver.Chrome(options, webdriver.ChromeService(driver))


def _firefox():
    browser = shutil.which("firefox-esr") or shutil.which("firefox")
    driver = shutil.which("geckodriver")
    if not (browser and driver):
        return None
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    for flag in ("-headless", "--width=1200", "--height=1000"):
        options.add_argument(flag)
    return webdriver.Firefox(options, webdriver.FirefoxService(driver))


def errors(driver):
    """Only Chromium hands its console over."""
    return driver.get_log("browser") if driver.name == "chrome" else []
