"""schemathesis sends what the OpenAPI description allows, and much that it does not."""

import os
import subprocess
import sys

# No generated link may name another host, so each is pointed at the server under test.
HOOKS = """
import schemathesis

def redirect_urls(value, key=""):
    if isinstance(value, dict):
        return {{name: redirect_urls(item, name) for name, item in value.items()}}
    if isinstance(value, list):
        return [redirect_urls(item, key) for item in value]
    return "{url}/nowhere" if isinstance(value, str) and key in ("url", "link", "links", "feeds") else value

@schemathesis.hook
def before_call(context, case, kwargs):
    case.body = redirect_urls(case.body)
    # A made-up id would only ever reach the 404. The second story is the one to delete.
    if case.path_parameters:
        case.path_parameters = dict.fromkeys(case.path_parameters, 1 + (case.method.upper() == "DELETE"))
"""


def test_no_request_causes_a_server_error_or_an_undocumented_response(start_server, offline, tmp_path):
    server = start_server(env=offline)
    for story in (1, 2):
        server.post("/api/stories", {"query": "harbour storm"})
        articles = [{"text": "A storm closed the harbour and injured 12 people."}]
        assert server.post(f"/api/stories/{story}/articles", {"articles": articles}).status == 202
    (tmp_path / "hooks.py").write_text(HOOKS.format(url=server.url))
    process = subprocess.run(
        [
            *(sys.executable, "-c", "from schemathesis.cli import schemathesis; schemathesis()"),
            *("run", f"{server.url}/api/openapi.json", "--seed", "1", "--no-shrink"),
            *("--checks", "not_a_server_error,response_schema_conformance,content_type_conformance"),
            *("--phases", "coverage,fuzzing", "--max-examples", "12"),
            *("--suppress-health-check", "all", "--generation-database", "none"),
        ],
        cwd=tmp_path,
        env=os.environ | {"SCHEMATHESIS_HOOKS": "hooks"},
        capture_output=True,
        text=True,
    )
    assert process.returncode == 0, process.stdout + process.stderr + server.log
    assert "passed" in process.stdout
