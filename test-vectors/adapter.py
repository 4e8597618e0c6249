"""Lets `agent-receipt conformance --verifier` grade agent-receipt itself.

Usage: python3 adapter.py PROGRAM FAMILY INPUT... [--DEMAND=VALUE]...

PROGRAM is the agent-receipt to run. Its flags are named as the demands are, and its exit codes
are the protocol's, so only the command is left to choose.
"""

import subprocess
import sys

program, family, *words = sys.argv[1:]
command = "gate" if family == "work/gate" else "verify"
result = subprocess.run([program, command, *words], check=False)
sys.exit(result.returncode)
