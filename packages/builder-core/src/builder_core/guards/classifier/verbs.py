"""The words in a name, and what each verb says about a call."""

from __future__ import annotations


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


#: These only look.
READS = names("""
    get list ls ll show describe view read search find fetch query lookup status info inspect log
    logs tail watch history diff compare check validate verify lint test tests preview plan explain
    download pull export dump cat head count exists wait whoami help version versions doctor scan
    retrieve browse print stat stats top du tree grep filter select analyze analyse estimate
    summarize simulate usage detect discover crawl scrape extract poll ping peek consume listen
    completion login logout signin authenticate whatif
""")
#: These send, whichever program has them.
SENDS = names("""
    deploy redeploy undeploy publish republish unpublish push upload send sendmail release ship
    submit notify announce promote rollout broadcast tweet toot post yank provision distribute
""")
#: These change something. Only the rest of the call says whether that is on this machine.
WRITES = SENDS | names("""
    create new add insert put patch update upsert edit modify set unset change rename move mv copy
    cp delete del remove rm rmdir mkdir destroy drop purge prune clear flush truncate erase wipe
    write append replace save store import apply sync merge close reopen resolve unresolve approve
    reject decline accept dismiss assign unassign comment reply forward react invite kick ban share
    unshare grant revoke enable disable activate deactivate start stop restart reboot shutdown
    poweroff poweron power pause unpause resume suspend unsuspend cancel abort kill terminate retry
    rerun trigger dispatch invoke execute exec run launch scale resize upgrade downgrade rollback
    revert restore reset rotate renew migrate attach detach associate disassociate bind unbind
    register deregister unregister subscribe unsubscribe follow unfollow archive unarchive trash
    untrash complete uncomplete finish transition transfer mark label unlabel tag untag pin unpin
    star unstar lock unlock link unlink schedule reschedule book pay refund charge capture void buy
    sell purchase fork duplicate ack acknowledge escalate snooze mute unmute silence drain cordon
    uncordon failover deallocate swap redrive produce enqueue emit ingest deprecate undelete
    finalize install uninstall commit respond rsvp join leave manage toggle turn reorder rebuild
    reload reindex invalidate expire evict seal unseal overwrite increment decrement vote
""")
#: Before a sending verb, these make it a noun: `test-deploy`, `buildRelease`.
PREPARES = READS | names("""
    build assemble bundle compile package pack prepare prep pre generate gen render make clean
    format fmt install init setup mock fake stub dry no skip parse bench spec e2e dev serve watch
    draft bump debug configure config uninstall link add new use can is should
""")


def parts(name: str) -> list[str]:
    """The lower-case words of a snake, kebab, camel or dotted name."""
    letters: list[str] = []
    for place, letter in enumerate(name):
        if letter.isupper() and place:
            before, after = name[place - 1], name[place + 1 : place + 2]
            if before.islower() or (before.isalnum() and after.islower()):
                letters.append(" ")
        letters.append(letter if letter.isalnum() else " ")
    return "".join(letters).lower().split()
