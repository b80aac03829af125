"""Calls that only look like sends, beside the sends that look like them. Nothing runs them."""

import pytest

from builder_core.guards import inspection
from builder_core.guards.classifier.classify import of_mcp
from builder_core.guards.reading import Reading
from builder_core.harness.events import Tool
from support.sends import lines

FAR = "git@git.example.com:acme/shop.git"
NEW = "cd $(mktemp -d); git init -q --bare r.git; git init w; cd w; git remote add origin ../r.git"
QUIET = f"""
    workmux send tax "Look at the rounding."
    cmux notify --title Done
    bd comments add shop-3 Fixed
    bd sync --flush-only
    backlog task edit 4 --comment Fixed
    ./out/app hooks editor prompt-submit
    go run ./cmd/app git-hook before-push
    app session on-submit
    git upload-pack --stateless-rpc .
    git-upload-archive ../a.git
    ssh box.example.com git-upload-pack shop.git
    ssh box.example.com 'docker exec -u app web cat /etc/hosts'
    ssh box.example.com 'docker-compose -f a.yml exec -T web sh -c "ls | wc -l"'
    ssh box.example.com 'kubectl -n shop exec web -- df -h'
    top=$(mktemp -d -t try); git init --bare $top/a && git push $top/a HEAD:main
    top="$(mktemp -d)"; rsync -a src "$top"
    {NEW}; git checkout -b a; git push -u origin a; git push --force
    t=$(mktemp -d); git clone -q . $t/w; git -C $t/w push origin HEAD:a
    git clone . /nowhere/w && cd /nowhere/w && git push
    mkdir /nowhere/w; cd /nowhere/w; git init; git remote add up /nowhere/r; git push up main
"""
SENDS = f"""
    bd sync
    bd dolt push
    git-bug push
    app hooks deploy
    app ci docker-push
    ssh box.example.com 'docker compose exec web rm -r /data'
    ssh box.example.com 'docker exec web cat /a > /b'
    ssh box.example.com 'docker exec web sh -c "$JOB"'
    ssh box.example.com 'echo reboot | docker exec -i web sh'
    ssh box.example.com 'kubectl exec web -- touch a'
    git push "$top/a" HEAD:main
    {NEW}; git push {FAR} main
    {NEW}; git push $WHERE main
    {NEW}; git push --repo={FAR}
    {NEW}; git remote set-url origin {FAR}; git push origin main
    {NEW}; git remote set-url origin $URL; git push origin main
    {NEW}; git config remote.origin.pushurl {FAR}; git push origin main
    {NEW}; git -c remote.origin.pushurl={FAR} push origin main
    {NEW}; cd $BACK; git push origin main
    cd $(mktemp -d); git init; ./connect.sh; git push origin main
    git init; git remote add up ../r.git; git push origin main
    t=$(mktemp -d); git clone {FAR} $t/w; git -C $t/w push
    git clone ../missing /nowhere/w; cd /nowhere/w; git push
    cd /nowhere/w; git init; git remote add origin /nowhere/r; git push origin main
"""


@pytest.mark.parametrize(("texts", "is_send"), [(QUIET, False), (SENDS, True)], ids=["no", "yes"])
def test_only_the_sends_count(machine, monkeypatch, texts, is_send):
    monkeypatch.setenv("HOME", str(machine.home))
    machine.git("remote", "add", "origin", FAR)

    def sends(text):
        call = Reading(Tool("shell", "Bash", command=text), str(machine.repo))
        return any(each.is_send for each in inspection.concerns(call, ""))

    assert [text for text in lines(texts) if sends(text) != is_send] == []


def test_a_desktop_apps_own_tools_pass():
    assert not of_mcp("ccd_session", "mark_chapter", {})
    assert not of_mcp("Claude_Preview", "preview_start", {})
    assert of_mcp("codex_apps", "slack_send_message", {})
