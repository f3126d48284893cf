import errno
import math

from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from tests.failing_disk import FailingDisk
from trainer.runs.curves import Curves


def shown_by_tensorboard(folder, tag):
    accumulator = EventAccumulator(str(folder)).Reload()
    return [(point.step, point.tensor_proto.float_val[0]) for point in accumulator.Tensors(tag)]


def test_points_are_readable_at_once_and_nan_is_left_out(tmp_path):
    curves = Curves(tmp_path, 0)
    curves.write(1, {"Environment/Reward": math.nan})
    curves.write(2**33, {"Environment/Reward": 0.5})
    assert shown_by_tensorboard(tmp_path, "Environment/Reward") == [(2**33, 0.5)]
    curves.close()


def test_a_resumed_curve_replaces_what_came_after_its_checkpoint(tmp_path):
    for resume_step, steps, value in ((0, (10, 20, 30), 1.0), (20, (25,), 2.0)):
        curves = Curves(tmp_path, resume_step)
        for step in steps:
            curves.write(step, {"reward": value})
        curves.close()
    assert shown_by_tensorboard(tmp_path, "reward") == [(10, 1.0), (20, 1.0), (25, 2.0)]


def test_a_point_at_the_checkpoint_is_not_written_twice(tmp_path):
    Curves(tmp_path).write(10, {"reward": 1.0})
    Curves(tmp_path, 10).write(10, {"reward": 1.0, "exam": 2.0})
    assert shown_by_tensorboard(tmp_path, "reward") == [(10, 1.0)]
    assert shown_by_tensorboard(tmp_path, "exam") == [(10, 2.0)]


def test_a_record_that_a_full_disk_cut_off_is_completed(tmp_path, monkeypatch):
    curves, disk = Curves(tmp_path), FailingDisk(monkeypatch, tmp_path)
    for step, disk.error in enumerate((None, errno.ENOSPC, errno.ENOSPC, None), start=1):
        curves.write(step, {"reward": step})
    assert disk.room == 0
    assert shown_by_tensorboard(tmp_path, "reward") == [(1, 1), (2, 2), (3, 3), (4, 4)]
