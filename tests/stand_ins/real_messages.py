"""Makes `mlagents_envs.communicator_objects` importable in Footwork's own Python.

MuJoCo needs a newer Python than ML-Agents allows, and ML-Agents' generated modules need an older
protobuf than Footwork's. So the stock Python hands over the real classes' descriptors, and the
classes are made again from those. The gRPC stub is the stock file itself.
"""

import json
import subprocess
import sys
import types

from google.protobuf import descriptor_pool, message_factory

_PACKAGE = "mlagents_envs.communicator_objects"
_HAND_OVER = """
import json
from mlagents_envs import communicator_objects
from mlagents_envs.communicator_objects import unity_to_external_pb2

def needed(file):
    return [each for other in file.dependencies for each in needed(other)] + [file]

files = {file.name: file.serialized_pb.hex() for file in needed(unity_to_external_pb2.DESCRIPTOR)}
print(json.dumps([list(communicator_objects.__path__), list(files.values())]))
"""


def install(stock_python):
    command = [str(stock_python), "-I", "-c", _HAND_OVER]
    folders, files = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)
    _add_module("mlagents_envs").__path__ = []
    _add_module(_PACKAGE).__path__ = folders
    pool = descriptor_pool.DescriptorPool()
    for content in files:
        file = pool.AddSerializedFile(bytes.fromhex(content))
        module = _add_module(file.name.removesuffix(".proto").replace("/", ".") + "_pb2")
        for name, message in file.message_types_by_name.items():
            setattr(module, name, message_factory.GetMessageClass(message))
        for enum in file.enum_types_by_name.values():
            vars(module).update({value.name: value.number for value in enum.values})


def _add_module(name):
    module = sys.modules[name] = types.ModuleType(name)
    parent, _, own_name = name.rpartition(".")
    if parent:
        setattr(sys.modules[parent], own_name, module)
    return module
