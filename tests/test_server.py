import asyncio
import socket

import psutil
import pytest
from jupyter_server.serverapp import ServerApp
from tornado.websocket import websocket_connect

from tests.browser.lab import free_port


async def sends_at_once(folder, extensions):
    """Whether TCP_NODELAY is set at the server's end of a kernel's websocket."""
    port, server = free_port(), ServerApp(jpserver_extensions=extensions)
    server.initialize([f"--port={port}", f"--ServerApp.root_dir={folder}"], find_extensions=False)
    kernel = await server.kernel_manager.start_kernel()
    try:
        path = f"api/kernels/{kernel}/channels?token={server.identity_provider.token}"
        client = await websocket_connect(f"ws://127.0.0.1:{port}/{path}")
        await client.read_message()
        ends = psutil.Process().net_connections()
        (end,) = (end for end in ends if end.laddr.port == port and end.raddr)
        with socket.fromfd(end.fd, end.family, end.type) as copy:
            return bool(copy.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY))
    finally:
        await server.kernel_manager.shutdown_all(now=True)
        server.http_server.stop()


@pytest.mark.parametrize("enabled", [True, False])
def test_kernel_messages_are_not_held_back(tmp_path, enabled):
    extensions = {"regressionlab.server": enabled}
    assert asyncio.run(sends_at_once(tmp_path, extensions)) == enabled
