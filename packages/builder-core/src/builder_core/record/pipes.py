"""Make shell text note each failure that a pipe would hide.

`set -o pipefail` does not do: dash lacks it, `| head` then fails a green run, and it makes
`! lint | grep error` pass. Here, the text keeps its own flow and exit status. Each command before
a pipe also writes its status to a file, and has a reader to its end.
"""

from __future__ import annotations

import os
import re
import shlex

_OPERATOR = re.compile(r"\|\||&&|\|&|;;|&(?!>)|[|;\n()]")
_BLANK = re.compile(r"(?:[ \t\r]|\\\n|#[^\n]*)*")
_REDIRECT = re.compile(r"[<>]&|&>|>\|")
_HERE = re.compile(r"(?<!<)<<(?!<)(-?)\s*(\S+)")
_CLOSERS = {"'": "'", '"': '"', "`": "`", "$(": ")", "${": "}", "<(": ")", ">(": ")"}
_OPENS = ("{", "(", "if", "while", "until", "for", "case")
_CLOSES = ("}", ")", "fi", "done", "esac")
_CONDITIONS = ("if", "elif", "while", "until")
_SHELLS = ("sh", "bash", "dash", "zsh")
#: These end only when their reader does.
_ENDLESS = re.compile(r"yes\b|tail\s.*-[fF]\b|.*/dev/(?:u?random|zero)\b")
_COPIES = re.compile(r"(?:\w+=\S* )*(?:cat|tr|fold|base64|sed|awk|cut|od|xxd|tee)\s")
#: In the middle of a pipeline, "no match" is no failure.
_SEARCH = re.compile(r"(?:[ef]?grep|rg)\s")
#: After `head` has gone, this reads on. The limit stops a command that never ends.
_DRAIN = "{ cat; head -c 200000000 >/dev/null; } 2>/dev/null"


def _word_end(text: str, at: int) -> int:
    closers: list[str] = []
    while at < len(text):
        one, two, inside = text[at], text[at : at + 2], "".join(closers[-1:])
        if one == inside:
            closers.pop()
        elif inside == "'":
            pass
        elif one == "\\" or (not inside and _REDIRECT.match(two)):
            at += 1
        elif two in _CLOSERS and len(two) == 2 and (inside != '"' or one == "$"):
            closers.append(_CLOSERS[two])
            at += 1
        elif one in _CLOSERS and (inside, one) != ('"', "'"):
            closers.append(one)
        elif (inside, one) == (")", "("):
            closers.append(")")
        elif not inside and one in " \t|&;()\n":
            break
        at += 1
    return min(at, len(text))


def _tokens(text: str) -> list[tuple[int, str]]:
    """Each word and operator with its place, but for comments and the bodies of here-documents."""
    found, at, line = [], 0, 0
    while (blank := _BLANK.match(text, at)) and (at := blank.end()) < len(text):
        operator = _OPERATOR.match(text, at)
        end = operator.end() if operator else _word_end(text, at)
        found.append((at, text[at:end]))
        at = end
        if found[-1][1] == "\n":
            words = " ".join(word for _, word in found[line:] if word[0] not in "'\"$")
            for tabs, mark in _HERE.findall(words):
                last = ("\t*" if tabs else "") + re.escape(re.sub(r"""['"\\]""", "", mark))
                body = re.compile(f"^{last}$", re.MULTILINE).search(text, at)
                at = body.end() if body else len(text)
            line = len(found)
    return found


class _Block:
    """The pipeline that is being read, in one group or loop."""

    def __init__(self, opener: str) -> None:
        self.opener = opener
        self.start: int | None = None
        self.stages: list[tuple[int, int]] = []
        #: The text asks a question with this pipeline, so its failure is an answer.
        self.is_condition = opener in _CONDITIONS
        self.is_negated = False
        self.is_pattern = opener == "case"


def _that_end(text: str, stages: list[tuple[int, int]]) -> list[tuple[int, int]]:
    finite = [(start, end) for start, end in stages if not _ENDLESS.match(text[start:end])]
    return [stage for stage in finite if finite == stages or not _COPIES.match(text, stage[0])]


def _stages(text: str) -> list[tuple[int, int]]:
    """The start and end of each command whose failure a pipe hides."""
    found, blocks = [], [_Block("")]
    for at, token in [*_tokens(text), (len(text), ";")]:
        block = blocks[-1]
        if block.is_pattern and token != "esac":
            block.is_pattern = token != ")"
        elif token in ("|", "|&") and block.start is not None:
            if not (block.stages and _SEARCH.match(text, block.start)):
                block.stages.append((block.start, at))
            block.start = None
        elif token == "\n" and block.start is None:
            continue
        elif token in (";", ";;", "\n", "&&", "||", "&", ")") or (
            block.start is None and token in _CLOSES
        ):
            is_asked = any(outer.is_condition or outer.is_negated for outer in blocks)
            if not (is_asked or token == "&"):
                found += _that_end(text, block.stages)
            block.start, block.stages, block.is_negated = None, [], False
            block.is_pattern = token == ";;"
            if token in _CLOSES and len(blocks) > 1:
                blocks.pop()
        elif token == "(" or (block.start is None and token in _OPENS):
            block.start = at if block.start is None else block.start
            blocks.append(_Block(token))
        elif block.start is not None:
            if token == "{" and text[:at].rstrip().endswith(")"):  # the body of a function
                blocks.append(_Block(token))
        elif token in ("then", "else", "elif", "do"):
            block.is_condition = token == "elif"
        elif token == "!":
            block.is_negated = True
        else:
            block.start = at
    return found if len(blocks) == 1 else []


def _is_script(words: list[str]) -> bool:
    """Whether the word after these is shell text, as after `bash -c`."""
    return (
        len(words) == 2
        and os.path.basename(words[0]) in _SHELLS
        and bool(re.fullmatch(r"-[a-z]*c", words[1]))
    )


def _watched_text(text: str, notes: str) -> str:
    note = shlex.quote(f"echo $? >>{shlex.quote(notes)}")
    edits = []
    for start, end in _stages(text):
        pipe = "|&" if text.startswith("|&", end) else "|"
        edits += [
            (start, start, f"( trap {note} EXIT; "),
            (end, end + len(pipe), f") {pipe} {_DRAIN} |"),
        ]
    tokens = _tokens(text)
    for number, (at, token) in enumerate(tokens):
        is_literal = re.fullmatch(r"""'[^']*'|"[^"$`\\]*\"""", token)
        if is_literal and _is_script([word for _, word in tokens[max(number - 2, 0) : number]]):
            inner = _watched_text(token[1:-1], notes)
            edits += [(at, at + len(token), shlex.quote(inner))] if inner != token[1:-1] else []
    for start, end, new in sorted(edits, reverse=True):
        text = text[:start] + new + text[end:]
    return text


def watched(command: list[str], notes: str) -> list[str]:
    """The same command, where each pipe of its shell text adds a status to the file `notes`."""
    return [
        _watched_text(word, notes) if _is_script(command[max(at - 2, 0) : at]) else word
        for at, word in enumerate(command)
    ]
