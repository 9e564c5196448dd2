"""Words of direction and their opposites."""

from qnlp_core.language.rules import Rules

_REVERSE = {"UP": "DOWN", "DOWN": "UP", "IMPROVE": "WORSEN", "WORSEN": "IMPROVE"}


def opposites(rules: Rules, past_first: bool = True, verbs_first: bool = False) -> dict[str, str]:
    """Each word of direction, with a word of the opposite direction in the same form.

    `past_first` settles how a form such as "cut" is read, and `verbs_first` one such as "decline".
    """
    others = rules.opposites | {b: a for a, b in rules.opposites.items()}
    found: dict[str, str] = {}
    for label, verbs in rules.movements.items():
        reverse = rules.movements[_REVERSE[label]][0].split()
        for verb in verbs:
            forms = list(zip(verb.split(), reverse, strict=True))
            for form, opposite in reversed(forms) if past_first else forms:
                found.setdefault(form, opposite)
    return others | found if verbs_first else found | others
