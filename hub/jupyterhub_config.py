"""JupyterHub on one Linux machine: people log in with their own accounts, and run as them."""

import sysconfig
from pathlib import Path

c = get_config()
c.JupyterHub.bind_url = "http://127.0.0.1:8000"  # put a proxy with HTTPS in front
c.PAMAuthenticator.allowed_groups = {"regressionlab"}
c.Spawner.cmd = [str(Path(sysconfig.get_path("scripts"), "jupyterhub-singleuser"))]
c.Spawner.environment = {"JUPYTER_CONFIG_PATH": str(Path(__file__).resolve().parent)}
c.Spawner.http_timeout = 120
