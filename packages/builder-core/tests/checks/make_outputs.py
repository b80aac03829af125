"""Make the files in outputs/ again with the real runners: `python make_outputs.py [RUNNER ...]`.

Each runner must be on PATH. Playwright needs its package in NODE_PATH, and Gradle needs Debian's
junit4. A file holds one section for each case, under a line `@@@ CASE STATUS COMMAND`.
"""

from __future__ import annotations

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

OUTPUTS = Path(__file__).with_name("outputs")


class Project(NamedTuple):
    command: str
    #: The file of the tests. "@" in `frame` stands for them.
    path: str
    frame: str
    green: str
    red: str
    skipped: str = ""
    others: tuple[tuple[str, str], ...] = ()

    def cases(self) -> dict[str, str]:
        if not self.skipped:  # a linter, a type checker or a build
            return {"green": self.green, "red": self.red}
        return {
            "green": f"{self.skipped}\n{self.green}",
            "red": f"{self.red}\n{self.green}",
            "skipped": self.skipped,
            "empty": "",
        }


PYTHON = Project(
    "pytest",
    "test_a.py",
    "import unittest\nclass T(unittest.TestCase):\n  pass\n@\n",
    "  def test_error_fails(self): print('ERROR: failed to connect')",
    "  def test_bad(self): self.assertEqual(1, 2)",
    "  @unittest.skip('later')\n  def test_later(self): pass",
)
JS = Project(
    "jest",
    "a.test.js",
    "@\n",
    "test('error fails', () => { console.log('Error: failed to connect') })",
    "test('bad', () => { throw new Error('no') })",
    "test.skip('later', () => {})",
    (("package.json", '{"name": "a", "scripts": {"test": "jest"}}'),),
)
GO = Project(
    "go test ./...",
    "a/a_test.go",
    'package a\nimport "testing"\nvar _ testing.T\n@\n',
    'func TestErrorFails(t *testing.T) { t.Log("FAIL: error") }',
    'func TestBad(t *testing.T) { t.Fatal("no") }',
    "func TestLater(t *testing.T) { t.Skip() }",
    (("go.mod", "module example.com/m\ngo 1.20\n"), ("b/b.go", "package b\n")),
)
CARGO = (("Cargo.toml", '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n'),)
JAVA = Project(
    "mvn -B test",
    "src/test/java/ATest.java",
    "import org.junit.jupiter.api.*;\npublic class ATest {\n@\n}\n",
    '@Test public void errorFails() { System.out.println("ERROR failed to connect"); }',
    '@Test public void bad() { throw new AssertionError("no"); }',
    "@Disabled @Test public void later() {}",
)
POM = """<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId>
<version>1</version><properties><maven.compiler.source>17</maven.compiler.source>
<maven.compiler.target>17</maven.compiler.target></properties><dependencies><dependency>
<groupId>org.junit.jupiter</groupId><artifactId>junit-jupiter</artifactId><version>5.11.4</version>
</dependency></dependencies><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId>
<version>3.5.2</version></plugin>
<plugin><artifactId>maven-resources-plugin</artifactId><version>3.3.1</version></plugin>
<plugin><artifactId>maven-compiler-plugin</artifactId><version>3.13.0</version></plugin>
</plugins></build></project>"""
GRADLE = """apply plugin: 'java'
dependencies {
  testImplementation fileTree('/usr/share/java') { include 'junit4.jar', 'hamcrest*' }
}
"""
TURBO = (
    ("package.json", '{"name":"r","packageManager":"npm@10.0.0","workspaces":["a"]}'),
    ("a/package.json", '{"name": "a", "scripts": {"test": "jest"}}'),
    ("turbo.json", '{"tasks": {"test": {}}}'),
)
TOX = (("tox.ini", "[testenv]\nskip_install=true\nallowlist_externals=pytest\ncommands=pytest"),)

PROJECTS = {
    "pytest": PYTHON,
    "pytest-quiet": PYTHON._replace(command="pytest -q -s"),
    "pytest-colour": PYTHON._replace(command="pytest -v --color=yes"),
    "unittest": PYTHON._replace(command="python3 -m unittest"),
    "tox": PYTHON._replace(command="tox", others=TOX),
    "make": PYTHON._replace(command="make test", others=(("Makefile", "test:\n\tpytest -q\n"),)),
    "just": PYTHON._replace(command="just test", others=(("justfile", "test:\n  pytest -q\n"),)),
    "jest": JS,
    "npm": JS._replace(command="npm test"),
    "turbo": JS._replace(command="turbo run test", path="a/a.test.js", others=TURBO),
    "vitest": JS._replace(command="vitest run --globals"),
    "mocha": JS._replace(command="mocha", path="test/a.js", frame="const test = it\n@\n"),
    "bun": JS._replace(command="bun test", frame="import {test} from 'bun:test'\n@\n"),
    "node": JS._replace(command="node --test", frame="const {test} = require('node:test')\n@\n"),
    "node-spec": JS._replace(
        command="node --test --test-reporter=spec", frame="const {test} = require('node:test')\n@\n"
    ),
    "deno": JS._replace(
        command="deno test",
        frame="const test = Deno.test\n@\n",
        skipped="test.ignore('later', () => {})",
        others=(),
    ),
    "playwright": JS._replace(
        command="playwright test", frame="const {test} = require('@playwright/test')\n@\n"
    ),
    "go": GO,
    "go-verbose": GO._replace(command="go test -v ./a"),
    "cargo": Project(
        "cargo test",
        "src/lib.rs",
        "@\n",
        "#[test] fn error_fails() {}",
        "#[test] fn bad() { assert_eq!(1, 2) }",
        "#[test] #[ignore] fn later() {}",
        CARGO,
    ),
    "rspec": Project(
        "rspec",
        "spec/a_spec.rb",
        "RSpec.describe 'a' do\n@\nend\n",
        "it('error fails') { puts 'Error: failed to connect' }",
        "it('bad') { expect(1).to eq 2 }",
        "xit('later') {}",
    ),
    "phpunit": Project(
        "phpunit tests",
        "tests/ATest.php",
        "<?php\nclass ATest extends PHPUnit\\Framework\\TestCase {\n@\n}\n",
        "function testErrorFails() { $this->assertTrue(true); }",
        "function testBad() { $this->assertSame(1, 2); }",
        "function testLater() { $this->markTestSkipped(); }",
    ),
    "maven": JAVA._replace(others=(("pom.xml", POM),)),
    "gradle": JAVA._replace(
        command="gradle test --offline --no-daemon --console=plain",
        frame=JAVA.frame.replace(".jupiter.api", ""),
        skipped=JAVA.skipped.replace("Disabled", "Ignore"),
        others=(("build.gradle", GRADLE),),
    ),
    "ctest": Project(
        "cmake . >/dev/null; ctest",
        "CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.16)\nproject(a NONE)\nenable_testing()\n@\n",
        "add_test(error_fails true)",
        "add_test(bad false)",
        "add_test(later false)\nset_tests_properties(later PROPERTIES SKIP_RETURN_CODE 1)",
    ),
    "mix": Project(
        "mix test",
        "test/a_test.exs",
        "defmodule ATest do\nuse ExUnit.Case\n@\nend\n",
        'test "error fails", do: assert true',
        'test "bad", do: assert 1 == 2',
        '@tag :skip\ntest "later", do: assert true',
        (
            ("test/test_helper.exs", "ExUnit.start()"),
            (
                "mix.exs",
                'defmodule A do use Mix.Project\ndef project, do: [app: :a, version: "0.1.0"] end',
            ),
        ),
    ),
    "ruff": Project("ruff check .", "a.py", "@\n", "x = 1", "import os"),
    "mypy": Project("mypy a.py", "a.py", "@\n", "x: int = 1", "x: int = ''"),
    "tsc": Project("tsc --noEmit a.ts", "a.ts", "@\n", "let x: number = 1", "let x: number = ''"),
    "biome": Project("biome lint a.js", "a.js", "@\n", "export const x = 1", "debugger"),
    "eslint": Project(
        "eslint a.js",
        "a.js",
        "@\n",
        "let x",
        "debugger",
        others=(("eslint.config.js", "module.exports = [{rules: {'no-debugger': 2}}]"),),
    ),
    "golangci-lint": Project(
        "golangci-lint run", "a.go", "package a\n@\n", "", "func f() {}", others=GO.others
    ),
    "cargo-build": Project("cargo build", "src/lib.rs", "@\n", "", "fn f() { g() }", others=CARGO),
    "dotnet-build": Project(
        "dotnet build --source . --disable-build-servers",
        "A.cs",
        "@\n",
        "class A {}",
        "class A { B b; }",
        others=(
            (
                "a.csproj",
                '<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup>'
                "<TargetFramework>net10.0</TargetFramework></PropertyGroup></Project>",
            ),
        ),
    ),
}


def section(project: Project, case: str, tests: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve() / "project"
        for name, text in (
            *project.others,
            (project.path, project.frame.replace("@\n", tests + "\n")),
        ):
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        done = subprocess.run(
            ["sh", "-c", f"exec 2>&1; {project.command}"],
            cwd=root,
            env={**os.environ, "DO_NOT_TRACK": "1", "DOTNET_CLI_TELEMETRY_OPTOUT": "1"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            check=False,
        )
    text = done.stdout.decode().replace(str(root), "PROJECT")
    text = re.sub(r"(?m)^Download(?:ing|ed) from .*\n", "", text)
    text = re.sub(r"(?:\.\./|(?<![\w.<])/)(?:[\w.@-]+/){2,}", "ELSEWHERE/", text)
    text += "" if text.endswith("\n") or not text else "\n"
    return f"@@@ {case} {done.returncode} {project.command.split('; ')[-1]}\n{text}"


if __name__ == "__main__":
    for runner in sys.argv[1:] or PROJECTS:
        chosen = PROJECTS[runner]
        if not shutil.which(chosen.command.split()[0]):
            sys.exit(f"{runner} is not on PATH. Install it, or name the other runners.")
        parts = [section(chosen, *case) for case in chosen.cases().items()]
        (OUTPUTS / f"{runner}.txt").write_text("".join(parts))
