"""Maths, chemistry and occlusion masks."""

import re

import pytest

from flashcards.rendering import Layout, plain_text, render_card
from flashcards.rendering.chemistry import expand_chemistry

FIELDS = [{"name": "F"}, {"name": "B"}]
BASIC = Layout("Basic", "standard", FIELDS, [{"name": "", "front": "{{F}}", "back": ""}])
BOTH = "{{cloze:F}}{{B}}"
MASKED = Layout("Masks", "occlusion", FIELDS, [{"name": "", "front": BOTH, "back": BOTH}])


def front(field, **options):
    return render_card(BASIC, [field, ""], 0, **options).question.html


@pytest.mark.parametrize(
    "source",
    [
        r"\(a &lt;<br><b>b</b>\)",
        r"\[\begin{align} a &amp;= b \\ c &amp;= d \end{align}\]",
        r"\[a \\ b\]",
        r"\[\Large \begin{split} a &amp;= \sum_{\substack{i \\ j}} b \end{split} \tag{1}\]",
        r"\[\begin{eqnarray*} a &amp;=&amp; \text{if $x^2$ is a_b} \end{eqnarray*}\]",
        r"\(\color{#c00} a_1, \dotsc, \pmatrix{a \cr b}\)",
        r"\[\displaylines{a \\ b}\]",
        r"\(\mbox{if } {\rm a} {a \over b}\)",
        r"\(\newcommand{\pair}[2]{(#1,#2)}\def\R{\mathbb{R}}\) \(\pair{\R}{x}\)",
        r"\(\ce{CO2 + C ->[\Delta][H2O] 2 CO ^}\)",
        r"\(\ce{^{227}_{90}Th+ <=> SO4^2-(aq) <-> CuSO4*5H2O <=>[a] 1/2 O2 <--> A\bond{3}B}\)",
        r"\(\ce{[Cu(NH3)4]^{2+} <- CH3-CH=CH2 + $x$ e- <-->[a] Fe^{III}}\)",
        r"\(\pu{1.2e3 kJ mol-1}\)",
    ],
)
def test_formulas_are_drawn(source):
    drawn = re.sub(r'data-source="[^"]*"', "", front(source))

    assert "<math" in drawn
    assert "\\" not in drawn


@pytest.mark.parametrize(
    ("chemistry", "tex"),
    [
        ("2H2O", r"2\,\mathrm{H}_{2}\mathrm{O}"),
        ("SO4^2-", r"\mathrm{SO}_{4}{}^{\mathrm{2-}}"),
        ("Na+ + Cl-", r"\mathrm{Na}{}^{+}{}+{}\mathrm{Cl}{}^{-}"),
        ("C-C", r"\mathrm{C}{-}\mathrm{C}"),
    ],
)
def test_digits_and_signs_take_their_chemical_meaning(chemistry, tex):
    assert expand_chemistry(rf"\ce{{{chemistry}}}") == f"{{{tex}}}"


@pytest.mark.parametrize(
    "source",
    [
        r"\(\nosuchcommand\)",
        r"\(a<hr id=answer><img src=a.png>b\)",
        r"<script>/\(a\)/</script><code>\(a\)</code><b title='\(a\)'>",
        r"\(" + "{" * 3000 + "}" * 3000 + r"\)",
        r"\(" + r"\ce{" * 500 + "}" * 500 + r"\)",
        r"\(\newcommand{\a}[1]{\a{#1#1}}\a{x}\)",
        r"\(\def\a{\a}\a\)",
    ],
    ids=range(7),
)
def test_what_cannot_be_drawn_stays_as_written(source):
    assert front(source) == source


def test_latex_uses_the_packaged_picture_or_else_is_drawn():
    png = "latex-27262e80472b7bdcd939bf6a430c81e1f1f8af1a.png"
    svg = png.replace("png", "svg")
    field = "[$]a<br>b &lt;[/$]"

    assert png in front(field)
    assert svg in front(field, absent_media={png})
    assert plain_text(front(field, absent_media={png, svg})) == "ab<"


@pytest.mark.parametrize(
    ("option", "question", "answer"),
    [("", ["asked"], ["revealed"]), (":oi=1", ["asked", "covered"], ["revealed", "covered"])],
)
def test_other_masks_stay_on_only_if_the_author_chose_so(option, question, answer):
    shapes = "".join(
        f"{{{{c{n}::image-occlusion:rect:left=.{n}:top=.2:width=.1:height=.3{option}}}}}"
        for n in (1, 2)
    )
    card = render_card(MASKED, [shapes, '<img src="a.png">'], 0)

    assert re.findall(r'class="mask (\w+)', card.question.html) == question
    assert re.findall(r'class="mask (\w+)', card.answer.html) == answer
    assert "left:10.000%;top:20.000%;width:10.000%;height:30.000%" in card.question.html
