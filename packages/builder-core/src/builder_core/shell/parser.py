"""The grammar of bash, with the forms of zsh that agents write."""

from __future__ import annotations

from builder_core.shell.limits import ShellSyntaxError
from builder_core.shell.scanner import BREAKS, NAME, WORD_STOPS, Scanner
from builder_core.shell.syntax import (
    LITERAL,
    Chain,
    Compound,
    Part,
    Pipeline,
    Redirect,
    Simple,
    alone,
    is_assignment,
    plain,
)

_OPENERS = frozenset(("{", "[[", "if", "for", "select", "while", "until", "case", "function"))
_CLOSERS = frozenset(("}", "then", "elif", "else", "fi", "do", "done", "esac"))
# A longer operator comes before its prefix.
_REDIRECTS = ("<<<", "<<-", "<<", "<&", "<>", "<", "&>>", "&>", ">>", ">&", ">|", ">")
_REDIRECT_STARTS = frozenset("<>&{0123456789")
_CASE_ENDS = (";;&", ";;", ";&", ";|")


class Parser(Scanner):
    def script(self, closers: tuple[str, ...], into: list[Chain] | None = None) -> list[Chain]:
        """Read up to one of `closers`, and leave it unread. The empty string is the text's end."""
        chains = [] if into is None else into
        start = self.place
        while True:
            char = self.skip(True)
            if char == ";" and ";;" in closers and self.text.startswith(_CASE_ENDS, self.place):
                return chains
            if not char and "" not in closers:
                raise self.error(f"no {closers[-1]!r} closes the block that starts", start)
            token = self._keyword() or char
            if token in closers:
                return chains
            chain, after = Chain(), ""
            while True:
                chain.pipelines.append(self._pipeline(after, "}" in closers))
                after = self.text[self.place : self.place + 2]
                if after != "&&" and after != "||":
                    break
                self.place += 2
                self.skip(True)
            chains.append(chain)
            if self.take("&|") or self.take("&!") or self.take("&"):
                chain.background = True
            elif not self.text.startswith(_CASE_ENDS, self.place):
                self.take(";")

    def _keyword(self) -> str:
        """The next word, if it is short enough to be a reserved one."""
        ahead = self.text[self.place : self.place + 10]
        for size, char in enumerate(ahead):
            if char in BREAKS or (char == "\\" and ahead[size + 1 : size + 2] == "\n"):
                return ahead[:size]
        return ahead

    def _take_keyword(self, keyword: str) -> bool:
        return self._keyword() == keyword and self.take(keyword)

    def _pipeline(self, after: str, in_braces: bool) -> Pipeline:
        pipeline = Pipeline(after)
        while True:
            self.budget.count_command()
            keyword = self._keyword()
            if keyword == "!" or keyword == "coproc":
                self.take(keyword)
                pipeline.hides_status = True
                self.skip()
                continue
            if keyword == "time" and self._take_time():
                continue
            if keyword in _CLOSERS:
                raise self.error(f"an unexpected {keyword!r}")
            if keyword in _OPENERS or self.text.startswith("(", self.place):
                pipeline.commands.append(self._compound(keyword))
            else:
                pipeline.commands.append(self._simple(in_braces))
            if self.skip() != "|" or self.text.startswith("||", self.place):
                return pipeline
            self.place += 1
            self.take("&")
            self.skip(True)

    def _take_time(self) -> bool:
        """Before a simple command, `time` is left to the table of wrappers."""
        start = self.place
        self.take("time")
        self.skip()
        self._take_keyword("-p")
        if self.skip() == "(" or self._keyword() in _OPENERS or self._keyword() == "!":
            return True
        self.place = start
        return False

    def _simple(self, in_braces: bool) -> Simple | Compound:
        command, start = Simple(), self.place
        while True:
            char = self.skip()
            if char in _REDIRECT_STARTS and self._redirect(command.redirects):
                continue
            if not char or char in "\n;&|)":
                break
            if char == "}" and in_braces and self._keyword() == "}":
                break
            if char == "(" and len(command.words) < 2:
                if command.words and self._take_empty_parentheses():
                    return self._function(plain(command.words[0]))
                if not command.words or self.text[self.place - 1] not in " \t":
                    raise self.unexpected()
            word_start = self.place
            word = self.word(patterns=bool(command.words))
            if not command.words and word and "[" in word[0].text and not is_assignment(word):
                word = self._element(word_start) or word
            if not command.words and is_assignment(word):
                command.assignments.append(word)
            else:
                command.words.append(word)
        if self.place == start:
            raise self.unexpected()
        return command

    def _element(self, start: int) -> list[Part] | None:
        """Read NAME[...]=VALUE again. In its subscript, `<<` is a shift and a blank is no break."""
        end, depth, self.place = self.place, self.budget.depth, start
        name = self.until(WORD_STOPS | {"["})
        try:
            if name.isidentifier() and self.take("["):
                inside = self._bracketed("[", "]")
                if self.text.startswith(("=", "+="), self.place):
                    return [Part(LITERAL, name + "[]="), *inside, *self.word()]
        except ShellSyntaxError:
            self.budget.depth = depth
        self.budget.spend(self.place - start)
        self.place = end
        return None

    def _redirect(self, redirects: list[Redirect]) -> bool:
        text, start = self.text, self.place
        end = start
        if text.startswith("{", start):
            end += 1
            while text[end : end + 1] in NAME:
                end += 1
            if not text.startswith(("}<", "}>"), end):
                return False
            end += 1
        else:
            while text[end : end + 1].isdigit():
                end += 1
        if text.startswith(("<(", ">("), end) or (end > start and text.startswith("&", end)):
            return False
        for operator in _REDIRECTS:
            if text.startswith(operator, end):
                self.place = end + len(operator)
                self.skip()
                redirects.append(Redirect(text[start:end], operator, self.word()))
                if operator == "<<" or operator == "<<-":
                    self.pending.append(redirects[-1])
                return True
        return False

    def _take_empty_parentheses(self) -> bool:
        start = self.place
        if self.take("(") and self.skip() == ")":
            return self.take(")")
        self.place = start
        return False

    def _function(self, name: str) -> Compound:
        node = Compound("function")
        node.names.append(name)
        char = self.skip(True)
        keyword = self._keyword()
        if keyword != "function" and (char == "(" or keyword in _OPENERS):
            node.bodies.append(alone(self._compound(keyword)))
        else:
            self.budget.descend()
            node.bodies.append(alone(self._simple(False)))
            self.budget.ascend()
        return node

    def _compound(self, keyword: str) -> Compound:
        self.take(keyword)
        if keyword == "function":
            self.skip()
            name = plain(self.word(patterns=False))
            self.skip()
            self._take_empty_parentheses()
            return self._function(name)
        arithmetic = None if keyword else self.arithmetic(self.place)
        self.budget.descend()
        if arithmetic:
            node = Compound("test")
            node.words.append([arithmetic])
        elif keyword == "[[":
            node = self._test()
        elif keyword == "if":
            node = self._if()
        elif keyword == "case":
            node = self._case()
        elif keyword == "for" or keyword == "select":
            node = self._for()
        elif keyword == "while" or keyword == "until":
            node = Compound("loop")
            node.bodies += [self._block("do"), self._block("done")]
        elif keyword == "{":
            node = Compound("group")
            node.bodies.append(self._block("}"))
        else:
            self.take("(")
            node = Compound("subshell")
            node.bodies.append(self._block(")"))
        self.budget.ascend()
        while self.skip() in _REDIRECT_STARTS and self._redirect(node.redirects):
            pass
        char = self.skip()
        if char not in "\n;&|)" and self._keyword() not in _CLOSERS:
            raise self.unexpected()
        return node

    def _block(self, closer: str) -> list[Chain]:
        body = self.script((closer,))
        self.take(closer)
        return body

    def _if(self) -> Compound:
        node = Compound("if")
        while True:
            node.bodies += [self._block("then"), self.script(("elif", "else", "fi"))]
            if not self.take("elif"):
                break
        self.take("else")
        node.bodies.append(self._block("fi"))
        return node

    def _for(self) -> Compound:
        node = Compound("loop")
        self.skip()
        arithmetic = self.arithmetic(self.place)
        if arithmetic:
            node.words.append([arithmetic])
        else:
            node.names.append(plain(self.word(patterns=False)))
            while self.skip(True) in NAME and self._keyword() not in ("in", "do"):
                node.names.append(plain(self.word(patterns=False)))
            if self._take_keyword("in") or self.take("("):
                while self.skip() not in "\n;)":
                    node.words.append(self.word())
                self.take(")")
        self.skip()
        self.take(";")
        self.skip(True)
        if self._take_keyword("do"):
            node.bodies.append(self._block("done"))
        elif self._take_keyword("{"):
            node.bodies.append(self._block("}"))
        else:
            chain = Chain()
            chain.pipelines.append(self._pipeline("", False))
            node.bodies.append([chain])
        return node

    def _case(self) -> Compound:
        node = Compound("case")
        self.skip()
        node.words.append(self.word())
        self.skip(True)
        if not self._take_keyword("in"):
            raise self.error("a case with no 'in'")
        while self.skip(True) and not self._take_keyword("esac"):
            self.take("(")
            while self.skip() != ")":
                if not self.take("|"):
                    node.words.append(self.word())
            self.take(")")
            node.bodies.append(self.script((";;", "esac")))
            if self._take_keyword("esac"):
                return node
            any(self.take(end) for end in _CASE_ENDS)
        if not self.text.endswith("esac", 0, self.place):
            raise self.error("a case with no 'esac'")
        return node

    def _test(self) -> Compound:
        """Only the substitutions in [[ ]] matter, so its operators and regexes need no grammar."""
        node, start = Compound("test"), self.place
        while True:
            char = self.text[self.place : self.place + 1]
            if char in " \t\n":
                char = self.skip(True)
                if not char:
                    raise self.error("an unclosed [[", start - 2)
            if self.text[self.place - 1] in " \t\n)" and self._take_keyword("]]"):
                return node
            if char in BREAKS and not self.text.startswith(("<(", ">("), self.place):
                self.place += 1
            else:
                node.words.append(self.word(patterns=False))
