"""The REST API of a running service, and the unit in which its times are given."""

import argparse
import os
import time
from typing import Any, NamedTuple

import cv2
import numpy as np
import requests


class Result(NamedTuple):
    work: str
    verdict: str
    score: float


class Client:
    def __init__(self, url: str, token: str) -> None:
        self._api, self._http = f"{url.rstrip('/')}/api/v1", requests.Session()
        self._http.headers["Authorization"] = f"Bearer {token}"
        self.registered: list[str] = []

    def call(self, method: str, path: str, **options: Any) -> Any:
        reply = self._http.request(method, f"{self._api}/{path}", timeout=300, **options)
        reply.raise_for_status()
        return reply.json() if reply.content else None

    def send(self, path: str, image: bytes, **fields: object) -> Any:
        return self.call("POST", path, data=fields, files={"image": ("photo.jpg", image)})

    def search(self, image: bytes) -> list[Result]:
        results = self.send("search/", image)["results"]
        return [Result(hit["work"]["id"], hit["verdict"], hit["score"]) for hit in results]

    def register(self, image: bytes) -> str:
        self.registered.append(self.send("works/", image)["id"])
        return self.registered[-1]

    def delete_registered(self) -> None:
        while self.registered:
            self.call("DELETE", f"works/{self.registered.pop()}/")


def add_service_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--url", default="http://127.0.0.1:8000")
    parser.add_argument(
        "--token", default=os.environ.get("IMGSIM_TOKEN"), help="default: $IMGSIM_TOKEN"
    )


def stock_sift_seconds(image: bytes) -> float:
    """The time to decode a file and run OpenCV's default SIFT on it, on one thread."""
    cv2.setNumThreads(1)
    start = time.perf_counter()
    grey = np.asarray(cv2.imdecode(np.frombuffer(image, np.uint8), cv2.IMREAD_GRAYSCALE))
    cv2.SIFT.create().detectAndCompute(grey, None)
    return time.perf_counter() - start
