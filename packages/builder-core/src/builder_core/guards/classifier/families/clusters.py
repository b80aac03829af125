"""Kubernetes clients. A cluster on this machine takes no send."""

from __future__ import annotations

import os

from builder_core.guards.classifier.call import host_of, is_here
from builder_core.guards.classifier.send import Send
from builder_core.guards.classifier.table import Tool, by_program
from builder_core.guards.classifier.verbs import names
from builder_core.shell.command import Command, Word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from builder_core.guards.classifier.call import Call

_CONTEXT = "--context --kube-context --kubeconfig-context $HELM_KUBECONTEXT"
_VALUED = _CONTEXT + " -n --namespace --kubeconfig -s --server -c --container -f -l -o"

# fmt: off
TOOLS = by_program({
    "kubectl oc k kubecolor": Tool(
        "apply create delete patch replace edit scale autoscale set label annotate expose run exec"
        " cp attach debug drain cordon uncordon taint rollout.restart|undo|pause|resume|latest"
        " certificate.approve|deny auth.reconcile new-app new-project start-build adm rsh"
        " argo.rollouts.promote|abort|retry|restart|undo|set", "apply.view-last-applied adm.top",
        dry="--local", valued=_VALUED),
    "helm": Tool("install upgrade uninstall delete del un rollback test secrets.install|upgrade",
                 valued=_VALUED),
    "helmfile": Tool("apply sync destroy delete", valued=_VALUED),
    "skaffold devspace tilt": Tool("run deploy dev debug delete apply up down purge",
                                   valued=_VALUED),
    "flux": Tool("reconcile bootstrap", "build", by_verb=True, dry="--export", valued=_VALUED),
    "istioctl cilium": Tool("uninstall upgrade install", valued=_VALUED),
    "kapp tk velero argo kn tkn": Tool(quiet="init", by_verb=True, valued=_VALUED),
})
# fmt: on

_LOCAL = names("""
    kind minikube docker-desktop docker-for-desktop rancher-desktop colima orbstack microk8s k3d
""")


def sends(command: Command) -> list[Send]:
    tool = TOOLS[command.program]
    call = tool.parse(command)
    words = call.operands
    if tool.name == "helm" and words[:1] in (["push"], ["cm-push"]):
        return _chart(call)
    found = tool.action(call)
    if found is None:
        return []
    action, rest = found
    server = call.value("-s", "--server")
    context = host_of(server) if server else call.setting(_CONTEXT) or _current_context(call)
    if context in _LOCAL or context.startswith(("kind-", "k3d-", "colima-")) or is_here(context):
        return []
    if action == "cp" and rest and ":" not in rest[-1]:
        return []
    if action == "exec" and not command.has_input:
        from builder_core.guards.classifier import nested

        start = command.words.index("--") + 1 if "--" in command.words else 0
        inner = command.words[start:] if start else rest[1:]
        if inner and nested.only_reads(nested.quoted(inner)):
            return []
    why = f"{command.program} {action[:60]} changes a cluster"
    return call.send("cloud", "kubectl:", context, call.value("-n", "--namespace"), why=why)


def _chart(call: Call) -> list[Send]:
    if len(call.operands) < 3 or call.asks_for_help or is_here(call.operands[2]):
        return []
    return call.send("publish", "helm:", call.operands[2], why="helm push changes a registry")


def _current_context(call: Call) -> str:
    paths = call.setting("--kubeconfig $KUBECONFIG") or "~/.kube/config"
    for name in paths.split(":")[:8]:
        try:
            path = os.path.join(call.command.cwd or "/", os.path.expanduser(name))
            # Opening a pipe would hang the hook.
            if not os.path.isfile(path):
                continue
            with open(path, encoding="utf-8", errors="replace") as file:
                text = file.read(1 << 20)
        except (OSError, ValueError):
            continue
        context = ("\n" + text).partition("\ncurrent-context:")[2].partition("\n")[0].strip(" \"'")
        if context:
            return context
    return Word("current-context")
