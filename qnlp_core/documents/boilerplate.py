"""Finding the legal caution about forward-looking statements, which is no news of any kind."""

import re
from collections.abc import Collection, Sequence

from qnlp_core.documents.document import Passage, SetAside

_CAUTION = re.compile(
    r"""forward\W{0,3}looking\W{1,3}(?:statement|information) | safe\W{1,3}harbou?r\ (?:prov|stat)
    | securities\ litigation\ reform\ act | undue\ reliance
    | (?:no|not|disclaims?)\b.{0,60}\b(?:obligation|duty|undertak\w+)\b.{0,40}\b(?:update|revise)
    | actual\b.{0,80}\b(?:(?:could|may|might|can|will|to)\ (?:\w+\ )?(?:differ|vary)\b
                         |materially\ different)
    | not\ (?:a\ )?guarantees?\ of\ future""",
    re.IGNORECASE | re.VERBOSE,
)
_HEADING = re.compile(r"forward\W{0,3}looking|safe\W{1,3}harbou?r|cautionary", re.IGNORECASE)
_LONGEST_GAP = 5  # sentences with no sign of a caution, after which its section is over
# A sentence that carries on a caution, though it would not start one.
_CARRIES_ON = re.compile(
    r"""\b(?:risks|uncertainties|assumptions|cautioned|words\ (?:such|like)
    | (?:these|such|those|other|important|risk)\ (?:statements|factors)|factors\ (?:that|which)
    | they\ include|securities\ and\ exchange\ commission|required\ by\ (?:\w+\ )?law)\b""",
    re.IGNORECASE | re.VERBOSE,
)


def find_boilerplate(
    sentences: Sequence[Passage], headings: Sequence[SetAside], listed: Collection[int]
) -> list[bool]:
    """For each sentence, whether it belongs to a caution. `listed` are the paragraphs of lists.

    A caution takes in the list that it introduces and the sentences that carry it on. Under a
    heading of its own it takes in all that stands before its last sentence. Any heading ends it.
    """
    titles = {heading.paragraph: bool(_HEADING.search(heading.text)) for heading in headings}
    marks: list[bool] = []
    headed = in_list = False
    last, before = None, None  # the caution's latest sentence; the sentence before this one
    for at, sentence in enumerate(sentences):
        first = before.paragraph if before else -1
        passed = [titles[p] for p in range(first + 1, sentence.paragraph + 1) if p in titles]
        if passed:
            headed, in_list, last = passed[-1], False, at - 1 if passed[-1] else None
        follows = last == at - 1
        if before and follows and not passed:
            is_item = sentence.paragraph in listed or sentence.text[0].islower()
            in_list = (in_list or before.text.endswith(":")) and is_item
        near = headed or (before is not None and before.paragraph == sentence.paragraph)
        carries_on = follows and (in_list or (near and bool(_CARRIES_ON.search(sentence.text))))
        marks.append(carries_on or bool(_CAUTION.search(sentence.text)))
        if marks[-1]:
            if headed and last is not None:
                marks[last + 1 :] = [True] * (at - last)
            last = at
        elif headed and last is not None and at - last > _LONGEST_GAP:
            headed = False
        before = sentence
    return marks
