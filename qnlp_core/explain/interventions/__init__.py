"""The families of interventions (Section 6). A new one is a file here and a line in this table."""

from qnlp_core.explain.interventions.attention_mask import AttentionMask
from qnlp_core.explain.interventions.bloch_scale import BlochScale
from qnlp_core.explain.interventions.deletion import Deletion
from qnlp_core.explain.interventions.family import Family
from qnlp_core.explain.interventions.number_scale import NumberScale
from qnlp_core.explain.interventions.permutation import SpanPermutation
from qnlp_core.explain.interventions.phrase import PhraseDeletion, PhraseRotation, PhraseScale
from qnlp_core.explain.interventions.polarity import PolarityReversal
from qnlp_core.explain.interventions.quantum import Dephasing, EntanglerScale
from qnlp_core.explain.interventions.rotation import BlochRotation, ReadoutRotation
from qnlp_core.explain.interventions.type_gate import TypeGate

FAMILIES: dict[str, Family] = {
    family.name: family
    for family in (
        BlochScale(),
        BlochRotation(),
        ReadoutRotation(),
        TypeGate(),
        AttentionMask(),
        Deletion(),
        PolarityReversal(),
        NumberScale(),
        SpanPermutation(),
        Dephasing(),
        EntanglerScale(),
    )
}
# These act on any phrase of the tree. So does `PhraseSwap`, which is made from another phrase.
PHRASE_FAMILIES: dict[str, Family] = {
    family.name: family for family in (PhraseScale(), PhraseRotation(), PhraseDeletion())
}
