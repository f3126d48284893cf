from pathlib import Path

import pytest

from animation.errors import InputError
from trainer import bundled
from trainer.config.loading import config_as_yaml, load_config
from trainer.config.skill_defaults import SKILL_DEFAULTS

RECIPE = "behaviors:\n  Walker:\n    skill:\n      motions: [walk]\n"


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Loads recipes/a.yaml, which is RECIPE and then `more`, from an empty folder."""
    monkeypatch.chdir(tmp_path)
    Path("recipes").mkdir()

    def load(more="", *assignments, recipe=RECIPE, **flags):
        Path("recipes/a.yaml").write_text(recipe + more, encoding="utf-8")
        return load_config(Path("recipes/a.yaml"), *assignments, **flags)

    return load


def test_defaults_lie_under_default_settings_under_the_behaviour_under_flags(load):
    config = load(
        "    hyperparameters: {num_epoch: 7, epsilon: 0.11}\n"
        "default_settings:\n"
        "  hyperparameters: {num_epoch: 9, lambd: 0.5, epsilon: 0.12}\n"
        "env_settings: {seed: 1, base_port: 6000}\n",
        "hyperparameters.epsilon=0.13",
        seed="2",
    )
    chosen = config.behaviors["Walker"].hyperparameters
    assert chosen.buffer_size == SKILL_DEFAULTS["hyperparameters"]["buffer_size"]
    assert (chosen.lambd, chosen.num_epoch, chosen.epsilon) == (0.5, 7, 0.13)
    assert (config.env_settings.seed, config.env_settings.base_port) == (2, 6000)


def test_a_block_that_is_commented_out_keeps_its_defaults(load):
    assert load("    hyperparameters:\n      # beta: 1\n").behaviors == load().behaviors


@pytest.mark.parametrize("key", ["strength", "skill.strength", "behaviors.Walker.skill.strength"])
def test_set_takes_short_and_full_keys(load, key):
    assert load("", f"{key}=1.25").behaviors["Walker"].skill.strength == 1.25


@pytest.mark.parametrize(
    ("network", "sizes"),
    [
        ("{hidden_units: 64}", [64, 64]),
        ("{hidden_units: 64, num_layers: 3}", [64, 64, 64]),
        ("{hidden_units: [32, 16, 8]}", [32, 16, 8]),
    ],
)
def test_layer_sizes(load, network, sizes):
    walker = load(f"    network_settings: {network}\n").behaviors["Walker"]
    assert walker.network_settings.layer_sizes() == sizes


@pytest.mark.parametrize(("rate", "others"), [("linear", "linear"), ("adaptive", "constant")])
def test_omitted_schedules_follow_the_learning_rate(load, rate, others):
    walker = load("", f"hyperparameters.learning_rate_schedule={rate}").behaviors["Walker"]
    assert walker.hyperparameters.beta_schedule == walker.hyperparameters.epsilon_schedule == others


def test_even_checkpoints_divide_the_run(load):
    config = load("", "even_checkpoints=true", "max_steps=1e5", "keep_checkpoints=4")
    assert config.behaviors["Walker"].checkpoint_interval == 25_000


def test_files_are_found_beside_the_recipe_and_then_here(load):
    for file in ("recipes/both.bvh", "both.bvh", "here.bvh", "recipes/dog.yaml", "it, too.bvh"):
        Path(file).touch()
    written = RECIPE.replace("[walk]", r"[both.bvh, here.bvh, '..\here.bvh', walk, 07_01]")
    skill = load("      character: dog.yaml\n", recipe=written).behaviors["Walker"].skill
    beside, here = Path("recipes").resolve(), Path().resolve()
    files = [beside / "both.bvh", here / "here.bvh", here / "here.bvh"]
    assert skill.motions == [*map(str, files), "walk", "07_01"]
    assert skill.character == str(beside / "dog.yaml")

    skill = load(clip=["both.bvh", "it, too.bvh"], character="dog.yaml").behaviors["Walker"].skill
    assert skill.motions == [str(here / "both.bvh"), str(here / "it, too.bvh")]
    assert skill.character == "dog.yaml"


def test_a_random_seed_is_drawn(load):
    seeds = {load(seed=-1).env_settings.seed for _ in range(5)}
    assert len(seeds) > 1
    assert min(seeds) >= 0


def test_the_stored_config_reloads_and_never_overwrites_by_itself(load):
    config = load("", "max_steps=1e4", clip=["07_01"], force=True, run_id="123")
    again = load(recipe=config_as_yaml(config))
    assert (again.behaviors, again.env_settings) == (config.behaviors, config.env_settings)
    assert again.checkpoint_settings.run_id == "123"
    assert not again.checkpoint_settings.force


@pytest.mark.parametrize(
    ("written", "typed", "resume", "force"),
    [
        ("resume: true", {"force": True}, False, True),
        ("force: true", {"resume": True}, True, False),
        ("resume: true", {"initialize_from": "other"}, False, False),
        ("load_model: true", {}, True, False),
    ],
)
def test_a_typed_way_of_starting_displaces_the_written_one(load, written, typed, resume, force):
    start = load(f"checkpoint_settings: {{{written}}}\n", **typed).checkpoint_settings
    assert (start.resume, start.force) == (resume, force)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("    max_step: 5", "line 5: behaviors.Walker.max_step: unknown key. Did you mean 'max_st"),
        ("    batch_size: 5", "It belongs under behaviors.Walker.hyperparameters."),
        ("    network_settings: {layers: 5}", "Did you mean 'num_layers'?"),
        ("    hyperparameters: {lambd: 2}", "must be at least 0 and at most 1, not 2"),
        ("    hyperparameters: {batch_size: 1e9}", "must not exceed buffer_size"),
        ("    network_settings: {hidden_units: [8], num_layers: 3}", "num_layers is 3"),
        ("    network_settings: {hidden_units: [8, 0]}", "hidden_units[1]: must be at least 1"),
        ("default_settings:\n  time_horizon: 0", "line 6: behaviors.Walker.time_horizon: must"),
        ("  ../Runner: {skill: {}}", "line 5: behaviors.../Runner: '../Runner' cannot name a file"),
        ("  Runner: {skill: {}}", "line 5: behaviors.Runner: Footwork does not support two skills"),
        ("format_version: 2", "newer Footwork"),
        ("  Ball: {max_steps: 5}", "line 5: behaviors.Ball: has no 'skill:' block"),
        ("    trainer_type: sac\n    hyperparameters: {tau: 0.1}", "not support sac"),
        ("    trainer_type: poca", "not support poca"),
        ("    self_play: {window: 3}", "line 5: behaviors.Walker.self_play: Footwork does not"),
        ("    self_play: {}", "not support self-play"),
        ("    behavioral_cloning: {demo_path: a.demo}", "not support cloning from .demo"),
        ("    network_settings: {memory: {memory_size: 8}}", "not support recurrent memory"),
        ("    reward_signals: {curiosity: {strength: 1}}", "not support curiosity"),
        ("    reward_signals: {gail: {demo_path: a.demo}}", "not support GAIL"),
        ("    reward_signals: {rnd: {strength: 1}}", "not support RND"),
        ("    hyperparameters: {shared_critic: true}", "not support a shared critic"),
        ("environment_parameters: {mass: 1}", "not support environment parameters"),
    ],
)
def test_a_faulty_or_unsupported_file_is_refused(load, more, message):
    with pytest.raises(InputError, match=r"a\.yaml, line") as raised:
        load(more)
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("Walker:\n  batch_size: 64", "indented under 'behaviors:'"),
        ("behaviors:", "indented under 'behaviors:'"),
        ("just words", "indented under 'behaviors:'"),
        ("behaviours:\n  Walker: {}", "Did you mean 'behaviors'"),
    ],
)
def test_a_file_without_behaviours_is_shown_the_layout(load, recipe, message):
    with pytest.raises(InputError, match=message):
        load(recipe=recipe)


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("max_steps", "KEY=VALUE"),
        ("max_steps=0", "must be at least 1"),
        ("max_steps=[1", "bracket"),
        ("max_steps.x=1", "must be a whole number"),
        ("maxsteps=1", "Did you mean 'max_steps'?"),
        ("batch_size=64", "Did you mean 'hyperparameters.batch_size'?"),
        ("skill.strenght=1", "Did you mean 'strength'?"),
        ("behaviors.Walkr.max_steps=1", "Did you mean 'Walker'?"),
    ],
)
def test_a_faulty_assignment_is_named(load, assignment, message):
    with pytest.raises(InputError) as raised:
        load("", assignment)
    assert str(raised.value).startswith(f"--set {assignment}: ")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    "name", ["../x", "a\\b", "C:x", "..", "nul", "COM1.a", "a.", "", "x" * 300]
)
def test_a_run_id_must_be_a_safe_file_name(load, name):
    with pytest.raises(InputError, match=r"--run-id .*cannot name a file"):
        load(run_id=name)


def test_every_shipped_recipe_loads():
    recipes = list(bundled.CONFIGS.glob("*.yaml"))
    assert recipes
    for recipe in recipes:
        assert all(behavior.skill for behavior in load_config(recipe).behaviors.values())


def test_ml_agents_own_configs_are_faulted_only_for_what_is_unsupported(data_dir):
    files = list((data_dir / "mlagents" / "config").rglob("*.yaml"))
    assert files
    for file in files:
        text = file.read_text()
        if not any(word in text for word in ("sac", "poca", "memory:", "gail", "curiosity", "rnd")):
            assert not load_config(file).has_skill
            continue
        with pytest.raises(InputError) as raised:
            load_config(file)
        assert "Footwork does not support" in str(raised.value)


def test_a_buffer_that_is_set_smaller_takes_the_recipes_batch_down_with_it():
    def sizes(*assignments):
        chosen = load_config(bundled.CONFIGS / "walk.yaml", *assignments).behaviors["Walker"]
        return chosen.hyperparameters.buffer_size, chosen.hyperparameters.batch_size

    assert sizes("hyperparameters.buffer_size=1024") == (1024, 1024)
    assert sizes("hyperparameters.buffer_size=4096") == (4096, 2048)
    with pytest.raises(InputError, match="must not exceed"):
        sizes("hyperparameters={buffer_size: 256, batch_size: 512}")
