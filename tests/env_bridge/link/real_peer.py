"""Runs in ML-Agents' own Python, and prints as JSON what the real package makes of things."""

import json
import sys

import numpy as np
from google.protobuf.descriptor_pb2 import FileDescriptorProto
from mlagents_envs import rpc_utils
from mlagents_envs.communicator_objects import (
    agent_info_action_pair_pb2,
    demonstration_meta_pb2,
    unity_message_pb2,
    unity_to_external_pb2,
)
from mlagents_envs.side_channel.engine_configuration_channel import EngineConfigurationChannel
from mlagents_envs.side_channel.environment_parameters_channel import EnvironmentParametersChannel
from mlagents_envs.side_channel.side_channel_manager import SideChannelManager
from mlagents_envs.side_channel.stats_side_channel import StatsSideChannel


def descriptors():
    modules = (unity_to_external_pb2, agent_info_action_pair_pb2, demonstration_meta_pb2)
    files, merged = [module.DESCRIPTOR for module in modules], FileDescriptorProto()
    for file in files:
        files += [other for other in file.dependencies if other not in files]
        merged.MergeFromString(file.serialized_pb)
    return merged.SerializeToString().hex()


def settings():
    engine, parameters = EngineConfigurationChannel(), EnvironmentParametersChannel()
    engine.set_configuration_parameters(84, 48, 5, 20.0, -1, 60)
    parameters.set_float_parameter("mass", 1.5)
    parameters.set_uniform_sampler_parameters("size", 1.0, 2.0, 7)
    parameters.set_gaussian_sampler_parameters("wind", 3.0, 0.5, 8)
    parameters.set_multirangeuniform_sampler_parameters("gap", [(1.0, 2.0), (4.0, 8.0)], 9)
    return SideChannelManager([engine, parameters]).generate_side_channel_messages().hex()


def stats(frames):
    channel = StatsSideChannel()
    SideChannelManager([channel]).process_side_channel_message(bytes.fromhex(frames))
    heard = channel.get_and_reset_stats().items()
    return [[key, value, method.name] for key, values in heard for value, method in values]


def scene():
    """A request with two sensors, masks and both kinds of record, and its real reading."""
    random, message = np.random.RandomState(0), unity_message_pb2.UnityMessageProto()
    brain = message.unity_output.rl_initialization_output.brain_parameters.add(brain_name="A")
    brain.action_spec.discrete_branch_sizes.extend([2, 3])
    brain.action_spec.num_discrete_actions = 2
    infos = message.unity_output.rl_output.agentInfos["A"].value
    for index in range(7):
        info = infos.add(id=index * 50, reward=index % 3, done=index > 4, group_reward=index)
        info.max_step_reached = index == 6
        info.action_mask.extend((random.rand(5) < 0.5).tolist() if index % 2 else [])
        for shape in ([3, 12], [5]):
            info.observations.add(shape=shape).float_data.data.extend(random.randn(np.prod(shape)))
    spec = rpc_utils.behavior_spec_from_proto(brain, infos[0])
    deciding, ended = rpc_utils.steps_from_proto(infos, spec)
    return {
        "request": message.SerializeToString().hex(),
        "observations": [np.concatenate(pair).tolist() for pair in zip(deciding.obs, ended.obs)],  # noqa: B905
        "ids": [*deciding.agent_id.tolist(), *ended.agent_id.tolist()],
        "rewards": [*deciding.reward.tolist(), *ended.reward.tolist()],
        "group_rewards": [*deciding.group_reward.tolist(), *ended.group_reward.tolist()],
        "interrupted": ended.interrupted.tolist(),
        "action_mask": np.hstack(deciding.action_mask).tolist(),
    }


if __name__ == "__main__":
    answers = {"descriptors": descriptors(), "settings": settings(), "stats": stats(sys.argv[1])}
    print(json.dumps(answers | scene()))
