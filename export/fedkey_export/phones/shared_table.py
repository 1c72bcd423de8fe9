"""Stores a tied table once in an ExecuTorch program.

The lookup reads the table among the program's constants, and XNNPACK's output layer among its named
data. ExecuTorch writes it into both, although the format lets the two be one segment.
"""

from dataclasses import replace

from executorch.exir._serialize._program import deserialize_pte_binary, serialize_pte_binary
from executorch.exir.schema import SubsegmentOffsets

ALIGNMENT = 16  # of a constant


def share_table(file: bytes) -> bytes:
    """Return the program with its largest constant stored once, if the named data repeats it."""
    pte = deserialize_pte_binary(file)
    constants = [bytes(buffer.storage) for buffer in pte.program.constant_buffer]
    table = max((constant.rstrip(b"\0") for constant in constants), key=len)
    buffers, entries = list(pte.named_data.buffers), pte.named_data.pte_data
    key = next((k for k in entries if buffers[entries[k].buffer_index].startswith(table)), None)
    if key is None:
        return file
    segment, offsets = bytes(buffers[entries[key].buffer_index]), []
    for constant in constants:
        segment += bytes(-len(segment) % ALIGNMENT)
        is_table = constant.rstrip(b"\0") == table
        offsets.append(0 if is_table or not constant else len(segment))
        segment += b"" if is_table else constant
    buffers[entries[key].buffer_index] = segment
    # Nothing else is stored in segments, so the first entry of the named data becomes segment 0.
    named = replace(pte.named_data, buffers=buffers, pte_data={key: entries[key]} | entries)
    pte.program.constant_buffer = []
    pte.program.constant_segment = SubsegmentOffsets(segment_index=0, offsets=offsets)
    return bytes(serialize_pte_binary(replace(pte, named_data=named)))
