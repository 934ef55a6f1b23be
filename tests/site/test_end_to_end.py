"""A first day with the installed command. CI runs this against the wheel as well."""

import io
import re
import signal
import stat

import requests
from PIL import Image
from skimage import data


def jpeg(pixels):
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=85)
    return file.getvalue()


def test_a_work_is_still_found_after_the_server_is_killed(imgsim):
    server = imgsim.serve()
    setup_link = server.wait_for_line(r"first administrator: (\S+)\n").group(1)
    page = requests.get(setup_link)
    assert page.status_code == 200
    assert "default-src 'self'" in page.headers["Content-Security-Policy"]
    for asset in ["/static/admin/css/base.css", *re.findall(r'"(/static/[^"]+)"', page.text)]:
        assert requests.get(server.url + asset).status_code == 200, asset

    token = imgsim.run("token", "ada").stdout.split()[-1]
    server.wait_until_healthy()

    def post(path, pixels):
        headers = {"Authorization": f"Bearer {token}"}
        files = {"image": jpeg(pixels)}
        return requests.post(f"{server.url}/api/v1/{path}/", headers=headers, files=files)

    photo = data.astronaut()
    registered = post("works", photo)
    assert registered.status_code == 201, server.log

    server.process.kill()
    server = imgsim.serve(server.port)
    server.wait_until_healthy()
    [result] = post("search", photo[40:450, 60:480]).json()["results"]
    assert (result["work"]["id"], result["verdict"]) == (registered.json()["id"], "copy")

    server.process.send_signal(signal.SIGTERM)
    assert server.process.wait(60) == 0
    assert not imgsim.holds("serve")
    assert not imgsim.holds("postgres-server")
    assert token not in server.log
    assert "Traceback" not in server.log
    for path in [imgsim.home / "secret_key", *(imgsim.home / "files").rglob("*")]:
        assert stat.S_IMODE(path.stat().st_mode) in {0o600, 0o700}, path
