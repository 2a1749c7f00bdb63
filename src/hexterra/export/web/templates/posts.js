// Makes the maps of slopes and of elevations from the heights, which take far less room in the page.

import { DataUtils } from 'three';
import { dataTexture, unpackGrid, unpackTexels } from 'unpack';

export async function postMaps({ posts, uniforms }) {
  const { width, height } = posts.units;
  const metres = new Float32Array(await unpackGrid(posts.units)).map((units) => units * posts.unitM);
  const holes = posts.holes && (await unpackGrid(posts.holes));
  const curvature = new Float32Array(await unpackTexels(posts.curvature)).map(DataUtils.fromHalfFloat);
  return {
    slope_map: dataTexture(slopeTexels(posts, metres, holes, curvature, uniforms), { width, height, mipmaps: true }),
    elevation_map: dataTexture(metres, { width, height }),
    elevation_base_m: posts.lowestM,
  };
}

// Each post's rise east and north, ambient occlusion and convexity, as half floats.
// Its twin is shaders/terrain/tile_slopes.frag.
function slopeTexels(posts, metres, holes, curvature, { map_step: step, last_post: last, cell_m, exaggeration }) {
  const { width, height } = posts.units;
  const has = (column, row) => column >= 0 && column < width && row >= 0 && row < height && !holes?.[row * width + column];
  // In cells of the terrain. The last cell of a coarse level may be short.
  const place = (post, axis) => Math.min(post * step, last[axis]);

  // The Sobel filter along one axis: the world rise, and how much it falls off across the post.
  // Differences that touch a post with no data are left out.
  function sobel(column, row, axis) {
    const across = axis, along = 1 - axis, stride = axis ? width : 1, post = axis ? row : column;
    let riseBefore = 0, riseAfter = 0, runBefore = 0, runAfter = 0;
    for (let side = -1; side <= 1; side++) {
      const x = column + side * across, y = row + side * along, index = y * width + x, weight = side ? 1 : 2;
      if (!has(x, y)) continue;
      if (has(x - along, y - across)) {
        riseBefore += weight * (metres[index] - metres[index - stride]);
        runBefore += weight * (place(post, axis) - place(post - 1, axis));
      }
      if (has(x + along, y + across)) {
        riseAfter += weight * (metres[index + stride] - metres[index]);
        runAfter += weight * (place(post + 1, axis) - place(post, axis));
      }
    }
    const scale = exaggeration / Math.abs(cell_m[axis]);
    return {
      rise: (scale * (riseBefore + riseAfter)) / (runBefore + runAfter || 1),
      fall: runBefore && runAfter ? scale * (riseBefore / runBefore - riseAfter / runAfter) : 0,
    };
  }

  // A channel of the curvature map, read bilinearly.
  function broad(column, row, channel) {
    const { width: columns, height: rows } = posts.curvature;
    const x = place(column, 0) / posts.curvatureStep, y = place(row, 1) / posts.curvatureStep;
    const left = Math.min(Math.floor(x), columns - 2), top = Math.min(Math.floor(y), rows - 2);
    const first = 4 * (top * columns + left) + channel, below = first + 4 * columns;
    const upper = curvature[first] + (x - left) * (curvature[first + 4] - curvature[first]);
    const lower = curvature[below] + (x - left) * (curvature[below + 4] - curvature[below]);
    return upper + (y - top) * (lower - upper);
  }

  const half = (value) => DataUtils.toHalfFloat(Math.min(Math.max(value, -6e4), 6e4));
  const texels = new Uint16Array(4 * width * height);
  for (let row = 0, index = 0; row < height; row++) {
    for (let column = 0; column < width; column++) {
      const east = sobel(column, row, 0), south = sobel(column, row, 1);
      const concavity = broad(column, row, 0) + 0.25 * Math.max(-(east.fall + south.fall), 0);
      texels[index++] = half(east.rise);
      texels[index++] = half(-south.rise);
      texels[index++] = half(1 / (1 + 0.9 * concavity));
      texels[index++] = half(broad(column, row, 1));
    }
  }
  return texels;
}
