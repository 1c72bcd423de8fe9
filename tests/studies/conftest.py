import pytest
import torch


@pytest.fixture(autouse=True)
def one_thread():
    """On tensors this small, a second thread only waits for the other test worker's core."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(before)
