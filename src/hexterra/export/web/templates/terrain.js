// The terrain page. Its shaders are the renderer's; this gives them meshes, and all that depends on the eye.

import { BoxGeometry, PlaneGeometry } from 'three';
import { Ground } from 'ground';
import { Orbit } from 'orbit';
import { Stage } from 'stage';
import { unpackMesh } from 'unpack';

const HEX_REPEATS = [2 * Math.sqrt(3), 2 * Math.sqrt(3), 2, 2];

export async function start(data) {
  const stage = await Stage.create(data, {
    advance: (tookMs) => orbit.advance(tookMs),
    draw(eye) {
      stage.set(eyeUniforms(data, eye));
      stage.renderer.render(stage.scene, stage.camera);
    },
  });
  const geometry = await unpackMesh(data.mesh);
  const ground = new Ground(geometry, data);
  const orbit = new Orbit(stage, ground, data);

  // Depth goes first, so that each pixel is shaded once.
  stage.add(geometry, 'ground', { fragmentShader: 'void main() {}', colorWrite: false }).renderOrder = -1;
  stage.add(geometry, 'ground');
  if (data.shaders.wall) stage.add(ground.walls(data.floor), 'wall');
  if (data.shaders.water) addWater(stage, data);

  const poseOf = (view) => view.poses[innerWidth < innerHeight ? 1 : 0];
  for (const view of data.views) {
    const button = Object.assign(document.createElement('button'), { className: 'plate', textContent: view.name });
    button.onclick = () => orbit.flyTo(poseOf(view));
    document.querySelector('nav').append(button);
  }
  orbit.controls.addEventListener('start', () => document.querySelector('#hint').classList.add('read'));
  orbit.flyTo(poseOf(data.views[0]), 0);
  window.hexterra = { camera: stage.camera, controls: orbit.controls };
}

// The top wins over ground that strays just above it, and the sides give way to the walls.
function addWater(stage, { size, floor, water, shaders }) {
  const offset = (pixels) => ({ polygonOffset: true, polygonOffsetFactor: pixels, polygonOffsetUnits: 4 * pixels });
  stage.add(new PlaneGeometry(...size, 64, 64).translate(0, 0, water), 'water', offset(-1));
  const sides = new BoxGeometry(...size, Math.max(water - floor, 0)).translate(0, 0, (water + floor) / 2);
  sides.setDrawRange(0, 24);
  stage.add(sides, 'water', { defines: { SIDES: 1 }, ...offset(2) });
  if (shaders.wall) stage.add(sides, 'wall', { defines: { SIDES: 1 }, ...offset(1) });
}

function eyeUniforms({ size, heights: [low, high], floor, water, lattices, uniforms }, eye) {
  const [x, y, z] = eye;
  const post = [x, y].map((m, axis) => m / uniforms.cell_m[axis] + uniforms.last_post[axis] / 2);
  // From outside, the terrain is a model on a table, and the air between is thinned.
  const outside = [Math.abs(x) - size[0] / 2, Math.abs(y) - size[1] / 2, Math.max(low - z, z - high)];
  const thinning = 1 + (4 * Math.hypot(...outside.map((m) => Math.max(m, 0)))) / Math.max(...size);
  const values = {
    eye_cell: post.map(Math.floor),
    eye_in_cell: post.map((p) => p - Math.floor(p)),
    haze_per_m: uniforms.haze_per_m.map((density) => density / thinning),
    water_low_eye: [-size[0] / 2 - x, -size[1] / 2 - y, floor - z],
    water_high_eye: [size[0] / 2 - x, size[1] / 2 - y, water - z],
  };
  // The eye's place in each lattice is split here, in float64, so that textures stay sharp anywhere.
  for (const [name, scales] of Object.entries(lattices)) {
    const repeats = scales.flatMap((tilesPerM) => [x, y, y, z].map((m, i) => m * tilesPerM * HEX_REPEATS[i]));
    values[`${name}_eye_whole`] = repeats.map((count) => Math.floor(count) | 0);
    values[`${name}_eye_part`] = repeats.map((count, i) => (count - Math.floor(count)) / HEX_REPEATS[i % 4]);
  }
  return values;
}
