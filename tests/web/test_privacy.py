import select
import socket
import stat
import subprocess

from models.common.paths import get_cache_directory
from models.core.catalog import DEFAULT_MODEL
from models.encoder.model_source import get_hub_cache_directory
from tests.support.server import PEREX

TEXT = "The minister Quillfeather will resign on Friday. The party has not been told yet. A vote follows."


def test_with_models_on_disk_the_server_opens_no_connection_and_stores_no_text(
    start_server, offline, tmp_path
):
    models = (DEFAULT_MODEL, "fast")
    subprocess.run([PEREX, "fetch", *models], check=True, capture_output=True)
    home = tmp_path / "home"
    home.mkdir()
    # Native libraries bypass the audit hook, but would use a proxy and write a device id under HOME.
    with socket.create_server(("127.0.0.1", 0)) as proxy:
        address = f"http://127.0.0.1:{proxy.getsockname()[1]}"
        env = dict.fromkeys(("http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"), address)
        env |= {"HOME": str(home), "TMPDIR": str(home), "XDG_CACHE_HOME": ""} | offline
        env |= {
            "HF_HUB_CACHE": str(get_hub_cache_directory()),
            "PEREX_CACHE": str(get_cache_directory()),
            "ORT_DISABLE_TELEMETRY": "",
        }
        server = start_server(env=env)
        for model in models:
            payload = {
                "articles": [{"text": TEXT}, {"text": "The minister is leaving. Nobody knows why."}],
                "model": model,
                "compare": True,
            }
            assert server.post("/api/summarize", payload).status == 200
        assert server.post("/api/export", payload | {"format": "docx"}).status == 200
        assert server.post("/api/summarize", {"articles": TEXT}).status == 400
        assert server.get("/api/openapi.json").status == 200
        interface = server.list_processes()[1]
        if hasattr(interface, "memory_maps"):
            assert not [library.path for library in interface.memory_maps() if "libtorch" in library.path]
        server.stop()
        assert select.select([proxy], [], [], 0)[0] == []

    assert server.log.count("guarding") > len(models)
    assert "CONNECTION" not in server.log
    assert "Quillfeather" not in server.log
    assert not list(home.iterdir())
    for path in server.home.rglob("*"):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path
        assert path.is_dir() or b"Quillfeather" not in path.read_bytes()
