import json
import os
from pathlib import Path

import requests
from flask import Flask, abort, request
from standardwebhooks import Webhook, WebhookVerificationError

API = os.environ["SCANGATE_URL"].rstrip("/") + "/v1"
POLICY = json.loads((Path(__file__).parent / "../policies/avatar.json").read_text())
PAGE = """<!doctype html><title>Upload a picture</title><input type="file"><script>
  document.querySelector('input').onchange = async ({ target }) => {
    const { scan_id, upload_url } = await (await fetch('/uploads', { method: 'POST' })).json();
    await fetch(upload_url, { method: 'PUT', body: target.files[0] });
    location = '/uploads/' + scan_id;
  };
</script>"""

app = Flask(__name__)
webhook = Webhook(os.environ["SCANGATE_WEBHOOK_SECRET"])
states = {}  # Your application would keep these in its database, with the user.


def call(method, path, **options):
    headers = {"x-api-key": os.environ["SCANGATE_API_KEY"]}
    response = requests.request(method, API + path, headers=headers, timeout=35, **options)
    response.raise_for_status()
    return response


@app.get("/")
def page():
    return PAGE


@app.post("/uploads")
def start():
    fields = {"policy": POLICY, "outputs": ["safe_copy"], "webhook_url": os.environ["WEBHOOK_URL"]}
    scan = call("POST", "/scan", json=fields).json()
    states[scan["scan_id"]] = "Checking"
    return {"scan_id": scan["scan_id"], "upload_url": scan["upload_url"]}


@app.get("/uploads/<scan_id>")
def state(scan_id):
    text = states.get(scan_id) or abort(404)
    # A reason holds names that the uploader chose, so it is never sent as HTML.
    return text, {"content-type": "text/plain; charset=utf-8", "refresh": "2"}


@app.post("/hooks/scangate")
def on_event():
    try:
        # Verify the body as it arrived, before anything parses it.
        scan_id = webhook.verify(request.get_data(), dict(request.headers))["scan_id"]
    except (WebhookVerificationError, ValueError):
        abort(401)
    if scan_id in states:
        states[scan_id] = settle(scan_id)
    return "", 204


def settle(scan_id):
    """Goes by the scan as it stands, so an event may come twice, and a later one can take the file away."""
    response = call("GET", f"/scan/{scan_id}")
    scan, path = response.json(), Path("uploads", scan_id)
    copy = scan.get("outputs", {}).get("safe_copy", {})
    warning = response.headers.get("x-scangate-warning")
    if warning or copy.get("decision", {}).get("action") != "allow":
        path.unlink(missing_ok=True)
        reasons = copy.get("decision", scan.get("decision", {})).get("reasons")
        return reasons[0]["message"] if reasons else warning or "The picture could not be read"
    download = requests.get(call("GET", f"/scan/{scan_id}/files/safe_copy").json()["url"], timeout=60)
    download.raise_for_status()
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(download.content)
    return "Kept"
