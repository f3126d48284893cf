"""A cluster within this process, whose workers can be killed, frozen and kept waiting."""

import contextlib
import copy

from trainer.cluster.remote import LostError


class StandInRemote:
    def __init__(self, cluster, make, arguments):
        self.cluster, self.fate, self.has_ended, self.asked = cluster, None, False, []
        self.resident = None

        def begin():
            self.resident = make(*copy.deepcopy(arguments))
            return "here"

        self._work = begin

    def ask(self, method, *arguments):
        self.asked.append(arguments)
        self._work = lambda: getattr(self.resident, method)(*arguments)

    def answer(self):
        if self.fate == "dead":
            raise LostError("it was killed")
        if self.fate == "hung" or (self.resident is None and self.cluster.is_full):
            return None
        return self._work()

    def end(self):
        self.has_ended = True


class StandInCluster:
    free_cores, threads = 2, 1

    def __init__(self):
        self.remotes, self.is_full, self.now_s = [], False, 0.0

    def host(self, make, *arguments):
        self.remotes.append(StandInRemote(self, make, arguments))
        return self.remotes[-1]

    def shared(self, content):
        return content

    def wait(self, remotes, seconds):
        self.now_s += seconds

    def monotonic(self):
        return self.now_s

    def connected(self, workers):
        return contextlib.nullcontext(self)
