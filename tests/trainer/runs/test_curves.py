import math

from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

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
