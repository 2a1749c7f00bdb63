// Makes the maps of elevations and of slopes from the heights, which take far less room in the page.

import * as THREE from 'three';
import { dataTexture, unpackGrid } from 'unpack';

const COVERING_VERTEX = 'in vec3 position; void main() { gl_Position = vec4(position, 1.0); }';

export async function addPostMaps(stage, { units, unitM, holes }) {
  const { width, height } = units;
  const posts = new Float32Array(2 * width * height);
  (await unpackGrid(units)).forEach((count, post) => (posts[2 * post] = count * unitM));
  (await unpackGrid(holes)).forEach((isHole, post) => (posts[2 * post + 1] = isHole));
  stage.set({ elevation_map: dataTexture(posts, { width, height }) });
  stage.set({ slope_map: dataTexture(drawSlopes(stage, width, height), { width, height, mipmaps: true }) });
}

// They are read back, so that they outlast a lost context.
function drawSlopes(stage, width, height) {
  const { renderer } = stage;
  const target = new THREE.WebGLRenderTarget(width, height, {
    format: THREE.RGBAIntegerFormat,
    type: THREE.UnsignedShortType,
    minFilter: THREE.NearestFilter,
    magFilter: THREE.NearestFilter,
    depthBuffer: false,
  });
  const square = stage.add(new THREE.PlaneGeometry(2, 2), 'slopes', { vertexShader: COVERING_VERTEX }).removeFromParent();
  renderer.setRenderTarget(target);
  renderer.render(square, stage.camera);
  const gl = renderer.getContext();
  const halves = new Uint32Array(4 * width * height);
  gl.readPixels(0, 0, width, height, gl.RGBA_INTEGER, gl.UNSIGNED_INT, halves);
  renderer.setRenderTarget(null);
  target.dispose();
  return new Uint16Array(halves);
}
