from descriptors.copies import geometry
from descriptors.copies.evidence import Evidence
from descriptors.copies.measurements import measure
from descriptors.copies.overlay import Overlay


def examine(work, query, placement):
    region = geometry.overlap(placement.transform, work.size, query.size)
    if geometry.area(region) < 1:
        return None
    overlay = Overlay(work, query, placement.transform, region, placement.negative)
    overlay.refine()
    if overlay.inside.sum() < 4:
        return None
    m = measure(overlay, work, query, placement.work_points, placement.query_points)
    if m["conf1"] < 0.2:
        return None
    T = overlay.transform
    region = geometry.overlap(T, work.size, query.size)
    seen = geometry.mapped(T, region)
    verdict = "copy" if m["par0"] < 0.1 else "same_scene"
    return Evidence(
        verdict,
        float(m["photo1"]),
        "",
        (T / T[2, 2]).tolist(),
        seen.tolist(),
        region.tolist(),
        geometry.area(seen) / query.size[0] / query.size[1],
        geometry.area(region) / work.size[0] / work.size[1],
        [],
        "equal",
        {},
    )
