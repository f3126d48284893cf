import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
import torch

from env_bridge.engines import make_engine
from env_bridge.link.link import Actions, EditorGone, Link
from env_bridge.link.side_channels import engine_configuration, read_stats
from tests.made_players import free_port
from trainer.brain.brain import Brain
from trainer.cli.main import main
from trainer.config.skill import SkillSettings
from trainer.serving.ragdolls import Ragdolls
from trainer.serving.serve import serve
from trainer.stock.training import LAUNCHER
from trainer.tasks.practice import Practice
from trainer.tasks.skill import load_skill

PATIENCE_S = 60


@pytest.fixture(scope="module")
def standing():
    return load_skill(SkillSettings(motions=["stand"], episode_seconds=1.0))


def test_records_are_the_practice_with_whole_episodes(standing):
    ragdolls = Ragdolls("Stander", standing, 3)
    practice = Practice(standing, make_engine("mujoco", standing.character, 3, 30, 60), 5)
    brain = Brain(standing.perception, [4], "residual", torch.Generator())
    records, returns, ends = ragdolls.reset(5), np.zeros(3), set()
    wishes = np.outer([0.0, 0.1, 7.0], np.ones(brain.action_size)).astype(np.float32)
    for _ in range(70):
        deciding = records.ids[~records.done]
        action_rad = torch.zeros(3, brain.action_size)
        action_rad[deciding] = 0.5 * torch.tensor(wishes[deciding]).clamp(max=1.0)
        outcome = practice.step(*brain.respond(practice.world.seen, action_rad / 0.3), action_rad)
        records = ragdolls.step(wishes[deciding])
        expected = brain.features(practice.world.seen)[records.ids]
        np.testing.assert_allclose(records.observations[0], expected, atol=1e-4)
        assert set(deciding) <= set(records.ids)
        assert set(records.ids[records.done]) <= set(deciding)
        returns[records.ids] += records.rewards
        for agent, interrupted in zip(
            records.ids[records.done], records.interrupted[records.done], strict=True
        ):
            assert returns[agent] == pytest.approx(outcome.episode_reward[agent].item(), abs=1e-4)
            assert interrupted != outcome.failed[agent]
            returns[agent] = 0.0
            ends.add(bool(interrupted))
    assert ends == {False, True}


def test_the_real_unity_environment_steps_it(stock_python, standing):
    port, steps = free_port(), 40
    script = Path(__file__).with_name("real_script.py")
    command = [stock_python, "-I", script, LAUNCHER, str(port), "9", str(steps)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with ThreadPoolExecutor(1) as pool, subprocess.Popen(command, **pipes) as process:
        ragdolls = Ragdolls("Stander", standing, 4)
        served = pool.submit(serve, ragdolls, port, lambda: process.poll() is not None)
        assert process.stdout.readline() == "connected\n"
        sockets = psutil.Process(process.pid).net_connections("tcp")
        hosts = {s.laddr.ip.removeprefix("::ffff:") for s in sockets if s.status == "LISTEN"}
        seen = json.loads(process.communicate("\n", PATIENCE_S)[0])
    assert {"127.0.0.1"} <= hosts <= {"127.0.0.1", "::1"}
    assert seen["key"] == "Stander?team=0"
    assert served.result()["episodes"] >= 4

    # The same seed and actions, with no link between.
    records = ragdolls.reset(9)
    for step, heard in enumerate(seen["history"]):
        order = np.argsort(records.done, kind="stable")
        assert heard["ids"] == records.ids[order].tolist()
        assert heard["interrupted"] == records.interrupted[records.done].tolist()
        np.testing.assert_allclose(heard["rewards"], records.rewards[order], atol=1e-4)
        np.testing.assert_allclose(heard["observations"], records.observations[0][order], atol=1e-3)
        wishes = np.outer(records.ids[~records.done], np.ones(ragdolls.spec.continuous_size)) / 4
        records = ragdolls.reset(10) if step == steps - 1 else ragdolls.step(wishes.astype("f4"))
        while not len(records.ids):
            records = ragdolls.step(None)


def test_it_waits_for_a_trainer_reports_its_terms_and_says_when_it_stops(standing):
    port, asked, stopping = free_port(), [], []
    with ThreadPoolExecutor(1) as pool:
        ragdolls = Ragdolls("Stander", standing, 1)
        served = pool.submit(serve, ragdolls, port, lambda: asked.append(1) or bool(stopping))
        try:
            while len(asked) < 3:  # it has dialled in vain
                assert not served.done()
            with Link("grpc", port) as link:
                assert link.wait_for_editor(PATIENCE_S)
                request, stats = link.exchange({}, engine_configuration(time_scale=2), True), []
                for _ in range(40):
                    ((key, records),) = request.agents.items()
                    shape = (int((~records.done).sum()), ragdolls.spec.continuous_size)
                    request = link.exchange({key: Actions(np.full(shape, np.nan))})
                    stats += read_stats(request.side_messages)
                stopping.append(True)
                with pytest.raises(EditorGone, match="Play was stopped"):
                    link.exchange({}, timeout_s=PATIENCE_S)
        finally:
            stopping.append(True)
    assert stats
    assert all(stat.key.startswith("Reward/") and 0.0 < stat.value <= 1.0 for stat in stats)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Ball: {max_steps: 5}", "exactly one behaviour must have a 'skill:' block"),
        ("Walker: {skill: {motions: [walk], engine: unity}}", "cannot be served"),
        ("Walker: {skill: {motion: [walk]}}", "Did you mean 'motions'?"),
    ],
)
def test_what_cannot_be_served_is_named(tmp_path, capsys, text, message):
    (tmp_path / "a.yaml").write_text(f"behaviors:\n  {text}\n")
    assert main(["serve", str(tmp_path / "a.yaml")]) == 2
    assert message in capsys.readouterr().err
