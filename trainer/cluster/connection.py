"""Starts a private Ray or joins an existing one, and hosts objects on it."""

import contextlib
import logging
import os
import pickle
import shutil
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import Any
from unittest import mock

from animation.errors import InputError
from env_bridge.cores import usable_cores
from trainer.cluster.edition import PACKAGES_ROOT, edition
from trainer.cluster.remote import Cluster, LostError, Remote
from trainer.cluster.request import Workers, host_and_port

LOOPBACK = "127.0.0.1"
SYSTEM_CONFIG = {
    "worker_niceness": 0,  # Ray would give them a low priority, and the learner waits for them
    # A machine that is busy or asleep has not failed.
    "worker_register_timeout_seconds": 600,
    "health_check_failure_threshold": 10**6,
}
_STORE_BYTES = 512 * 2**20  # by default it takes a third of the memory
_DIAL_S = 5.0
_SWITCHES = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_AUTO_CONNECT": "0",  # or a call after the end would start a Ray with none of these
    # On Linux too. Otherwise Ray swaps 127.0.0.1 for the address that leads to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}
# Ray would try a port that is not a cluster's for many minutes.
_IMPATIENCE = {"RAY_gcs_server_port_wait_time_s": "1", "RAY_py_gcs_connect_timeout_s": "1"}


@contextlib.contextmanager
def connected(workers: Workers) -> Iterator[Cluster]:
    """Afterwards a private Ray is gone, with its files. An existing one runs on."""
    if workers.ray_address:
        _dial(workers.ray_address)
    with contextlib.ExitStack() as stack:
        with keeping_to_itself() as ray:
            if ray.is_initialized():
                raise InputError("This program is using Ray already. Call ray.shutdown() first.")
            stack.enter_context(_keeping_the_stop_signal())
            # Ray puts the current folder first on its workers' path.
            with contextlib.chdir(PACKAGES_ROOT):
                if workers.ray_address:
                    cluster = _join(ray, workers.ray_address, stack)
                else:
                    cluster = _start(ray, workers.count or usable_cores(), stack)
        yield cluster


@contextlib.contextmanager
def keeping_to_itself() -> Iterator[Any]:
    """Gives the module `ray`. A node that starts within this speaks to no other machine."""
    with _environment(_SWITCHES):
        import ray
        from ray._private import node, ray_constants

        # With the dashboard and the statistics off, Ray still starts the dashboard's process,
        # which asks the clouds' metadata addresses where it is. No setting prevents that.
        with (
            mock.patch.object(node.Node, "start_api_server", lambda *_, **__: None),
            mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        ):
            yield ray


def node_options() -> dict[str, Any]:
    """For a node on loopback, in the terms of Ray's `RayParams`."""
    return {
        "node_ip_address": LOOPBACK,
        "num_gpus": 0,
        "resources": {"TPU": 0},  # of one that it found, Ray would ask a metadata address
        "include_dashboard": False,
        "no_monitor": True,  # the autoscaler
        "include_log_monitor": False,
    }


def _start(ray: Any, count: int, stack: contextlib.ExitStack) -> Cluster:
    logs = stack.enter_context(contextlib.ExitStack())  # they go only once Ray has
    stack.callback(ray.shutdown, wait_for_processes=True)
    parameters, options = ray._private.parameter, node_options()
    plain = parameters.RayParams
    try:
        # `init` takes only some of the options.
        with mock.patch.object(parameters, "RayParams", lambda **given: plain(**given | options)):
            context = ray.init(
                "local",
                num_cpus=count,
                object_store_memory=_STORE_BYTES,
                logging_level=logging.ERROR,
                log_to_driver=False,
                _system_config=dict(SYSTEM_CONFIG),
            )
    except Exception as error:  # Ray raises plain ones
        cause = _last_line(error).rstrip(".")
        raise OSError(f"Ray did not start ({cause}). Try again, or leave out --workers") from error
    logs.callback(shutil.rmtree, context.address_info["session_dir"], ignore_errors=True)
    return _RayCluster(ray, count, max(1, usable_cores() // count), None)


def _join(ray: Any, address: str, stack: contextlib.ExitStack) -> Cluster:
    be_a_node = f"be one of its nodes: ray start --address {address} --num-cpus 0"
    if not ray._private.services.find_node_ids():  # Ray would wait a minute for one
        raise InputError(f"To use the cluster, this machine must {be_a_node}")
    stack.callback(ray.shutdown)
    try:
        with _environment(_IMPATIENCE):
            ray.init(address, logging_level=logging.CRITICAL, log_to_driver=False)
    except ray.exceptions.AuthenticationError:
        raise InputError(
            f"The cluster at {address} did not accept this machine's token. Set RAY_AUTH_TOKEN to "
            "the cluster's, or RAY_AUTH_MODE to disabled if it has none."
        ) from None
    except (ConnectionError, RuntimeError, ValueError) as error:
        raise InputError(
            f"No Ray cluster could be joined at {address}: {_last_line(error.__cause__ or error)}\n"
            "Give the port that 'ray start --head' printed. This machine must have the cluster's "
            f"Ray and Python, and {be_a_node}"
        ) from None
    return _RayCluster(ray, int(ray.available_resources().get("CPU", 0)), 1, edition())


def _dial(address: str) -> None:
    try:
        socket.create_connection(host_and_port(address), _DIAL_S).close()
    except (OSError, UnicodeError) as error:
        raise InputError(
            f"Nothing answers at --ray-address {address} ({error}). Check the address and the "
            "firewall, or leave it out to use --workers on this machine."
        ) from None


@contextlib.contextmanager
def _environment(values: dict[str, str]) -> Iterator[None]:
    """`mock.patch.dict` would empty it for a moment, while Ray's threads read it."""
    before = {name: os.environ[name] for name in values if name in os.environ}
    os.environ.update(values)
    try:
        yield
    finally:
        for name in values.keys() - before.keys():
            os.environ.pop(name, None)
        os.environ.update(before)


@contextlib.contextmanager
def _keeping_the_stop_signal() -> Iterator[None]:
    """Ray takes SIGTERM for itself, and never gives it back."""
    before = signal.getsignal(signal.SIGTERM)
    try:
        yield
    finally:
        if before is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, before)


def _last_line(error: BaseException) -> str:
    return (str(error).strip() or type(error).__name__).splitlines()[-1].strip()


def _host_class() -> type:
    class Host:
        """Defined here so that it travels whole, and runs where Footwork is missing or differs."""

        def open(self, wanted: str | None, call: bytes) -> tuple[str | None, Any]:
            machine = socket.gethostname()
            try:
                from trainer.cluster.edition import edition

                own = wanted and edition()
            except ImportError:
                own = "no Footwork, or an older one"
            if own != wanted:
                return (
                    f"The node {machine} has {own}, and this machine has {wanted}. "
                    "Install the same on every node."
                ), None

            def begin() -> str:
                make, arguments = pickle.loads(call)
                self._resident = make(*arguments)
                return machine

            return self._refusal_or(begin)

        def call(self, method: str, *arguments: Any) -> tuple[str | None, Any]:
            return self._refusal_or(lambda: getattr(self._resident, method)(*arguments))

        def _refusal_or(self, work: Callable[[], Any]) -> tuple[str | None, Any]:
            from animation.errors import InputError

            try:
                return None, work()
            except InputError as error:
                return f"On the node {socket.gethostname()}: {error}", None

    return Host


class _RayCluster:
    def __init__(self, ray: Any, free_cores: int, threads: int, wanted: str | None) -> None:
        """`wanted` is the edition that each node must have, if they may differ."""
        self.free_cores, self.threads = free_cores, threads
        self._ray, self._wanted = ray, wanted
        self._hosts = ray.remote(num_cpus=1)(_host_class())

    def host(self, make: Callable[..., Any], *arguments: Any) -> Remote:
        actor = self._hosts.remote()
        opened = actor.open.remote(self._wanted, pickle.dumps((make, arguments)))
        return _RayRemote(self._ray, actor, opened)

    def shared(self, content: bytes) -> Any:
        return self._ray.put(content)

    def wait(self, remotes: Sequence[Any], seconds: float) -> None:
        asked = [remote.asked for remote in remotes]
        self._ray.wait(asked, num_returns=len(asked), timeout=seconds)


class _RayRemote:
    def __init__(self, ray: Any, actor: Any, asked: Any) -> None:
        self._ray, self._actor, self.asked = ray, actor, asked

    def ask(self, method: str, *arguments: Any) -> None:
        self.asked = self._actor.call.remote(method, *arguments)

    def answer(self) -> Any:
        ray = self._ray
        try:
            if not ray.wait([self.asked], timeout=0)[0]:
                return None
            refusal, answer = ray.get(self.asked)
        except ray.exceptions.RayTaskError as error:
            raise LostError(f"it failed with {_last_line(error)}") from None
        except ray.exceptions.OutOfMemoryError:
            raise LostError("its machine ran out of memory") from None
        except ray.exceptions.RayError:
            raise LostError("its process or its machine has gone") from None
        if refusal:
            raise InputError(refusal)
        return answer

    def end(self) -> None:
        with contextlib.suppress(self._ray.exceptions.RayError):
            self._ray.kill(self._actor)
