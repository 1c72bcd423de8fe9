"""The words that are never corrected, such as codes, acronyms and words stretched on purpose."""

import regex

from fedkey_device.decoder import capitals
from fedkey_device.decoder.word_lists import WordLists

# Letters and inner apostrophes. One digit inside a longer word is a slip; "b4" and "5pm" are not.
_WORD_LIKE = regex.compile(r"\p{L}+(?:'\p{L}+)*|(?=.{5})\p{L}+\d\p{L}+")
_STRETCHED = regex.compile(r"(.)\1\1")


def is_protected(lists: WordLists, typed: str, has_touches: bool = False) -> bool:
    """Return whether the letters of a word stay as they are, whatever the odds."""
    word = typed.lower()
    # "DONT" is a shouted slip, while a short word in capitals may be an acronym.
    is_slip = capitals.is_shouted(typed) and len(word) > 3 and word in lists.pack.misspellings
    return (
        not _WORD_LIKE.fullmatch(word)
        or (capitals.has_inner_capital(typed) and not is_slip)
        # Only the touches can show that a lone letter or slang is a slip.
        or (not has_touches and (len(word) == 1 or word in lists.pack.slang))
        or lists.is_extra(word)
        or _is_contracted(lists, word)
        or lists.pack.keys.plain(word) in lists.pack.loanwords
        or not lists.may_offer(word)
        # "sooo" is stretched on purpose, while "willl" is a slip.
        or bool(_STRETCHED.search(word) and not _is_tripled_by_a_slip(lists, word))
    )


def _is_contracted(lists: WordLists, word: str) -> bool:
    """Return whether an unlisted word is a known one with an ending, as "Sam'll" is."""
    stem, mark, ending = word.rpartition("'")
    # Other endings of one letter are more often slips, as in "did't".
    endings = lists.pack.endings if len(ending) > 1 else lists.pack.possessives
    return mark + ending in endings and lists.is_spelt_right(stem) and not lists.holds(word)


def _is_tripled_by_a_slip(lists: WordLists, word: str) -> bool:
    doubled = lists.find(_STRETCHED.sub(r"\1\1", word, count=1))
    single = lists.find(_STRETCHED.sub(r"\1", word, count=1))
    return doubled is not None and (single is None or single.rank > doubled.rank)
