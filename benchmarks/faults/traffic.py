"""Clients that register, search and delete, and remember what the service promised them."""

import random
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import requests

from benchmarks.faults.service import Service, asks_to_retry, copies_in, picture, require

CLIENTS = 4


class Client:
    """A work whose request got no answer is in neither list: it may exist or not, but whole."""

    def __init__(self, service: Service, seed: int) -> None:
        self._service = service
        self._rng = random.Random(seed)
        self.kept: dict[str, int] = {}  # picture numbers by work id
        self.deleted: dict[str, int] = {}
        self.outcomes: Counter[str] = Counter()

    def run(self, stop: threading.Event) -> None:
        while not stop.is_set():
            steps = [self._register, self._register, self._search, self._delete]
            step = self._rng.choice(steps) if self.kept else self._register
            try:
                outcome = step()
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                outcome = "no connection"
            self.outcomes[outcome] += 1
            if outcome in {"no connection", "503"}:
                time.sleep(0.2)

    def _register(self) -> str:
        number = self._rng.getrandbits(48)
        reply = self._service.send("works/", picture(number), external_id=str(number))
        if reply.status_code != 201:
            return _refusal(reply)
        self.kept[reply.json()["id"]] = number
        return "registered"

    def _search(self) -> str:
        work, number = self._rng.choice([*self.kept.items(), *self.deleted.items()])
        reply = self._service.send("search/", picture(number))
        if reply.status_code != 200:
            return _refusal(reply)
        require((work in copies_in(reply)) == (work in self.kept), f"wrong answer about {work}")
        return "searched"

    def _delete(self) -> str:
        work = self._rng.choice(list(self.kept))
        number = self.kept.pop(work)
        reply = self._service.call("DELETE", f"works/{work}/")
        if reply.status_code != 204:
            return _refusal(reply)
        self.deleted[work] = number
        return "deleted"


def _refusal(reply: requests.Response) -> str:
    require(asks_to_retry(reply), f"{reply.request.url} answered {reply.status_code} {reply.text}")
    return "503"


@contextmanager
def traffic(service: Service, seed: int) -> Iterator[list[Client]]:
    clients = [Client(service, seed * CLIENTS + number) for number in range(CLIENTS)]
    stop = threading.Event()
    with ThreadPoolExecutor(CLIENTS) as threads:
        runs = [threads.submit(client.run, stop) for client in clients]
        try:
            yield clients
        finally:
            stop.set()
            for run in runs:
                run.result()


def outcomes(clients: list[Client]) -> Counter[str]:
    return sum((Counter(dict(client.outcomes)) for client in clients), Counter())


def require_nothing_lost(service: Service, clients: list[Client]) -> str:
    listed = {work["id"]: int(work["external_id"]) for work in service.works()}
    for client in clients:
        require(client.kept.items() <= listed.items(), "an acknowledged work is gone")
        for work, number in client.deleted.items():
            require(work not in listed and not service.found(picture(number)), f"{work} is back")
    require_whole(service, listed)
    return f"nothing lost among {len(listed):,} works; {service.audit()} orphaned files repaired"


def require_whole(service: Service, works: dict[str, int]) -> None:
    for work, number in works.items():
        require(service.found(picture(number)) == [work], f"{work} is listed but not found")
        original = service.call("GET", f"works/{work}/original/").content
        require(original == picture(number), f"{work} has lost its original")
