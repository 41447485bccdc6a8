"""Things to sit or lie on."""

import numpy as np
from numpy.random import Generator

from smartpc_pretrain.augmentation.geometry import one_of
from smartpc_pretrain.scenes.mesh import Mesh, block, cushion, grid, join, lathe, rod


def legs(rng: Generator, width: float, depth: float, height: float, thickness: float) -> list[Mesh]:
    """Four, straight or splayed, and sometimes braced."""
    splay = 1 + one_of(rng, 0, rng.uniform(0, 0.12)) / max(width, depth)
    tops = np.array([(x * width / 2, y * depth / 2, height) for x, y in ((-1, -1), (-1, 1), (1, 1), (1, -1))])
    feet = tops * [splay, splay, 0]
    parts = [rod(foot, top, thickness) for foot, top in zip(feet, tops, strict=True)]
    if rng.random() < 0.25:
        joints = feet + (tops - feet) * rng.uniform(0.02, 0.5)
        parts += [rod(joints[i - 1], joints[i], 0.7 * thickness) for i in range(1, 4, rng.integers(1, 3))]
    return parts


def pedestal(rng: Generator, radius: float, height: float, thickness: float) -> list[Mesh]:
    """A column on a disc, or on a star of feet."""
    column = lathe([(thickness / 2, 0), (thickness / 2, height)], 8)
    if rng.random() < 0.35:
        return [column, lathe([(radius, 0), (radius, 0.02), (0, rng.uniform(0.02, 0.08))])]
    foot, count = rod((0, 0, rng.uniform(0.04, 0.15)), (radius, 0, 0.03), rng.uniform(0.03, 0.05)), rng.integers(3, 6)
    return [column, *(foot.turned("z", 360 * i / count) for i in range(count))]


def runners(rng: Generator, width: float, depth: float, height: float, thickness: float) -> list[Mesh]:
    """A rail on the floor at each side, with a post at its front, its middle or both ends."""
    posts = [[-0.5], [0.0], [-0.5, 0.5]][rng.integers(3)]
    side = [rod((0, -depth / 2, z), (0, depth / 2, z), thickness) for z in (thickness / 2, height)]
    side += [rod((0, share * depth, 0), (0, share * depth, height), thickness) for share in posts]
    return [join(side).moved(x) for x in (-width / 2, width / 2)]


def chair(rng: Generator) -> Mesh:
    if (roll := rng.random()) < 0.3:
        return _upholstered(rng, rng.uniform(0.45, 0.85), 1)
    if roll < 0.38:
        return _shell(rng)
    if roll < 0.5:
        return _lounger(rng)
    width, depth, level = rng.uniform(0.38, 0.56), rng.uniform(0.38, 0.52), rng.uniform(0.41, 0.52)
    thickness, leg = rng.uniform(0.025, 0.11), rng.uniform(0.02, 0.05)
    parts = [cushion(width, depth, thickness, rng.uniform(0.3, 0.9)).moved(z=level - thickness)]
    is_swivel = rng.random() < 0.35
    if is_swivel:
        parts += pedestal(rng, rng.uniform(0.26, 0.35), level - thickness, 0.06)
    else:
        parts += (legs if rng.random() < 0.8 else runners)(rng, width - leg, depth - leg, level - thickness / 2, leg)
    back = _chair_back(rng, width, rng.uniform(0.22, 0.7 if is_swivel else 0.55), leg)
    if rng.random() < 0.08:  # a coat hangs on it
        coat = cushion(width * rng.uniform(0.8, 1.25), rng.uniform(0.1, 0.22), rng.uniform(0.35, 0.8), 0.5)
        back = join([back, coat.crumpled(0.02, 0.3, rng).moved(y=0.03, z=back.high[2] + 0.03 - coat.size[2])])
    if is_swivel and rng.random() < 0.25:  # a headrest
        back = join([back, cushion(0.28, 0.08, 0.17, 0.5).moved(y=-0.03, z=back.high[2])])
    parts.append(back.turned("x", -rng.uniform(0, 24 if is_swivel else 15)).moved(y=depth / 2 - 0.02, z=level - 0.02))
    if rng.random() < (0.7 if is_swivel else 0.35):
        top, is_solid = level + rng.uniform(0.16, 0.26), rng.random() < 0.25
        for x in (-width / 2 - 0.02, width / 2 + 0.02):
            front = -depth * rng.uniform(0.3, 0.35) * (not is_swivel)
            parts.append(rod((x, -0.35 * depth, top), (x, depth / 2, top), 0.045))
            parts.append(block(0.04, 0.8 * depth if is_solid else leg, top - level, x, front * (not is_solid), level))
    return join(parts)


def _lounger(rng: Generator) -> Mesh:
    """A thick seat and a back that may lean far, with no body under them."""
    width, depth, level, height, thickness = rng.uniform((0.48, 0.48, 0.36, 0.35, 0.08), (0.85, 0.7, 0.5, 0.8, 0.2))
    firm, under = rng.uniform(0.5, 0.9), level - thickness
    back = cushion(width, thickness, height + thickness, firm).turned("x", -rng.triangular(3, 12, 42))
    parts = [cushion(width, depth, thickness, firm).moved(z=under), back.moved(0, depth / 2, under)]
    is_swivel = rng.random() < 0.35
    parts += pedestal(rng, 0.32, under, 0.06) if is_swivel else legs(rng, 0.85 * width, 0.85 * depth, under, 0.035)
    if rng.random() < 0.35:
        arm = cushion(rng.uniform(0.05, 0.12), 0.8 * depth, rng.uniform(0.05, 0.22), firm)
        parts += [arm.moved(x, 0.1 * depth, level + 0.22 - arm.size[2]) for x in (-width / 2, width / 2)]
    return join(parts).crumpled(rng.uniform(0, 0.012), 0.5, rng)


def _shell(rng: Generator) -> Mesh:
    """A round tub whose rim rises toward the back."""
    radius, level, rise = rng.uniform((0.28, 0.36, 0.28), (0.46, 0.46, 0.6))
    base = one_of(rng, 0.02, rng.uniform(0.15, level - 0.1))
    profile = [(0, base), (0.75, base), (0.95, level), (1, level + 0.1), (0.85, level + 0.1), (0.72, level), (0, level)]
    tub = lathe(profile, 20, rng.uniform(0, 0.5)).scaled([radius, radius, 1])
    x, y, z = tub.vertices.T
    rim = level + rise * ((y / radius + 1) / 2).clip(0, 1) ** rng.uniform(0.7, 2)
    tub = Mesh(np.column_stack([x, y, np.where(z > level, rim, z)]), tub.faces)
    stand = pedestal(rng, 0.3, base, 0.06) if rng.random() < 0.5 else legs(rng, radius, radius, base, 0.03)
    return join([tub, *stand])


def _chair_back(rng: Generator, width: float, height: float, post: float) -> Mesh:
    gap = one_of(rng, 0, rng.uniform(0.1, 0.65)) * height
    across, up = np.meshgrid(np.linspace(-1, 1, 9), np.linspace(0, 1, 5))
    x = across * width / 2 * (1 + rng.uniform(-0.25, 0.1) * up)
    y = -rng.choice([rng.uniform(0, 0.07), rng.uniform(0.05, 0.25)], p=[0.75, 0.25]) * np.abs(across) ** 2.5
    z = gap + (height - gap) * up * (1 - rng.uniform(0, 0.35) * across**4)
    front = np.dstack([x, y, z])
    panel = grid(np.concatenate([front, front[::-1] + np.array([0, rng.uniform(0.015, 0.08), 0])]))
    columns = [[4], [0, 8], [0, 8], [0, 2, 4, 6, 8]][rng.integers(4)] if gap else []
    return join([panel, *(rod(front[0, i] * [1, 1, 0], front[2, i], post) for i in columns)])


def stool(rng: Generator) -> Mesh:
    width, level = rng.uniform(0.28, 0.42), rng.uniform(0.4, 0.8)
    seat = cushion(width, width, 0.05, rng.uniform(0.2, 0.9)).moved(z=level - 0.05)
    if rng.random() < 0.3:
        return join([seat, *pedestal(rng, 0.22, level - 0.03, 0.05)])
    return join([seat, *legs(rng, 0.7 * width, 0.7 * width, level - 0.03, rng.uniform(0.02, 0.045))])


def sofa(rng: Generator) -> Mesh:
    seats = int(rng.integers(2, 5))
    return _upholstered(rng, rng.uniform(0.52, 0.75 if seats > 2 else 0.9), seats)


def _upholstered(rng: Generator, seat_width: float, seats: int) -> Mesh:
    width, depth = seat_width * seats, rng.uniform(0.6 if seats == 1 else 0.75, 1.0)
    level, top, lift = rng.uniform(0.38, 0.5), rng.uniform(0.66, 1.02), one_of(rng, 0.02, rng.uniform(0.04, 0.2))
    firm, back, arm = rng.uniform(0.5, 0.9), rng.uniform(0.1, 0.24), rng.uniform(0.07, 0.27)
    parts = [block(width, depth - 0.04, level - 0.1 - lift, z=lift), *legs(rng, width, depth - 0.1, lift, 0.05)]
    has_pillows, lean = rng.random() < 0.6, rng.uniform(5, 22)
    rest = cushion(width + 0.05, back, top - lift - 0.05 * has_pillows, 0.85).turned("x", -lean * rng.uniform(0, 0.8))
    parts.append(rest.moved(y=(depth - back) / 2 - 0.03, z=lift))
    for x in (np.arange(seats) + 0.5) * seat_width - width / 2:
        parts.append(cushion(seat_width * 1.03, depth - back, 0.18, firm).moved(x, -back / 2, level - 0.18))
        if has_pillows:
            pillow = cushion(seat_width, 0.2, top - level + 0.05, firm - 0.15).turned("x", -lean)
            parts.append(pillow.moved(x, depth / 2 - back - 0.13, level - 0.03))
    if rng.random() < (0.6 if seats == 1 else 0.85):
        side = cushion(arm, depth, min(level + rng.uniform(0.1, 0.32), top) - lift, firm)
        parts += [side.moved(sign * (width + arm) / 2, 0, lift) for sign in (-1, 1)]
    if seats > 2 and rng.random() < 0.5:  # a corner
        reach, x = rng.uniform(0.6, 1.6), (width - depth) / 2 + arm
        parts.append(cushion(depth, reach + 0.2, level - lift, 0.8).moved(x, -(depth + reach) / 2 + 0.1, lift))
        if rng.random() < 0.75:
            parts.append(cushion(0.25, reach + depth, top - lift, 0.75).moved(x + depth / 2 - 0.1, -reach / 2, lift))
    return join(parts).crumpled(rng.uniform(0, 0.012), 0.6, rng)


def bed(rng: Generator) -> Mesh:
    width, length, level = rng.uniform(0.9, 1.9), rng.uniform(1.9, 2.15), rng.uniform(0.42, 0.78)
    lift = one_of(rng, 0, rng.uniform(0.05, level - 0.25))
    mattress = cushion(width, length, level - lift, rng.uniform(0.75, 0.92)).moved(z=lift)
    parts = [mattress, *legs(rng, width - 0.1, length - 0.1, lift + 0.05, 0.06)]
    if rng.random() < 0.75:
        parts.append(block(width + 0.05, 0.06, level + rng.uniform(0.15, 0.65), y=length / 2))
    if rng.random() < 0.2:
        parts.append(block(width + 0.05, 0.05, level + rng.uniform(-0.1, 0.2), y=-length / 2))
    if rng.random() < 0.75:
        parts.append(_duvet(rng, width, length, level))
    for x in np.linspace(-width / 4, width / 4, 2) if width > 1.25 else [0.0]:
        if rng.random() < 0.7:
            parts.append(pillow(rng).turned("x", rng.uniform(0, 50)).moved(x, length / 2 - 0.28, level))
    return join(parts)


def _duvet(rng: Generator, width: float, length: float, level: float) -> Mesh:
    hang = rng.uniform(0, level)
    x, y = np.meshgrid(np.linspace(-1, 1, 18) * (width / 2 + hang), np.linspace(-length / 2 - hang, length / 3, 20))
    over = np.maximum(np.abs(x) - width / 2, -y - length / 2).clip(0)
    sheet = np.dstack([x.clip(-width / 2 - 0.04, width / 2 + 0.04), y.clip(-length / 2 - 0.04), level + 0.04 - over])
    return grid(sheet).crumpled(rng.uniform(0.005, 0.035), 0.7, rng).crumpled(rng.uniform(0, 0.015), 0.25, rng)


def pillow(rng: Generator) -> Mesh:
    shape = cushion(rng.uniform(0.38, 0.72), rng.uniform(0.35, 0.5), rng.uniform(0.1, 0.2), 0.6)
    x, y, z = (shape.vertices - (shape.low + shape.high) / 2).T
    taper = 1 - 0.7 * np.maximum(np.abs(x) / x.max(), np.abs(y) / y.max()) ** 3
    return Mesh(np.column_stack([x, y, z * taper]), shape.faces).crumpled(0.01, 0.4, rng).standing()


def toilet(rng: Generator) -> Mesh:
    level, radius, stretch = rng.uniform(0.38, 0.45), rng.uniform(0.17, 0.2), rng.uniform(1.15, 1.4)
    is_open, foot = rng.random() < 0.5, rng.uniform(0.55, 0.9) * radius
    outside = [(foot, 0), (0.9 * foot, 0.4 * level), (0.95 * radius, 0.8 * level), (radius, level)]
    inside = (
        [(0.65 * radius, level), (0.5 * radius, level - 0.15), (0, level - 0.2)] if is_open else [(0, level + 0.02)]
    )
    rear = radius * stretch
    parts = [lathe(outside + inside, squareness=0.15).scaled([1, stretch, 1]), block(0.22, 0.3, level, y=rear)]
    if rng.random() < 0.85:
        tank = cushion(rng.uniform(0.36, 0.5), 0.2, rng.uniform(0.3, 0.42), rng.uniform(0.7, 0.9))
        parts.append(tank.moved(y=rear + 0.12, z=level - 0.02))
    if is_open:
        parts.append(cushion(2 * radius, 0.03, 2 * rear * 0.9, 0.2).turned("x", -6).moved(y=rear - 0.03, z=level))
    return join(parts)
