"""Open the built site in Firefox and WebKit. Playwright drives only its own builds of those."""

import os
import shutil
import subprocess
import warnings
from contextlib import ExitStack, contextmanager
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.common import SessionNotCreatedException
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.remote.client_config import ClientConfig
from urllib3.exceptions import ReadTimeoutError

from tools.browser import QuietHandler
from tools.live.driver import PATIENCE

STARTS, SECONDS_TO_START = 4, 45
# WebDriver cannot run a script before a page's own, so the server puts this one first.
RECORDER = b"""<script>
window.problems = [];
addEventListener("error", (event) => problems.push(event.message ?? `${event.target.src ?? event.target.href} failed`), true);
addEventListener("unhandledrejection", (event) => problems.push(String(event.reason)));
</script>"""  # noqa: E501
# geckodriver and Firefox's automation mode turn off updates, telemetry and most else.
QUIET_FIREFOX = {
    "app.normandy.enabled": False,
    "browser.region.network.url": "",
    "dom.push.connection.enabled": False,
    "extensions.getAddons.cache.enabled": False,
    "extensions.systemAddon.update.enabled": False,
    "media.gmp-manager.updateEnabled": False,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.dns.disablePrefetch": True,
    "network.proxy.allow_bypass": False,
    "network.proxy.failover_direct": False,
    "network.trr.mode": 5,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}


class Handler(QuietHandler):
    """Serves the site. As the browsers' proxy for every other host, it forwards nothing."""

    def do_CONNECT(self):
        self.send_error(HTTPStatus.FORBIDDEN)

    def do_GET(self):
        file = Path(self.translate_path(self.path))
        if urlsplit(self.path).netloc:
            self.send_error(HTTPStatus.FORBIDDEN)
        elif file.suffix == ".html" and file.is_file():
            self.send_response(HTTPStatus.OK)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(file.read_bytes().replace(b"<head>", b"<head>" + RECORDER, 1))
        else:
            super().do_GET()


def installed(*names):
    """Selenium would download a program whose path it was not given."""
    if path := next(filter(None, map(shutil.which, names)), None):
        return path
    raise FileNotFoundError(f"{names[0]} is not on the PATH: .ci/install installs it")


def _confined(options, address):
    proxy = urlsplit(address).netloc
    options.proxy = Proxy({"httpProxy": proxy, "sslProxy": proxy, "noProxy": ["127.0.0.1"]})
    return options


def _patient(driver):
    driver.command_executor.client_config.timeout = PATIENCE / 1000
    return driver


@contextmanager
def firefox(address):
    options = _confined(webdriver.FirefoxOptions(), address)
    options.binary_location = installed("firefox", "firefox-esr")
    options.add_argument("-headless")
    for name, value in QUIET_FIREFOX.items():
        options.set_preference(name, value)
    service = webdriver.FirefoxService(
        installed("geckodriver"), env=os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    )
    with webdriver.Firefox(options, service) as driver:
        yield _patient(driver)


@contextmanager
def _virtual_screen():
    """Xvfb picks a free display, and prints its number once it is ready."""
    command = [installed("Xvfb"), "-displayfd", "1", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            number = server.stdout.readline().strip()
            assert number, "Xvfb did not start"
            yield f":{number}"
        finally:
            server.terminate()


@contextmanager
def _webkit_session(program, options, environment):
    """`webdriver.WebKitGTK` cannot be given a time limit for its first request."""
    service = webdriver.WebKitGTKService(program, env=environment)
    service.start()
    try:
        config = ClientConfig(service.service_url, timeout=SECONDS_TO_START)
        with webdriver.Remote(service.service_url, options=options, client_config=config) as driver:
            yield _patient(driver)
    finally:
        service.stop()


@contextmanager
def webkit(address):
    """WebKitGTK has no headless mode, and makes no requests of its own.

    About one start in fifty crashes, and its driver then waits for ever. No page is open yet, so
    it is started again. A crash on a page fails the test.
    """
    program = installed("WebKitWebDriver")
    options = _confined(webdriver.WebKitGTKOptions(), address)
    with _virtual_screen() as display, ExitStack() as running:
        environment = os.environ | {
            "DISPLAY": display,
            "GDK_BACKEND": "x11",
            "NO_AT_BRIDGE": "1",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        for _ in range(STARTS):
            try:
                driver = running.enter_context(_webkit_session(program, options, environment))
                break
            except (ReadTimeoutError, SessionNotCreatedException) as fault:
                warnings.warn(f"WebKit did not start: {fault}", stacklevel=1)
        else:
            raise RuntimeError(f"WebKit did not start in {STARTS} tries")
        yield driver
