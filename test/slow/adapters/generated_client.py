"""Calls every operation through the generated client, and prints what came back."""
import io
import json
import os
import time

import httpx
from generated import AuthenticatedClient, models
from generated.api.default import (
    check_text, create_scan, create_scan_async, erase_scan, erase_subject, get_file, get_preview,
    get_scan, get_usage, list_audit_events, list_scans, review_scan, undo_review,
)
from generated.types import File

client = AuthenticatedClient(
    os.environ["SCANGATE_URL"], token=os.environ["SCANGATE_API_KEY"], prefix="", auth_header_name="x-api-key",
    raise_on_unexpected_status=True,
)


def send(content, **fields):
    form = models.ScanForm(file=File(io.BytesIO(content), "note.txt"), **fields)
    return create_scan.sync(client=client, body=form, include=models.CreateScanInclude.DETAILS)


def ended(scan_id):
    while isinstance(scan := get_scan.sync(scan_id, client=client), models.UnfinishedScan):
        time.sleep(0.1)
    return scan


held = send(b"Write to sam@example.com", policy='{"review": ["pii"]}', outputs='["text"]', subject="sam")
damaged = send(b"PK\x03\x04" + bytes(range(200)))
request = models.ScanRequest(policy=models.Policy(block=["malware"]))
presigned = create_scan_async.sync(client=client, body=request)
waiting = get_scan.sync(presigned.scan_id, client=client)
httpx.put(presigned.upload_url, content=os.environ["MARKER"].encode()).raise_for_status()
infected = ended(presigned.scan_id)
lost = ended(create_scan_async.sync(client=client, body=models.ScanRequest(url=os.environ["GONE_URL"])).scan_id)
preview = get_preview.sync(held.scan_id, client=client)
allow = models.ReviewRequest(action=models.ReviewRequestAction.ALLOW)
reviewed = review_scan.sync(held.scan_id, client=client, body=allow)
text = httpx.get(get_file.sync(held.scan_id, models.GetFileName.TEXT, client=client).url).text

print(json.dumps({
    "classes": [type(scan).__name__ for scan in (held, damaged, presigned, waiting, infected, lost, held.details.source)],
    "held": [held.decision.action, held.decision.reasons[0].condition, held.details.analyses.text.pii_counts["EMAIL"]],
    "infected": [infected.verdict, infected.virus.signature],
    "preview": preview.status,
    "review": [reviewed.decision.action, undo_review.sync(held.scan_id, client=client).decision.action],
    "text": text.strip(),
    "checked": check_text.sync(client=client, body=models.TextRequest(text="Good day")).verdict,
    "listed": [scan.verdict for scan in list_scans.sync(client=client, subject="sam").scans],
    "used": get_usage.sync(client=client).scans_used,
    "erased": [erase_scan.sync_detailed(lost.scan_id, client=client).status_code, erase_subject.sync_detailed(client=client, subject="sam").status_code],
    "missing": type(get_scan.sync(lost.scan_id, client=client)).__name__,
    "audited": len(list_audit_events.sync(client=client).events) > 0,
}))
