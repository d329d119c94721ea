"""A Jupyter Server extension that sends each kernel message to the browser at once.

By default TCP holds a message back until the one before it is acknowledged, and during a drag
the browser's side waits 40 ms to do that. Explorers would show 20 frames a second.
"""

from typing import Any


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    configured: Any = server.kernel_websocket_connection_class

    class Immediate(configured):
        def connect(self) -> Any:
            self.websocket_handler.set_nodelay(True)
            return super().connect()

    server.web_app.settings["kernel_websocket_connection_class"] = Immediate
