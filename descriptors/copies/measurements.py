"""The few numbers that a verdict rests on."""

from dataclasses import dataclass

import cv2
import numpy as np

from descriptors.arrays import Array
from descriptors.copies import content, geometry
from descriptors.copies.cells import CELL, Cells, slope_agreement
from descriptors.copies.outline import inspect_outline
from descriptors.copies.overlay import Overlay
from descriptors.picture import Picture

DRAWN_WEIGHT = 0.03


def measure(overlay: Overlay, work: Picture, query: Picture, work_points, query_points) -> dict:
    fine, middle, inside = overlay.cells(0), overlay.cells(1), overlay.inside
    m = {}
    good = inside & (middle.correlation > 0.7) & (middle.work_energy > 0.5)
    gain = (
        float(np.median(middle.query_energy[good] / middle.work_energy[good])) ** 0.5
        if good.any()
        else 1.0
    )
    gain = min(max(gain, 0.2), 2.0)
    drawn = content.drawn(overlay.spots(work.grey, work, overlay.to_work, 8), 8)
    prominence = content.prominence(overlay.colours(work, overlay.to_work), inside)
    kind = inside * np.where(drawn, DRAWN_WEIGHT, 1)
    for l in (0, 1):
        a, b, ab = slope_agreement(overlay.work[l], overlay.query[l], l, gain)
        cos = ab / np.sqrt((a + 0.02) * (b + 0.02))
        w = kind * a
        m[f"all{l}"] = ab[inside].sum() / np.sqrt(a[inside].sum() * b[inside].sum() + 1e-6)
        m[f"photo{l}"] = (w * cos).sum() / (w.sum() + 1e-6)
        m[f"conf{l}"] = (w * (cos > 0.75)).sum() / (w.sum() + 1e-6)
        m[f"subj{l}"] = (w * prominence * cos).sum() / ((w * prominence).sum() + 1e-6)
        m[f"sconf{l}"] = (w * prominence * (cos > 0.65)).sum() / ((w * prominence).sum() + 1e-6)
    m["support"] = (inside * a * (cos > 0.6)).sum()
    m["drawn"] = (inside * a * drawn).sum() / ((inside * a).sum() + 1e-6)
    for l in (0, 1):
        c = overlay.cells(l)
        d = inside & (c.fit > 0.6) & (c.work_energy > 1)
        u, v = c.shift[d].T
        xx, xy, yy = c.precision[d].T
        e = xx * u * u + 2 * xy * u * v + yy * v * v
        m[f"par{l}"] = (e > 6 + 0.3**2 * (xx + yy)).sum() / max(d.sum(), 1)
        m[f"big{l}"] = (e > 9 + 0.8**2 * (xx + yy)).sum() / max(d.sum(), 1)
        d = inside & (c.work_energy > 1)
        m[f"q{l}"], m[f"c{l}"] = np.percentile(c.correlation[d], (75, 25)) if d.any() else (0, 0)
    # distortion
    rows, columns = np.nonzero(inside)
    pts = geometry.mapped(overlay.to_work, (np.c_[columns, rows] + 0.5) * CELL)
    T = overlay.transform
    to = geometry.mapped(T, pts)
    X = np.c_[pts - pts.mean(0), np.ones(len(pts))]
    A = np.linalg.lstsq(X, to, rcond=None)[0]
    J = A[:2].T
    unit = abs(np.linalg.det(J @ overlay.to_work[:2, :2])) ** 0.5
    r = (np.sqrt(inside.sum()) * CELL) / 2
    m["keystone"] = np.linalg.norm(X @ A - to, axis=1).max() / unit
    sh = lambda p, q: abs(p @ q) / np.linalg.norm(p) / np.linalg.norm(q)
    m["shear"] = min(sh(*J), sh(*J.T)) * r
    pixel = abs(np.linalg.det(overlay.to_work[:2, :2])) ** 0.5
    m["framed"], m["cont"] = inspect_outline(work.size, query, T, pixel)
    # moved
    src = geometry.mapped(np.linalg.inv(overlay.to_work), work_points[:, :2])
    dst = geometry.mapped(np.linalg.inv(overlay.to_query), query_points[:, :2])
    off = np.linalg.norm(src - dst, axis=1)
    lost = np.pad(inside & (cos < 0.6), 1)

    def at(p):
        i = np.clip(np.floor(p / CELL) + 1, 0, np.array(lost.shape[::-1]) - 1).astype(int)
        return lost[i[:, 1], i[:, 0]]

    stray = (off > 3) & at(src) & at(dst)
    from descriptors.copies.consensus import consensus

    m["stray"] = consensus(
        work_points[stray].astype("f4"),
        query_points[stray].astype("f4"),
        np.full(stray.sum(), int(np.linalg.det(J) < 0)),
        np.ones(stray.sum()),
    )[0]
    quiet = inside & (fine.work_energy > 0.03) & (fine.work_energy < 1.5)
    ratio = fine.query_energy / (fine.work_energy * gain**2 + 1e-6)
    m["grain"] = (quiet & (ratio > 0.5) & (ratio < 2) & (fine.correlation < 0.5)).sum() / max(
        quiet.sum(), 15
    )
    m["bend"] = 0 if overlay.bend is None else np.median(np.linalg.norm(overlay.bend, axis=2))
    return m
