"""Open the built site in Firefox and WebKit. Playwright drives only its own builds of those."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from http import HTTPStatus
from pathlib import Path
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.remote.client_config import ClientConfig

from tools.browser import QuietHandler
from tools.live.driver import PATIENCE

SECONDS_TO_ANSWER = PATIENCE / 1000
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
        _, host, self.path, *_ = urlsplit(self.path)
        file = Path(self.translate_path(self.path))
        if host not in ("", f"127.0.0.1:{self.server.server_port}"):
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
    """No `noProxy`: WebKitGTK 2.50 reads past the end of that list, and at times crashes."""
    proxy = urlsplit(address).netloc
    options.proxy = Proxy({"httpProxy": proxy, "sslProxy": proxy})
    return options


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
        driver.command_executor.client_config.timeout = SECONDS_TO_ANSWER
        yield driver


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
def webkit(address):
    """WebKitGTK has no headless mode, and makes no requests of its own.

    Its driver waits for ever for a browser that dies as it starts, and `webdriver.WebKitGTK`
    takes no time limit for that first request.
    """
    program = installed("WebKitWebDriver")
    options = _confined(webdriver.WebKitGTKOptions(), address)
    with _virtual_screen() as display:
        screen = {
            "DISPLAY": display,
            "GDK_BACKEND": "x11",
            "NO_AT_BRIDGE": "1",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",
        }
        service = webdriver.WebKitGTKService(program, env=os.environ | screen)
        service.start()
        try:
            url = service.service_url
            config = ClientConfig(url, timeout=SECONDS_TO_ANSWER)
            with webdriver.Remote(url, options=options, client_config=config) as driver:
                yield driver
        finally:
            service.stop()
