"""Scripts that keep, recall and drop a stated fact."""

import re
from datetime import date

from assetpilot.agent.scripted.script import RECALL, Steps, Use, script, text


@script(
    "Remember that my deploy target is staging-eu",
    r"(?:(?:please )?remember:?(?: that)? |(?=(?:my|our) .+ is ))(?P<fact>.+)",
)
def remember(asked: re.Match[str], today: date) -> Steps:
    kept = yield Use("Keeping that.", "remember", {"text": asked["fact"]})
    return f"I will remember: {text(kept['text'])}."


@script("What is my deploy target?", r"(?:what(?: is|'s| was)|do you remember) (?:my|our) (?P<subject>.+)")
def recall(asked: re.Match[str], today: date) -> Steps:
    given = yield RECALL
    facts = [fact for fact in given["facts"] if asked["subject"].casefold() in fact.casefold()]
    return f"You told me: {text(facts[0])}." if facts else f"You have not told me your {text(asked['subject'])}."


@script("Forget my deploy target", r"(?:please )?forget (?:about |that )?(?:my |our |the )?(?P<subject>.+)")
def forget(asked: re.Match[str], today: date) -> Steps:
    gone = yield Use("Dropping that.", "forget", {"text": asked["subject"]})
    return f"Forgotten: {'; '.join(map(text, gone['facts'])) or 'what we said about it'}."


SCRIPTS = (remember, recall, forget)
