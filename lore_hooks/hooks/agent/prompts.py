"""What the user said, out of what an agent passes off as a prompt."""

from lore_hooks import masking
from lore_hooks.git.change import MAX_ABOUT
from lore_hooks.search import terms
from lore_hooks.search.stopwords import STOP_WORDS

MAX_LENGTH = 20_000

# Blocks that an agent adds to the prompt, or sends in place of one.
_NOT_THE_USER = ("hook_context", "system-reminder")
_NOT_A_PROMPT = "<task-notification>"


def said(prompt: str) -> str:
    """Empty for a false prompt."""
    for tag in _NOT_THE_USER:
        first, *others = prompt.split(f"<{tag}>")
        after_blocks = [other.partition(f"</{tag}>")[2] for other in others]
        prompt = " ".join([first, *after_blocks]).strip()
    if prompt.startswith(_NOT_A_PROMPT):
        return ""
    return prompt[:MAX_LENGTH]


def terms_of(prompt: str) -> list[str]:
    """Sorted, so that no sentence is kept, and without secrets, whatever the settings say."""
    masked = masking.replace_masks(masking.mask(prompt), " ")
    words = terms.chunks(masked[:MAX_ABOUT])
    return sorted(word for word in words if word.lower() not in STOP_WORDS)
