import base64
import gzip

import numpy as np
import pytest

from hexterra.export.web.packing import packed_mesh, packed_texture


def _integers(packed, dtype):
    size = np.dtype(dtype).itemsize
    planes = np.frombuffer(gzip.decompress(base64.b64decode(packed)), np.uint8).reshape(size, -1)
    codes = 256 ** np.arange(size) @ planes
    return np.where(codes % 2, -1 - codes // 2, codes // 2).cumsum().astype(dtype)


@pytest.mark.parametrize("seed", range(3))
def test_a_mesh_keeps_its_triangles_and_their_winding(seed):
    random = np.random.default_rng(seed)
    posts = np.divmod(random.permutation(5000)[:300], 70)
    vertices = np.column_stack([posts[0] * 15.5 - 900, posts[1] * 30.9 + 4, random.uniform(-430, 8849, 300)])
    faces = np.array([random.permutation(300)[:3] for _ in range(500)])
    packed = packed_mesh(vertices, faces, (15.5, 30.9))
    points = _integers(packed["vertices"], np.int32).reshape(3, -1).T * packed["step"] + packed["low"]
    gaps = np.linalg.norm(points[:, None] - vertices, axis=2)
    assert gaps.min(axis=1).max() < 0.08

    def cycles(triangles):
        return sorted(tuple(np.roll(face, -face.argmin())) for face in triangles)

    corners = _integers(packed["faces"], np.int32).reshape(3, -1).cumsum(axis=0).T
    assert cycles(gaps.argmin(axis=1)[corners]) == cycles(faces)


def test_a_sheer_wall_does_not_coarsen_the_gentle_slopes():
    slopes = np.random.default_rng(0).normal(0, 0.2, (128, 128, 1)).astype(np.float32)
    slopes[0, :2, 0] = 300, 0
    packed = packed_texture(slopes)
    table = np.array(packed["tables"][0], np.uint16).view(np.float16)
    read = table[_integers(packed["bytes"], np.uint8)]
    np.testing.assert_allclose(read, slopes.ravel(), rtol=0.04, atol=0.002)
    assert read[1] == 0
