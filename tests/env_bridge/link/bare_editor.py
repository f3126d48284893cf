"""An editor that sends whatever bytes a test likes. Run as a program, it is a built player."""

import json
import socket
import struct
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from env_bridge.link.grpc_transport import grpc
from env_bridge.link.messages import UnityMessageProto

KEY = "Ball?team=0"
PATIENCE_S = 30


class BareEditor:
    """Calls return futures, since each waits for the test to answer it."""

    def __init__(self, transport, port, host="127.0.0.1"):
        self.transport, self._thread = transport, ThreadPoolExecutor(1)
        if transport == "tcp":
            self.connection = socket.create_connection((host, port), PATIENCE_S)
        else:
            options = [("grpc.enable_http_proxy", 0), ("grpc.use_local_subchannel_pool", 1)]
            host = f"[{host}]" if ":" in host else host
            self.connection = grpc.insecure_channel(f"{host}:{port}", options)

    def call(self, message):
        payload = message if isinstance(message, bytes) else message.SerializeToString()
        return self._thread.submit(self._call, payload)

    def play(self, version="1.5.0", hybrid=True):
        """The replies to calls 1 and 2; a refusal of the first is the only one."""
        about = {"communication_version": version, "capabilities": {"hybridActions": hybrid}}

        def calls():
            first = self._call(request(rl_initialization_output=about).SerializeToString())
            if first.header.status != 200:
                return [first]
            return [first, self._call(request().SerializeToString())]

        return self._thread.submit(calls)

    def close(self):
        self.connection.close()
        self._thread.shutdown(wait=False)

    def _call(self, payload):
        if self.transport == "grpc":
            method = "/communicator_objects.UnityToExternalProto/Exchange"
            reply = self.connection.unary_unary(method)(payload, timeout=PATIENCE_S)
        else:
            self.connection.sendall(struct.pack("<I", len(payload)) + payload)
            with self.connection.makefile("rb") as stream:
                reply = stream.read(*struct.unpack("<I", stream.read(4)))
        return UnityMessageProto.FromString(reply)


def request(status=200, **output):
    return UnityMessageProto(header={"status": status}, unity_output=output or None)


def agent(number, values=(1.0, 2.0), **more):
    sensor = {"shape": [len(values)], "float_data": {"data": values}}
    return {"id": number, "observations": [sensor], **more}


def step(*agents, key=KEY, side_channel=b"", describe=True):
    actions = {"num_continuous_actions": 1, "discrete_branch_sizes": [3]}
    brains = [{"brain_name": key, "action_spec": actions}] if describe else []
    message = request(
        rl_initialization_output={"brain_parameters": brains},
        rl_output={"side_channel": side_channel},
    )
    for fields in agents:
        message.unity_output.rl_output.agentInfos[key].value.add(**fields)
    return message


def act_as_player(arguments):
    """Logs its arguments, and does as its last one says once it has been reset."""
    port = int(arguments[arguments.index("--mlagents-port") + 1])
    if "-logFile" in arguments:
        Path(arguments[arguments.index("-logFile") + 1]).write_text(json.dumps(arguments))
    editor = BareEditor("tcp" if "tcp" in arguments else "grpc", port)
    if len(editor.play("2.0.0" if "too-new" in arguments else "1.5.0").result()) == 1:
        sys.exit(3)
    while editor.call(step(agent(1))).result().header.status == 200 and arguments[-1] != "die":
        if arguments[-1] == "hang":
            print("no call is open", flush=True)
            time.sleep(2 * PATIENCE_S)


if __name__ == "__main__":
    act_as_player(sys.argv[1:])
