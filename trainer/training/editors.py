"""From a run's config to what it trains in."""

from contextlib import AbstractContextManager

from env_bridge.editor.presence import EditorOptions, PlayerOptions
from env_bridge.engines import EngineSource, open_engine
from env_bridge.link.player import RestartLimits, find_executable
from env_bridge.link.side_channels import engine_configuration
from trainer.config.settings import RunConfig


def open_run_engine(config: RunConfig) -> AbstractContextManager[EngineSource]:
    ((name, behavior),) = config.behaviors.items()
    assert behavior.skill is not None
    environment, port, player = config.env_settings, config.env_settings.editor_port, None
    if environment.env_path:
        port = environment.base_port
        player = PlayerOptions(
            find_executable(environment.env_path),
            config.checkpoint_settings.run_path / "run_logs",
            environment.env_args or (),
            config.engine_settings.no_graphics,
            RestartLimits(
                environment.max_lifetime_restarts,
                environment.restarts_rate_limit_n,
                environment.restarts_rate_limit_period_s,
            ),
        )
    window = config.engine_settings.model_dump(exclude={"no_graphics", "no_graphics_monitor"})
    options = EditorOptions(
        name,
        port,
        environment.timeout_wait,
        configuration=engine_configuration(**window),
        player=player,
    )
    return open_engine(behavior.skill.engine, options)
