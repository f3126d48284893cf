"""Made-up captures, and writers of each format. They share no code with the readers."""

import gzip
import io
import json
import struct
import zipfile

import numpy as np
import zstandard
from PIL import Image
from scipy.spatial.transform import Rotation
from scipy.special import logit

from env_bridge.splats.cloud import Splats

SH_0 = 0.5 / np.sqrt(np.pi)


def splats_at(points, seed=0):
    rng, count = np.random.default_rng(seed), len(points)
    wxyz = rng.normal(size=(count, 4))
    parts = points, wxyz / np.linalg.norm(wxyz, axis=1, keepdims=True)
    spans = (0.01, 0.04, (count, 3)), (0.1, 0.9, (count, 3)), (0.3, 0.99, count)
    return Splats(*(np.float32(x) for x in (*parts, *(rng.uniform(*span) for span in spans))))


def yard(count=6000, lawn=lambda x, y: 0.0 * x):
    """[count, 3], Z up: a lawn of 10 by 8, a wall, and a sloping table with the most splats."""
    rng, fifth = np.random.default_rng(1), count // 5
    x, y = rng.uniform([-5, -4], [5, 4], (2 * fifth, 2)).T
    ground = np.column_stack([x, y, lawn(x, y) + rng.normal(0, 0.004, len(x))])
    wall = rng.uniform([-5, 4, 0], [5, 4, 3], (fifth // 2, 3))
    table = rng.uniform([1, 1, 1], [3, 3, 1], (count - len(ground) - len(wall), 3))
    table[:, 2] += 0.1 * table[:, 0]
    return np.concatenate([ground, wall, table])


def y_down(points):
    return Rotation.from_euler("x", 90, degrees=True).apply(points)


def ply_bytes(elements, kind="binary_little_endian"):
    """`elements` gives each one's properties by name, as arrays."""
    lines, body = ["ply", f"format {kind} 1.0", "comment made up"], []
    for element, columns in elements.items():
        rows = np.rec.fromarrays(list(columns.values()), names=list(columns))
        lines.append(f"element {element} {len(rows)}")
        names = {"float32": "float", "uint32": "uint", "uint8": "uchar"}
        lines += [f"property {names[x.dtype.name]} {name}" for name, x in columns.items()]
        if kind == "ascii":
            body += [" ".join(map(str, row)).encode() + b"\n" for row in rows.tolist()]
        else:
            body.append((rows.byteswap() if "big" in kind else rows).tobytes())
    return b"".join(["\n".join([*lines, "end_header\n"]).encode(), *body])


def ply(splats, kind="binary_little_endian", harmonics=9):
    def numbered(name, values):
        return {f"{name}_{index}": np.float32(x) for index, x in enumerate(values.T)}

    columns = dict(zip("xyz", splats.positions.T, strict=True))
    columns |= numbered("f_dc", (splats.colours - 0.5) / SH_0)
    columns |= numbered("f_rest", np.broadcast_to(np.float32(0.1), (len(splats), harmonics)))
    columns["opacity"] = logit(splats.opacities)
    columns |= numbered("scale", np.log(splats.scales)) | numbered("rot", 3 * splats.rotations)
    return ply_bytes({"vertex": columns}, kind)


def _smallest_three(quats):
    """The largest's index, and the others from -1 to 1."""
    largest = np.abs(quats).argmax(axis=1)[:, None]
    others = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])[largest[:, 0]]
    sign = np.sign(np.take_along_axis(quats, largest, 1))
    return np.uint32(largest[:, 0]), np.take_along_axis(quats, others, 1) * sign * np.sqrt(2)


def _word(shares, bits):
    word = np.zeros(len(shares), np.uint32)
    for share, width in zip(shares.T, bits, strict=True):
        word = word << width | np.uint32(np.round(share * (2**width - 1)))
    return word


def _u8(values):
    return np.uint8(np.round(values).clip(0, 255))


def compressed_ply(splats):
    starts, chunk, chunks = np.arange(0, len(splats), 256), np.arange(len(splats)) // 256, {}

    def shares(values, names):
        low, high = np.minimum.reduceat(values, starts), np.maximum.reduceat(values, starts)
        for end, table in (("min", low), ("max", high)):
            chunks.update({f"{end}_{name}": x for name, x in zip(names, table.T, strict=True)})
        return (values - low[chunk]) / np.maximum(high - low, 1e-9)[chunk]

    largest, three = _smallest_three(splats.rotations)
    scale_names = ["scale_x", "scale_y", "scale_z"]
    vertex = {
        "packed_position": _word(shares(splats.positions, "xyz"), (11, 10, 11)),
        "packed_rotation": largest << 30 | _word(three / 2 + 0.5, (10, 10, 10)),
        "packed_scale": _word(shares(np.log(splats.scales), scale_names), (11, 10, 11)),
        "packed_color": _word(np.c_[shares(splats.colours, "rgb"), splats.opacities], [8] * 4),
    }
    return ply_bytes({"chunk": chunks, "vertex": vertex})


def dot_splat(splats):
    floats = np.c_[splats.positions, splats.scales].view(np.uint8)
    rest = _u8(np.c_[255 * splats.colours, 255 * splats.opacities, 128 * splats.rotations + 128])
    return np.c_[floats, rest].tobytes()


def spz(splats, version=3, claimed=None):
    xyzw = splats.rotations[:, [1, 2, 3, 0]]
    largest, three = _smallest_three(xyzw)
    fields = np.round(511 * np.abs(three)) + 512 * (three < 0)
    fixed = np.ascontiguousarray(np.round(4096 * splats.positions), "<i4")
    parts = [
        np.float16(splats.positions) if version == 1 else fixed[..., None].view(np.uint8)[..., :3],
        _u8(255 * splats.opacities),
        _u8(255 * (0.15 * (splats.colours - 0.5) / SH_0 + 0.5)),
        _u8(16 * (np.log(splats.scales) + 10)),
        _u8(127.5 * (xyzw[:, :3] * np.sign(xyzw[:, 3:]) + 1))
        if version < 3
        else largest << 30 | _word(fields / 1023, (10, 10, 10)),
        np.full((len(splats), 9), 128, np.uint8),
    ]
    header = b"NGSP" + struct.pack("<IIBBB", version, claimed or len(splats), 1, 12, 0)
    if version < 4:
        return gzip.compress(b"".join([header, b"\0", *(part.tobytes() for part in parts)]), 1)
    streams = [zstandard.compress(part.tobytes()) for part in parts]
    table = [struct.pack("<QQ", len(a), b.nbytes) for a, b in zip(streams, parts, strict=True)]
    return b"".join([header, struct.pack("<BI12x", 6, 32), *table, *streams])


def sog_files(splats, version=2, **changes):
    count, files = len(splats), {}

    def image(name, values):
        side = int(np.ceil(np.sqrt(count)))
        pixels = np.full((side * side, 4), 255, np.uint8)
        pixels[:count, : values.shape[1]] = values
        picture, file = Image.fromarray(pixels.reshape(side, side, 4)), io.BytesIO()
        picture.save(file, "WEBP", lossless=True, exact=True, method=0, quality=0)
        files[f"{name}.webp"] = file.getvalue()
        return f"{name}.webp"

    def ranged(name, values, *alpha):
        if version == 1:
            values = np.column_stack([values, *map(logit, alpha)])
            low, high = values.min(axis=0), values.max(axis=0)
            pixels = _u8(255 * (values - low) / (high - low))
            return {"mins": low.tolist(), "maxs": high.tolist(), "files": [image(name, pixels)]}
        pixels = _u8(255 * np.column_stack([(values - values.min()) / np.ptp(values), *alpha]))
        codebook = np.linspace(values.min(), values.max(), 256).tolist()
        return {"codebook": codebook, "files": [image(name, pixels)]}

    logs = np.sign(splats.positions) * np.log1p(np.abs(splats.positions))
    high, low = np.divmod(np.round(65535 * (logs - logs.min(axis=0)) / np.ptp(logs, axis=0)), 256)
    largest, three = _smallest_three(splats.rotations)
    means = {"mins": logs.min(axis=0).tolist(), "maxs": logs.max(axis=0).tolist()}
    meta = ({"version": 2, "count": count} if version == 2 else {}) | {
        "means": means | {"shape": [count, 3], "files": [image("low", low), image("high", high)]},
        "quats": {"files": [image("quats", _u8(np.c_[127.5 * (three + 1), 252 + largest]))]},
        "scales": ranged("scales", np.log(splats.scales)),
        "sh0": ranged("sh0", (splats.colours - 0.5) / SH_0, splats.opacities),
    }
    return files | {"meta.json": json.dumps(meta | changes).encode()}


def zipped(files, method=zipfile.ZIP_STORED):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return file.getvalue()


WRITERS = {
    "plain.ply": ply,
    "text.ply": lambda splats: ply(splats, "ascii"),
    "big_endian.ply": lambda splats: ply(splats, "binary_big_endian"),
    "compressed.ply": compressed_ply,
    "plain.splat": dot_splat,
    **{f"v{v}.spz": lambda splats, v=v: spz(splats, v) for v in (1, 2, 3, 4)},
    **{f"v{v}.sog": lambda splats, v=v: zipped(sog_files(splats, v)) for v in (1, 2)},
}
