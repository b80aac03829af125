"""One command line of a code host's client: its noun, its verb and its options."""

from __future__ import annotations

from builder_core.shell.command import Command, Word
from builder_core.shell.options import Options

_NOUNS = {
    "pr": "pr prs mr pull pulls pull-request",
    "issue": "issue issues i incident",
    "repo": "repo repos",
    "release": "release releases",
    "label": "label labels",
    "milestone": "milestone milestones ms",
    "ci": "ci pipe pipeline",
    "codespace": "codespace cs",
    "extension": "extension extensions ext",
    "variable": "variable var",
    "agent-task": "agent-task agent-tasks agent agents",
    "org": "org orgs organization organizations",
    "skill": "skill skills",
    "ruleset": "ruleset rs",
}
_SAME_NOUN = {name: noun for noun, names in _NOUNS.items() for name in names.split()}
#: These nouns have verbs two words deep, such as `repo deploy-key add`.
_SUB_NOUNS = """
    deploy-key autolink gitignore license ports members board config agent token state assets
    asset secrets variables runs workflows users user"""
_LONG_VALUED = """
    add-assignee add-label add-project add-reviewer app assignee assignees author-email base body
    body-file branch branch-repo cache codespace color comment desc description discussion-category
    env env-file field file filename fork-name gitignore head header homepage host hostname input
    jq label labels license login match-head-commit message method milestone name notes notes-file
    notes-start-tag org owner preview project raw-field reason recover ref remote remote-name
    remove-assignee remove-label remove-project remove-reviewer repo repos reviewer sha source
    source-branch squash-message subject tag target target-branch target-project team template
    title url value visibility form group"""
#: The letters that take a value. A letter means another thing under each verb.
_LETTERS = {
    "gh": "AaBbcdeFfgHjLlmnopqrSsTtuv",
    "gh api": "FfHpqtX",
    "gh pr create": "aBbFHlmprTt",
    "gh pr merge": "AbFt",
    "gh pr review": "bF",
    "gh pr close": "c",
    "gh pr comment": "bF",
    "gh issue create": "abFlmpTt",
    "gh issue comment": "bF",
    "gh issue develop": "bn",
    "gh release create": "Fnt",
    "gh repo create": "dghlprst",
    "gh repo edit": "dh",
    "gh gist create": "df",
    "gh label create": "cd",
    "gh label clone": "",
    "gh run rerun": "j",
    "gh secret set": "abefovr",
    "gh codespace cp": "cp",
    "gh codespace ssh": "c",
    "glab": "abdFfgHilmNnrsTtv",
    "glab api": "FfHX",
    "glab pr create": "abdHilmst",
    "glab pr update": "adlmt",
    "glab pr merge": "m",
    "hub": "abFHhilMmrtX",
    "hub api": "FfHX",
    "tea": "abdLlmrtX",
    "tea api": "dFfHloXr",
}


class Call:
    def __init__(self, command: Command) -> None:
        self.command = command
        self.program = program = command.program
        names: list[str] = []
        rest: list[str] = []
        words = iter(command.words[1:])
        for word in words:
            if word.startswith("-"):
                rest.append(word)
                # Before the verb, the clients take the next word as the value of any option.
                is_bare = "=" not in word and (word.startswith("--") or len(word) == 2)
                if is_bare and word not in ("-h", "--help", "--version"):
                    rest.append(next(words, ""))
                continue
            names.append(word)
            is_group = len(names) in (2, 3) and word in _SUB_NOUNS.split()
            if names[0] in ("api", "comment") or (len(names) > 1 and not is_group):
                break
        self.noun = _SAME_NOUN.get(names[0], names[0]) if names else ""
        if program == "glab" and self.noun == "project":
            self.noun = "repo"
        #: The words between the noun and the verb.
        self.middle = names[1:-1]
        self.verb = names[-1] if len(names) > 1 else ""
        self.verb = "create" if self.verb == "new" else self.verb
        self.is_known = not any(isinstance(name, Word) for name in names)
        key = f"{program} {self.noun} {self.verb}".rstrip()
        letters = _LETTERS.get(key, _LETTERS.get(program, ""))
        valued = {"-R", *(f"-{x}" for x in letters), *(f"--{x}" for x in _LONG_VALUED.split())}
        if key == "gh pr review":
            valued.remove("--comment")
        self.options = Options([*rest, *words], valued)
        # These clients read -R=x as -R x.
        self.options.pairs = [
            (
                name,
                type(value)(value[1:]) if len(name) == 2 and value and value[0] == "=" else value,
            )
            for name, value in self.options.pairs
        ]
        self.is_help = self.has_flag("--help", "-h") or self.noun == "help" or self.verb == "help"

    def has_flag(self, *names: str) -> bool:
        """Whether a switch is on. `--web=false` turns it off."""
        given = [value for name, value in self.options.pairs if name in names]
        return bool(given) and given[-1] in (None, "true")
