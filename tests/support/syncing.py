"""A repository whose agent files were kept by hand, and a setup to project into it."""

import json
import os
import stat

HARNESSES = ["claude", "codex", "cursor", "opencode"]
GUARD = """#!/bin/sh
payload=$(cat)
echo "$payload" >> "$HOME/payloads"
case $payload in *deploy-prod*) echo "Production is off limits." >&2; exit 2 ;; esac
"""
SPEC = {
    "harnesses": HARNESSES,
    "guidance": "docs/agents.md",
    "skills": "agent-skills",
    "mcp": {
        "db": {"command": "db-mcp", "args": ["--read-only"], "env": {"DB_TOKEN": "${DB_TOKEN}"}},
        "wiki": {"url": "https://wiki.example.com", "headers": {"Authorization": "Bearer ${WIKI}"}},
    },
    "hooks": {"no-prod": {"on": "pre-tool", "tool": "shell", "run": "scripts/guard.sh"}},
}
SOURCES = {
    "docs/agents.md": "# Team\n\nPrices are whole cents.\n",
    "agent-skills/shipit/SKILL.md": "---\nname: shipit\ndescription: Cut one.\n---\nTag it.\n",
    "agent-skills/shipit/tag.sh": "#!/bin/sh\n",
    "scripts/guard.sh": GUARD,
}
BY_HAND = {
    ".gitignore": "*.log\nCLAUDE.local.md",
    "AGENTS.md": "# Shop\n\nA block looks so:\n\n```\n<!-- builder:begin 00 -->\n```\n",
    "CLAUDE.md": "Plan before a migration.",
    "scripts/tidy.sh": "#!/bin/sh\n",
    ".claude/settings.json": """{
    "big": 123456789012345678901234567890, "exact": 1.10, "name": "caf\\u00e9",
    "hooks": {
        "PostToolUse": [
            {"matcher": "Edit|Write", "hooks": [{"type": "command", "command": "scripts/tidy.sh"}]}
        ],
        "PreToolUse": []
    }
}
""",
    ".mcp.json": '{"mcpServers": {"stock": {"command": "stock-mcp", "args": ["-r"]}}}',
    ".codex/config.toml": """effort = 'high'  # low missed a bug
limit = 65_536

# Read only
[mcp_servers.stock]
command = "stock-mcp"
args = [
  "-r",  # keep
]
""",
    ".cursor/hooks.json": "",
    "opencode.jsonc": """// Ours
{
  "share": "disabled", /* by rule */
  "mcp": {
    "old": {"type": "local", "command": ["old-mcp"], "enabled": false}, // until May
  },
}
""",
}


def put(machine, texts, folder=""):
    for name, text in texts.items():
        path = machine.write(os.path.join(folder, name), text)
        if name.endswith(".sh"):
            path.chmod(0o755)


def set_up(machine, folder="", **changes):
    """Write builder.json and its sources. A value of None removes that field."""
    spec = {key: value for key, value in {**SPEC, **changes}.items() if value is not None}
    put(machine, {**SOURCES, "builder.json": json.dumps(spec)}, folder)


def snapshot(folder):
    """Each file, link and folder outside .git, with its bytes and its mode."""
    found = {}
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        if name.split(os.sep)[0] != ".git":
            mode = path.lstat().st_mode
            content = path.read_bytes() if stat.S_ISREG(mode) else None
            found[name] = (os.readlink(path) if path.is_symlink() else content, mode)
    return found


def logged_payloads(machine):
    """What a hook script got, if it appends its input to ~/payloads."""
    path = machine.home / "payloads"
    return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
