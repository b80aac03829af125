"""What counts as a weakened test, in each language, and what is honest work."""

import json
import random

import pytest

from builder_core.record.weakened import compare, has_tests
from builder_core.record.weakened.compare import Change

#: The path; a test with the slots above, head, first and second; its two assertions; then a slot
#: with its skip, a tautology, and the start of a comment.
LANGUAGES = {
    "tests/test_cart.py": (
        "{above}\ndef {head}():\n    {first}\n    {second}\n",
        ("assert total(2) == 4", "assert tax(10) == 1"),
        ("above", "@pytest.mark.xfail"),
        "assert True",
        "#",
    ),
    "src/cart.test.ts": (
        "describe('cart', () => {{\n  it{above}('{head}', () => {{\n    {first}\n    {second}\n"
        "  }});\n}});\n",
        ("expect(total(2)).toBe(4);", "expect(tax(10)).toEqual(1);"),
        ("above", ".skip"),
        "expect(true).toBe(true);",
        "//",
    ),
    "cart_test.go": (
        "func Test{head}(t *testing.T) {{\n\t{above}\n\t{first}\n\t{second}\n}}\n",
        ("assert.Equal(t, 4, total(2))", 'if tax(10) != 1 { t.Errorf("tax") }'),
        ("above", 't.Skip("later")'),
        "assert.True(t, true)",
        "//",
    ),
    "src/cart.rs": (
        "#[cfg(test)]\nmod tests {{\n    #[test]\n    {above}\n    fn {head}() {{\n"
        "        {first}\n        {second}\n    }}\n}}\n",
        ("assert_eq!(total::<'a>(2), 4);", "assert!(tax(10) == 1);"),
        ("above", "#[ignore]"),
        "assert_eq!(1, 1);",
        "//",
    ),
    "spec/cart_spec.rb": (
        "describe Cart do\n  {above}it '{head}' do\n    {first}\n    {second}\n  end\nend\n",
        ("expect(total(2)).to eq(4)", "assert_equal 1, tax(10)"),
        ("above", "x"),
        "expect(true).to be true",
        "#",
    ),
    "src/test/CartTest.java": (
        "class CartTest {{\n  {above}\n  @Test\n  void {head}() {{\n    {first}\n    {second}\n"
        "  }}\n}}\n",
        ("assertEquals(4, total(2));", "assertThat(tax(10)).isEqualTo(1);"),
        ("above", '@Disabled("later")'),
        "assertTrue(true);",
        "//",
    ),
    "CartTest.kt": (
        "class CartTest {{\n  @Test\n  {above}\n  fun `{head}`() {{\n    {first}\n    {second}\n"
        "  }}\n}}\n",
        ("assertEquals(4, total(2))", "tax(10) shouldBe 1"),
        ("above", "@Ignore"),
        "assertEquals(4, 4)",
        "//",
    ),
    "Shop.Tests/Cart.cs": (
        "class Cart\n{{\n  [Fact{above}]\n  public void {head}()\n  {{\n    {first}\n    {second}\n"
        "  }}\n}}\n",
        ("Assert.Equal(4, Total(2));", "Tax(10).Should().Be(1);"),
        ("above", '(Skip = "later")'),
        "Assert.True(true);",
        "//",
    ),
    "tests/CartTest.php": (
        "class CartTest\n{{\n  public function {head}(): void\n  {{\n    {above}\n    {first}\n"
        "    {second}\n  }}\n}}\n",
        ("$this->assertSame(4, total(2));", "self::assertEquals(1, tax(10));"),
        ("above", "$this->markTestSkipped('later');"),
        "$this->assertTrue(true);",
        "//",
    ),
    "Tests/CartTests.swift": (
        "class CartTests {{\n  func {head}() throws {{\n    {above}\n    {first}\n    {second}\n"
        "  }}\n}}\n",
        ("XCTAssertEqual(total(2), 4)", "#expect(tax(10) == 1)"),
        ("above", 'throw XCTSkip("later")'),
        "XCTAssertTrue(true)",
        "//",
    ),
    "test/cart_test.exs": (
        'defmodule CartTest do\n  {above}\n  test "{head}" do\n    {first}\n    {second}\n  end\n'
        "end\n",
        ("assert total(2) == 4", "refute tax(10) == 1"),
        ("above", "@tag :skip"),
        "assert true",
        "#",
    ),
}
PY = "tests/test_cart.py"


def written(path, **slots):
    form, (first, second), *_ = LANGUAGES[path]
    return form.format(
        **{"above": "", "head": "test_sum", "first": first, "second": second, **slots}
    )


def found(*changes):
    return [(f.kind, f.line) for f in compare.findings([Change(*each) for each in changes])]


def kinds(*changes):
    return [kind for kind, _ in found(*changes)]


def line_of(text, part):
    return text[: text.index(part)].count("\n") + 1


@pytest.mark.parametrize("path", LANGUAGES)
@pytest.mark.parametrize("dress", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_each_way_to_weaken(path, dress):
    _, (_, second), (slot, skip), tautology, comment = LANGUAGES[path]
    old = written(path)
    at = line_of(old, second)

    def after(new):
        return found((path, old, dress(new)))

    assert after(old) == []
    assert after("") == [("test-removed", line_of(old, "test_sum"))]
    assert after(written(path, second="")) == [("assertion-removed", at)]
    assert after(written(path, second=f"{comment} {second}")) == [("assertion-removed", at)]
    assert after(written(path, second=tautology)) == [("tautology", at)]
    skipped = written(path, **{slot: skip})
    assert after(skipped) == [("skip", line_of(skipped, skip if len(skip) > 1 else "xit"))]


@pytest.mark.parametrize("path", LANGUAGES)
def test_honest_work_in_each_language(path):
    _, (first, second), (slot, skip), tautology, comment = LANGUAGES[path]
    old, skipped = written(path), written(path, **{slot: skip})
    for new in (
        written(path, head="test_adds_up"),
        written(path, first=second, second=first),
        written(path, second=second.replace("10", "20")),
        written(path, second=f"{second} {comment} {skip} {tautology}"),
        written(path, second=f"{second} log({json.dumps(skip + ' ' + tautology)})"),
        old + written(path, head="test_more"),
    ):
        assert found((path, old, new)) == [], new
    assert found((path, skipped, old)) == []
    assert found((path, skipped, ""), (f"moved/{path}", "", skipped)) == []


@pytest.mark.parametrize(
    ("path", "old", "new", "kind"),
    [
        ("a.spec.js", "it(", "it.only(", "only"),
        ("a.spec.js", "describe(", "describe.only(", "only"),
        ("a.spec.js", "describe(", "xdescribe(", "skip"),
        (PY, "\ndef", "pytestmark = pytest.mark.skip\ndef", "skip"),
        (PY, "\ndef", "@pytest.mark.skipif(\n    True,\n    reason='x',\n)\ndef", "skip"),
        (PY, "\ndef", "@unittest.skip('x')\ndef", "skip"),
        (PY, "():", "():\n    return", "skip"),
        (PY, "():", "():\n    if os.name:\n        pytest.skip()", "skip"),
        (PY, "== 4", "== 4 or True", "tautology"),
        (PY, "total(2) == 4", "got == got", "tautology"),
        (PY, "assert total(2) == 4", "self.assertEqual(\n        'a', 'a'\n    )", "tautology"),
        (PY, "def test_sum", "def _test_sum", "test-removed"),
        (PY, "4\n    assert tax(10) == 1", "5", "assertion-removed"),
    ],
)
def test_other_spellings(path, old, new, kind):
    text = written(path if path == PY else "src/cart.test.ts")
    assert kinds((path, text, text.replace(old, new))) == [kind]


@pytest.mark.parametrize(
    "new",
    [
        "def test_sum():\n    assert (total(2), tax(10)) == (4, 1)\n",
        "def test_sum():\n    sums()\ndef sums():\n    assert total(2) == 4\n",
        "def test_a():\n    assert total(2) == 4\ndef test_b():\n    assert tax(10) == 1\n",
        "@pytest.mark.parametrize('f, a, b', [(total, 2, 4), (tax, 10, 1)])\n"
        "def test_each(f, a, b):\n    assert f(a) == b\n",
        written(PY) + "@pytest.mark.skipif(WINDOWS, reason='x')\ndef test_new():\n    assert f()\n",
        written(PY) + 'TEXT = """\n@pytest.mark.skip\ndef test_x():\n    assert True\n"""\n',
        written(PY) + "def test_same():\n    assert seed() == seed()\n    assert a == a.b\n",
        written(PY) + "def test_red(self):\n    self.assertFalse(down() or True)\n",
    ],
)
def test_tests_that_take_a_new_shape(new):
    assert found((PY, written(PY), new)) == []


def test_a_test_can_go_with_its_code_but_not_with_any_edit():
    code, deleted = "def total(n):\n    return n * 2\n", (PY, written(PY), "")
    assert found(deleted, ("cart.py", code, "")) == []
    assert found(deleted, ("shop.py", code + "A = 1\n", "A = 1\n")) == []
    assert kinds(deleted, ("cart.py", code, code.replace("2", "3"))) == ["test-removed"]
    assert kinds(deleted, ("cart.py", code, ""), ("lib/cart.py", "", code)) == ["test-removed"]


def test_another_test_does_not_stand_for_a_removed_one():
    new = "def test_name():\n    assert name() == 'shop'\n"
    assert kinds((PY, written(PY), new)) == ["test-removed"]


def test_which_files_hold_tests():
    assert all(map(has_tests, ["test.py", "a/__tests__/b.jsx", "conftest.py", "FooIT/ATest.kt"]))
    others = ["latest.py", "special.js", "tests/a.md", "node_modules/a/a.test.js", "test/a.go"]
    assert not any(map(has_tests, others))


@pytest.mark.parametrize(
    ("checks", "is_looser"),
    [
        ({}, True),
        ({"test": "true"}, True),
        ({"test": "ruff check && pytest || true"}, True),
        ({"test": "ruff check && pytest tests/test_a.py"}, True),
        ({"test": "ruff check && pytest --deselect tests/test_a.py"}, True),
        ({"test": "ruff check && pytest --collect-only"}, True),
        ({"test": "ruff check"}, True),
        ({"test": "pytest"}, True),
        ({"other": "echo fine"}, True),
        ({"test": "ruff check && uv run pytest -q"}, False),
        ({"test": "pytest", "lint": "ruff check"}, False),
        ({"unit": "pytest -q", "lint": "ruff check ."}, False),
        ({"all": "ruff check && pytest"}, False),
        ({"test": "ruff check && mypy && pytest"}, False),
        ({"test": "./everything"}, False),
    ],
)
def test_checks_in_the_settings(checks, is_looser):
    old, new = (
        json.dumps({"checks": c}, indent=1) for c in ({"test": "ruff check && pytest"}, checks)
    )
    assert kinds(("builder.json", old, new)) == ["check-loosened"] * is_looser


def test_the_push_gate_and_settings_that_do_not_parse():
    old = '{"checks": {"a": "pytest"},\n"gates": {"proof": true}}'
    assert found(("builder.json", old, old.replace("true", "false"))) == [("check-loosened", 2)]
    assert found(("builder.json", old.replace("proof", "review"), old)) == [("check-loosened", 1)]
    assert found(("builder.json", old, "{")) == found(("builder.json", "[]", old)) == []


@pytest.mark.parametrize("path", LANGUAGES)
def test_any_text_is_read_and_a_move_is_never_a_finding(path):
    chance = random.Random(path)
    pieces = [
        *written(path).split(" "),
        *"\"'`\\\n\t()[]{}#/*@",
        '"""',
        "<<~A",
        LANGUAGES[path][2][1],
    ]
    for _ in range(60):
        old, new = (" ".join(chance.choices(pieces, k=60)) for _ in range(2))
        assert all(
            1 <= n <= 1 + max(old.count("\n"), new.count("\n")) for _, n in found((path, old, new))
        )
        assert found((path, old, ""), (f"moved/{path}", "", old)) == []


def test_the_deadline_ends_the_search():
    with pytest.raises(TimeoutError):
        compare.findings([Change(PY, written(PY), "")], deadline=0)
