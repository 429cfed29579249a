"""The mutable paragraph record used during boilerplate detection."""

from dataclasses import dataclass, field

from app.text.boilerplate.patterns import Kind
from app.text.segmentation.paragraphs import ends_sentence


@dataclass(slots=True)
class Paragraph:
    spans: list[tuple[int, int]]
    sentences: list[str]
    follows_blank_line: bool
    kinds: list[Kind | None] = field(init=False)
    """The boilerplate kind of each sentence, or None for article text."""
    length: int = field(init=False)
    ends_with_terminator: bool = field(init=False)

    def __post_init__(self) -> None:
        self.kinds = [None] * len(self.sentences)
        self.length = sum(map(len, self.sentences))
        self.ends_with_terminator = ends_sentence(self.sentences[-1])

    @property
    def is_boilerplate(self) -> bool:
        return all(self.kinds)

    def mark_sentences(self, kind: Kind) -> None:
        """Assign `kind` to each sentence that has no kind yet."""
        self.kinds = [existing_kind or kind for existing_kind in self.kinds]
