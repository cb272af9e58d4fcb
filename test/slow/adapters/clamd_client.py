"""Prints what the `clamd` package makes of standard input."""
import json
import sys

import clamd

client = clamd.ClamdNetworkSocket("127.0.0.1", int(sys.argv[1]))
print(json.dumps([client.ping(), *client.instream(sys.stdin.buffer)["stream"]]))
