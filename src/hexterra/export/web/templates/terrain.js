// The terrain page. Its shaders are the renderer's; this gives them meshes, and all that depends on the eye.

import { BoxGeometry } from 'three';
import { addFigure } from 'figure';
import { Ground } from 'ground';
import { Orbit } from 'orbit';
import { addPostMaps } from 'posts';
import { Stage } from 'stage';
import { unpackMesh } from 'unpack';

const WALL_SMOOTHING_CELLS = 5;

const nearerBy = (pixels) => ({ polygonOffset: true, polygonOffsetFactor: -pixels, polygonOffsetUnits: -8 * pixels });

export async function start(data) {
  let updateFigure;
  const stage = await Stage.create(data, {
    advance: (tookMs) => orbit.advance(tookMs),
    draw(eye) {
      stage.set(eyeUniforms(data, eye));
      updateFigure?.();
      stage.render();
    },
  });
  await addPostMaps(stage, data.posts);
  const geometry = await unpackMesh(data.mesh);
  const water = data.water && (await unpackMesh(data.water));
  const ground = new Ground(geometry, data, water);
  const orbit = new Orbit(stage, ground, data);
  const cellM = data.uniforms.map_step * data.uniforms.cell_m[0];

  // Depth goes first, so that each pixel is shaded once.
  stage.add(geometry, 'ground', { fragmentShader: 'void main() {}', colorWrite: false }).renderOrder = -1;
  stage.add(geometry, 'ground');
  if (data.shaders.wall) stage.add(ground.walls(data.floor, WALL_SMOOTHING_CELLS * cellM), 'wall');
  if (water) addWater(stage, water, data);
  updateFigure = await addFigure(stage, ground, data);

  // A view has a pose for each shape of window, which is kept to until the user moves the camera.
  let chosen;
  const isTall = matchMedia('(orientation: portrait)');
  function choose(view, seconds) {
    chosen = view;
    orbit.flyTo(view.poses[isTall.matches ? 1 : 0], seconds);
  }
  isTall.onchange = () => chosen && choose(chosen, 0);
  for (const view of data.views) {
    const button = Object.assign(document.createElement('button'), { className: 'plate', textContent: view.name });
    button.onclick = () => choose(view);
    document.querySelector('nav').append(button);
  }
  orbit.controls.addEventListener('start', () => {
    chosen = null;
    document.querySelector('#hint').classList.add('read');
  });
  choose(data.views[0], 0);
  window.hexterra = { camera: stage.camera, controls: orbit.controls };
}

// The top wins over ground that strays just above it, and the sides give way to the walls. Any more
// than a fraction of a pixel would let the bed show through them.
function addWater(stage, top, { size, floor, shaders }) {
  stage.add(top, 'water', nearerBy(1));
  top.computeBoundingBox();
  const water = top.boundingBox.max.z;
  const sides = new BoxGeometry(...size, Math.max(water - floor, 0)).translate(0, 0, (water + floor) / 2);
  sides.setDrawRange(0, 24);
  stage.add(sides, 'water', { defines: { SIDES: 1 }, ...nearerBy(-0.3) });
  if (shaders.wall) stage.add(sides, 'wall', { defines: { SIDES: 1 }, ...nearerBy(-0.15) });
}

// The eye's place among the posts is split here, in float64.
function eyeUniforms({ uniforms }, eye) {
  const post = [0, 1].map((axis) => eye[axis] / uniforms.cell_m[axis] + uniforms.last_post[axis] / 2);
  return { eye_cell: post.map(Math.floor), eye_in_cell: post.map((p) => p - Math.floor(p)) };
}
