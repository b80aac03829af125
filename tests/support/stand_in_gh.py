"""A gh that answers from $HOME/gh.json, and refuses what gh 2.23's commands refuse."""

import argparse
import json
import os
import re
import sys

SHARED = {"body", "closed", "createdAt", "id", "labels", "number", "state", "title", "url"}
PR = {"headRefName", "isCrossRepository", "isDraft", "statusCheckRollup"}
FIELDS = {"issue": SHARED, "pr": SHARED | PR}

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("kind", choices=FIELDS)
parser.add_argument("action", choices=["list", "view"])
parser.add_argument("number", nargs="?", type=int)
parser.add_argument("--head")
parser.add_argument("--state", choices=["open", "closed", "all"], default="open")
parser.add_argument("--limit", type=int, default=30)
parser.add_argument("--json", required=True)
parser.add_argument("--repo")
parser.add_argument("--search")
call = parser.parse_args()
fields = call.json.split(",")
assert set(fields) <= FIELDS[call.kind]
home = os.environ["HOME"]
with open(f"{home}/gh.log", "a") as log:
    log.write(json.dumps(vars(call)) + "\n")
with open(f"{home}/gh.json") as file:
    rows = json.load(file)[call.kind]
if call.action == "view":
    for row in rows:
        if row["number"] == call.number:
            json.dump({key: row[key] for key in fields}, sys.stdout)
            sys.exit()
    sys.exit(f"GraphQL: Could not resolve to an issue with the number of {call.number}.")
if call.head:
    rows = [row for row in rows if row["headRefName"] == call.head]
rows = [row for row in rows if call.state in ("all", row["state"].lower())]
if call.search:
    query = re.fullmatch(r'("[\w ]+"(?: OR "[\w ]+"){0,5}) in:(title|title,body)', call.search)
    assert query and len(call.search) <= 256, call.search
    term = re.compile(query[1].replace(" OR ", "|").replace('"', r"\b").replace(" ", r"\W"), re.I)
    rows = [row for row in rows if any(term.search(row[key]) for key in query[2].split(","))]
for row in rows:
    row["statusCheckRollup"] = row.get("statusCheckRollup", [])[:100]
json.dump([{key: row[key] for key in fields} for row in rows[: call.limit]], sys.stdout)
