"""BallPlay-M's files, as PyTorch itself writes them."""

from pathlib import Path

import numpy as np
import pytest
import torch

from animation.errors import InputError
from animation.readers.formats import read_clip


def test_the_ball_and_its_contacts_come_from_their_columns(tmp_path):
    table = torch.rand(9, 337, generator=torch.Generator().manual_seed(0))
    table[:, 336] = torch.arange(9) > 4
    torch.save(table[2:], tmp_path / "a.pt")
    clip = read_clip(tmp_path / "a.pt")
    np.testing.assert_array_equal(clip.ball.position, table[2:, 324:327].numpy())
    assert clip.ball.contact.tolist() == [False] * 3 + [True] * 4
    assert len(clip.skeleton.names) == 53 and clip.fps == pytest.approx(60.0)


class MakesAFile:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_pickled_code_is_refused_and_not_run(tmp_path):
    torch.save(MakesAFile(tmp_path / "ran"), tmp_path / "a.pt")
    with pytest.raises(InputError, match="no single table"):
        read_clip(tmp_path / "a.pt")
    assert not (tmp_path / "ran").exists()
