"""Clicks through lineage pages in Chromium: a small one with hostile names, and one with 300 tables.

Usage: page.py SKEP [FOLDER FOR SCREENSHOTS]
"""

import itertools
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import Locator, Page, expect, sync_playwright

MARKUP = "</script><img src=x onerror=alert(1)>"
SMALL = f"""
CREATE TABLE raw (`<script>` STRING, other INT, flag INT);
CREATE VIEW clean AS SELECT concat(`<script>`, '{MARKUP}') AS `</script>`, other FROM raw;
CREATE TABLE report AS SELECT `</script>` AS label, other + 1 AS more FROM clean;
INSERT OVERWRITE DIRECTORY '/<b>out</b>' SELECT more FROM report;
"""
LAYERS = {"ods": 80, "dim": 20, "dwd": 70, "dws": 70, "ads": 60}
SUBJECTS = ["order", "payment", "user", "cart", "coupon", "refund", "visit", "stock", "review", "cross_border_shipment"]
COLUMNS = ["id", "user_id", "region", "channel", "status", "amount", "quantity", "created_at"]
TIMEOUT_MS = 120_000
CUT_OFF = """name => {
  const text = document.createRange();
  text.selectNodeContents(name);
  return text.getBoundingClientRect().width - name.getBoundingClientRect().width;
}"""

Shoot = Callable[[str], object]


def large() -> str:
    """Each table joins one to three of the layers before it, mostly of its own subject."""
    choose, script = random.Random(1), []
    made: dict[str, list[str]] = {}
    for (layer, size), before in zip(LAYERS.items(), [None, "ods", "ods", "dwd", "dws"], strict=True):
        made[layer] = [f"{layer}.{SUBJECTS[n % 10]}_detail_{n // 10 + 1}d" for n in range(size)]
        for n, name in enumerate(made[layer]):
            if before is None:
                script.append(f"CREATE EXTERNAL TABLE {name} ({', '.join(f'{c} STRING' for c in COLUMNS)});")
                continue
            own = made[before][n % 10 :: 10]
            inputs = [own[n // 10 % len(own)], choose.choice(own), choose.choice(made[before] + made["dim"][:n])]
            inputs = list(dict.fromkeys(inputs[: choose.randint(1, 3)]))
            if layer == "dim":
                inputs = [made[before][-1 - n]]
            items = ", ".join(f"t{choose.randrange(len(inputs))}.{column}" for column in COLUMNS)
            joins = "".join(f" JOIN {table} t{i} ON t0.id = t{i}.id" for i, table in enumerate(inputs) if i)
            script.append(f"CREATE TABLE {name} AS SELECT {items} FROM {inputs[0]} t0{joins};")
    return "\n".join(script)


def node(page: Page, title: str) -> Locator:
    return page.locator("#canvas").get_by_title(title, exact=True)


def titles(page: Page, selector: str) -> set[str]:
    return set(page.locator(selector).evaluate_all("nodes => nodes.map(node => node.title)"))


def assert_readable(page: Page) -> None:
    """No card lies on another, and names are whole and at least ten pixels high."""
    cards = page.locator(".table").evaluate_all("cards => cards.map(card => card.getBoundingClientRect().toJSON())")
    for a, b in itertools.combinations(cards, 2):
        assert a["right"] <= b["left"] or b["right"] <= a["left"] or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]
    names = page.locator(".table button span")
    assert max(names.evaluate_all(f"names => names.map({CUT_OFF})")) < 0.1
    size = "it => parseFloat(getComputedStyle(it).fontSize) * it.currentCSSZoom"
    assert min(names.evaluate_all(f"names => names.map({size})")) >= 10


def test_small(page: Page, shoot: Shoot) -> None:
    expect(node(page, "default.raw.<script>").locator("span")).to_have_text("<script>")
    expect(node(page, "/<b>out</b>")).to_contain_text("/<b>out</b>")
    node(page, "default.clean.</script>").click()
    assert titles(page, ".column.up") == {"default.raw.<script>"}
    assert titles(page, ".column.down") == {"default.report.label"}
    assert (page.locator("path.up").count(), page.locator("path.down").count()) == (1, 1)
    colours = page.locator("path.up, path.down, path.dim").evaluate_all(
        "all => all.map(it => getComputedStyle(it).stroke)"
    )
    assert len(set(colours)) == 3, colours
    expect(page.locator("#panel pre")).to_contain_text(MARKUP)
    assert (page.locator("script").count(), page.locator("img, b").count()) == (2, 0)
    shoot("small")
    page.keyboard.press("Escape")
    expect(page.locator(".chosen, .column.up, .column.down")).to_have_count(0)


def test_large(page: Page, shoot: Shoot) -> None:
    expect(page.locator(".table")).to_have_count(300)
    shoot("large")
    assert_readable(page)
    column = "dws.order_detail_2d.amount"
    page.get_by_role("searchbox").fill(column.upper())
    page.locator("#panel").get_by_role("button", name=column).click()
    expect(node(page, column)).to_be_in_viewport()
    shoot("large-column")
    assert_readable(page)
    assert [title.split(".")[::2] for title in sorted(titles(page, ".column.up"))][-1] == ["ods", "amount"]
    assert page.locator(".table").count() == len(titles(page, ".column.up, .column.down")) + 1
    node(page, "dws.order_detail_2d").click()
    shoot("large-table")
    assert_readable(page)
    page.get_by_role("button", name="Show all").click()
    expect(page.locator(".table")).to_have_count(300)


def main(skep: str, shots: str = "") -> None:
    expect.set_options(timeout=TIMEOUT_MS)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), chromium_sandbox=os.geteuid() != 0, timeout=TIMEOUT_MS
        )
        for script, test in ((SMALL, test_small), (large(), test_large)):
            file, surprises = Path(folder, "lineage.html"), []
            Path(folder, "all.hql").write_text(script)
            command = [skep, "lineage", "--format=html", "all.hql"]
            done = subprocess.run(command, cwd=folder, env={"SKEP_HOME": folder}, capture_output=True, check=True)
            assert not done.stderr, done.stderr
            file.write_bytes(done.stdout)
            page = browser.new_page(viewport={"width": 1600, "height": 1000})
            page.set_default_timeout(TIMEOUT_MS)
            for event in ("pageerror", "dialog", "console", "request"):
                page.on(event, lambda what, seen=surprises: seen.append(getattr(what, "url", what)))
            page.goto(file.as_uri())
            test(page, lambda name, page=page: shots and page.screenshot(path=f"{shots}/{name}.png"))
            assert surprises == [file.as_uri()], surprises
            print(f"{test.__name__}: ok")


if __name__ == "__main__":
    main(*sys.argv[1:])
