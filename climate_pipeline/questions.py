"""A question is something asked of each post or reply, with a closed list of labels."""

from dataclasses import dataclass, field
from typing import Literal

CLIMATE_CHANGE = "climate change"


@dataclass(frozen=True)
class Question:
    name: str
    asks: str
    meanings: dict[str, str]
    """Each label with its definition."""
    about: Literal["posts", "replies", "mentions"] = "posts"
    spellings: dict[str, str] = field(default_factory=dict)
    """For a label, the other words that mean it in users' files, separated by spaces."""
    target: str = ""
    """What the author's stance is taken towards, if it is a question of stance."""
    only: dict[str, str] = field(default_factory=dict)
    """It applies to the rows to which these other questions gave these labels."""
    mentions: tuple[str, ...] = ()
    """It applies to the rows that hold a word that starts with one of these."""
    answers: str = ""
    """A column of the user's with answers that were made elsewhere."""
    shipped_as: str = ""
    """The shipped models' question that answers it, label for label."""
    headline: str = ""
    """The label that findings lead with. Without one, all labels are of equal interest."""

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple(self.meanings)

    @property
    def probability_columns(self) -> list[str]:
        return [f"p_{label}" for label in self.labels]

    @property
    def table(self) -> str:
        """The table that holds its rows."""
        return "replies" if self.about == "replies" else "posts"

    @property
    def text_columns(self) -> list[str]:
        return ["parent_text", "reply_text"] if self.about == "replies" else ["text"]


_FOR = "believe believes believer belief favor favour pro support supports supporter for activist"
_NEITHER = "ambiguous none neutral neither unclear news"
_AGAINST = "deny denies denier denial against anti oppose opposes skeptic sceptic"

TOPIC = Question(
    "topic",
    "Is the post about climate change?",
    {
        "on_topic": "It is about climate change: its causes, effects, science, politics or "
        "remedies, whether or not it names it.",
        "off_topic": "It is chatter, or about something else.",
    },
    shipped_as="topic",
    headline="on_topic",
)
STANCE = Question(
    "stance",
    "Where does the author stand on climate change?",
    {
        "believe": "The author accepts that people are warming the climate, or treats it as a "
        "problem.",
        "ambiguous": "The author shows no view: a plain question, a headline, or another subject.",
        "deny": "The author rejects or mocks that it is happening, that people cause it or that "
        "it matters, or calls the science or the movement a fraud.",
    },
    spellings={"believe": _FOR, "ambiguous": _NEITHER, "deny": _AGAINST},
    target=CLIMATE_CHANGE,
    shipped_as="stance",
    headline="deny",
)
CLAIM = Question(
    "claim",
    "What is the main claim of a post that denies?",
    {
        "not_happening": "There is no warming, the ice is fine, or it is cold.",
        "not_us": "The cause is natural cycles or the sun, or there is too little CO2 to matter.",
        "not_bad": "CO2 is plant food, the weather is no worse, or we will adapt.",
        "solutions_fail": "The remedies fail or do harm.",
        "not_trusted": "The science or the movement is a hoax, a cult or hypocrisy.",
    },
    only={"stance": "deny"},
    shipped_as="claim",
)
AGREEMENT = Question(
    "agreement",
    "Does the reply agree with the post that it answers?",
    {
        "agree": "The reply supports what its parent says.",
        "neutral": "The reply asks, adds or drifts off without taking a side.",
        "disagree": "The reply disputes what its parent says.",
    },
    about="replies",
    spellings={
        "agree": "agrees agreement",
        "neutral": "none neither",
        "disagree": "disagrees disagreement",
    },
    shipped_as="agreement",
    headline="disagree",
)
BUILT_IN = {question.name: question for question in (TOPIC, STANCE, CLAIM, AGREEMENT)}

# Its answers are a column of snippet_sentiment, and the target of a label is the entity.
SENTIMENT = Question(
    "sentiment",
    "What is the author's attitude to the entity?",
    {
        "positive": "The author praises, defends or recommends it.",
        "neutral": "The author names it or states a fact about it.",
        "negative": "The author criticises, blames or mocks it, or calls it harmful.",
    },
    about="mentions",
    shipped_as="sentiment",
    headline="negative",
)


def towards(target: str, name: str, mentions: tuple[str, ...] = ()) -> Question:
    """A question of stance on any target."""
    return Question(
        name,
        f"Where does the author stand on {target}?",
        {
            "favor": f"The author supports or defends {target}, or argues its benefits.",
            "neutral": f"The author takes no side on {target}.",
            "against": f"The author opposes or mocks {target}, or argues its harms.",
        },
        spellings={"favor": _FOR, "neutral": _NEITHER, "against": _AGAINST},
        target=target,
        mentions=mentions,
        shipped_as="stance",
        headline="against",
    )
