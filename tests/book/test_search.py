"""Search in the real book, with queries as a reader would type them."""

import pytest
from playwright.sync_api import expect

from tests.fixtures.browsing import PHONE, axe_findings, new_page

# The page's number or name, and the section, of a result that must be among the first three.
QUERIES = {
    "subnormal": "02#subnormals-and-zero",
    "denormals": "02#subnormals-and-zero",
    "subnorml": "02#subnormals-and-zero",
    "why is my loss nan": "my#the-loss-is-nan-or-inf",
    "gradients are NaN": "my#gradients-are-nan-or-inf",
    "loss is not decreasing": "my#the-loss-is-flat",
    "np.isclose": "01#compare-with-a-tolerance",
    "isclose": "10#choose-a-tolerance",
    "GradScaler": "07#in-pytorch",
    "torch.autocast": "07#in-pytorch",
    "nan_to_num": "03#causes-and-repairs",
    "log1p": "06#confident-rows",
    "65504": "03#overflow",
    "65,504": "03#overflow",
    "adam epsilon 1e-8": "12#nan-after-one-step",
    "why does 0.1 not fit?": "01#why-0-1-does-not-fit",
    "what is a mantissa": "01#sign-exponent-and-mantissa",
    "machine epsilon": "glossary#term-machine-epsilon",
    "ulp": "02#the-gap-between-neighbours",
    "ties to even": "02#ties-go-to-even",
    "bf16 vs fp16": "04#bfloat16-or-float16",
    "TF32": "04#tf32",
    "log-sum-exp": "06#log-sum-exp",
    "mixed precision": "07#mixed-precision",
    "loss scaling": "07#loss-scaling",
    "stochastic rounding": "07#stochastic-rounding",
    "kv cache": "08#the-kv-cache",
    "how much memory does training need": "08#counting-bytes",
    "quantization outliers": "09#outliers",
    "nf4": "09#a-codebook-for-weights",
    "kahan summation": "10#carry-the-error",
    "catastrophic cancellation": "10#cancellation",
    "flash attention": "glossary#term-FlashAttention",
    "rope": "11#rotary-positions",
    "keepdims": "primer#keepdims",
}
PLACES = (
    """links => links.map((link) => link.pathname.split("/").pop().split(/[_.]/)[0] + link.hash)"""
)


@pytest.fixture
def page(browser, book, pytestconfig):
    if pytestconfig.getoption("--pages"):
        pytest.skip("search needs the whole book")
    with new_page(browser, viewport=PHONE) as page:
        page.goto(book.url("search"))
        yield page


def search(page, query):
    page.get_by_role("searchbox", name="Search", exact=True).fill(query)
    page.wait_for_function("q => new URLSearchParams(location.search).get('q') === q", arg=query)
    return page.locator("#search-results a").evaluate_all(PLACES)


def test_each_query_finds_its_section(page):
    found = {query: search(page, query)[:3] for query in QUERIES}
    assert {query: top for query, top in found.items() if QUERIES[query] not in top} == {}
    assert found["subnormal"][0] == QUERIES["subnormal"]
    assert found["why is my loss nan"][0].startswith("my#")
    assert {place[:2] for place in search(page, "np.isclose")} == {"01", "10"}
    assert axe_findings(page) == []


def test_odd_queries_stay_text_and_say_what_they_found(page):
    for query in ["zzzq", "((( *", "<qqq onerror=zzz>", "__proto__"]:
        assert search(page, query) == []
        expect(page.locator("#search-count")).to_contain_text("Nothing matches")
    search(page, "subnorml")
    expect(page.locator("#search-count")).to_contain_text("These come closest")


@pytest.mark.parametrize(
    ("query", "word"),
    [("subnormal", "Subnormals"), ("isclose", "isclose"), ("kahan summation", "Kahan")],
)
def test_a_result_opens_at_its_marked_words_and_back_returns(page, query, word):
    places = search(page, query)
    page.locator("#search-results a").nth(places.index(QUERIES[query])).click()
    marks = page.locator(":target mark")
    expect(marks.filter(has_text=word).first).to_be_in_viewport()
    page.go_back()
    expect(page.locator("#search-results a")).to_have_count(len(places))
