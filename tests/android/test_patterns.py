"""Android's regular expressions are ICU's, which no JVM runs. So they are tried on ICU itself."""

import ctypes
import json
import re
from contextlib import contextmanager
from ctypes.util import find_library

import pytest
import regex

from fedkey_android.jvm import HARNESS
from fedkey_android.resources.patterns import patterns, portable
from fedkey_device import draft
from fedkey_device.decoder import protection
from fedkey_device.decoder.pack import Pack
from fedkey_device.store import entries
from fedkey_device.suggest import autocorrect, cursor, spacing
from fedkey_models.languages import installed, pack_for, secret_patterns
from tests.android.running import needs
from tests.android.vectors import texts

PATTERNS = patterns() | {"secret_words": "|".join(secret_patterns())}
PATTERNS |= {f"offensive_{code}": pack.offensive.pattern for code, pack in installed().items()}
PATTERNS |= {
    "abbreviation_at_the_cursor": cursor.ABBREVIATION,
    "attached": cursor.ATTACHED,
    "digit_slip": cursor.DIGIT_SLIP,
    "ends_a_word": draft.ENDS_A_WORD,
    "open_end": spacing._OPEN_END.pattern,
    "open_single_quote": autocorrect.OPEN_SINGLE_QUOTE,
    "pronunciation": Pack.load(pack_for()).pronunciation._pattern.pattern,
    "rest_of_word": draft.REST_OF_WORD,
    "sentence_end": spacing._SENTENCE_END.pattern,
    "shortcut": entries.SHORTCUT,
    "stretched": protection._STRETCHED.pattern,
    "word_like": protection._WORD_LIKE.pattern,
}


@pytest.fixture(scope="module")
def icu():
    name = find_library("icui18n")
    needs("" if name else "ICU's library")
    library, version = ctypes.CDLL(name), re.findall(r"\d+", name)[1]

    def call(function, *arguments, returns=ctypes.c_int):
        status, found = ctypes.c_int(), getattr(library, f"uregex_{function}_{version}")
        found.restype = returns
        result = found(*arguments, ctypes.byref(status))
        assert status.value <= 0, f"{function} failed with {status.value}"
        return result

    return call


@contextmanager
def compiled(icu, pattern):
    data = pattern.encode("utf-16-le")
    handle = ctypes.c_void_p(icu("open", data, len(data) // 2, 0, None, returns=ctypes.c_void_p))

    def matches(text):
        data = text.encode("utf-16-le")
        icu("setText", handle, data, len(data) // 2)
        while icu("findNext", handle, returns=ctypes.c_bool):
            yield data[2 * icu("start", handle, 0) : 2 * icu("end", handle, 0)].decode("utf-16-le")

    yield matches
    icu("close", handle)


@pytest.mark.parametrize("name", PATTERNS)
def test_icu_finds_what_python_finds(icu, name):
    python, found = regex.compile(PATTERNS[name]), 0
    with compiled(icu, portable(python.pattern)) as matches:
        for text in [*texts(), "a good th8ng", "he said 'don't go'", "fruit, e.g. "]:
            expected = [match.group() for match in python.finditer(text)]
            assert list(matches(text)) == expected
            found += len(expected)
    assert found


def test_icu_reads_the_patterns_written_in_java(icu):
    sources = "".join(source.read_text("utf-8") for source in HARNESS.glob("*/src/**/*.java"))
    literal = (
        r'\.(?:compile|matches|replaceAll|replaceFirst|split|text)\(\s*("(?:\\.|[^"])+")\s*[,)]'
    )
    written = list(map(json.loads, re.findall(literal, sources)))
    assert len(written) > 10
    for pattern in written:
        with compiled(icu, pattern):
            pass
