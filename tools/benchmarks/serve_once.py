"""usage: serve_once.py MEDIA OPTION...   Starts `harkje serve`, has it transcribe one file, and stops it."""

import re
import subprocess
import sys
from pathlib import Path

import urllib3
from measure import HARKJE

media, options = Path(sys.argv[1]), sys.argv[2:]
with subprocess.Popen([*HARKJE, "serve", "--port", "0", *options], stderr=subprocess.PIPE, text=True) as server:
    try:
        for line in server.stderr:
            print(line, end="", file=sys.stderr)
            if address := re.search(r"listening on (http://[\d.:]+)", line):
                break
        else:
            sys.exit("the server did not start")
        upload = {"file": (media.name, media.read_bytes())}
        reply = urllib3.request("POST", f"{address[1]}/v1/audio/transcriptions", fields=upload, timeout=None)
    finally:
        server.terminate()
    print(server.stderr.read(), end="", file=sys.stderr)
sys.exit(0 if reply.status == 200 else reply.data.decode())
