// A user's own three.js scene: a square of `tiles` tiles from uv (0, 0), seen from straight above.

import * as THREE from 'three';
import { hexTile } from 'hex-tiling';

const renderer = new THREE.WebGLRenderer();
renderer.shadowMap.enabled = true;

// `changes` are set one after the other, each with its own picture.
export async function draw(options) {
  const { maps, side = 256, tiles = 2, tiling = {}, changes = [{}], output, sun, flipY = true } = options;
  const material = new THREE.MeshStandardMaterial();
  material.normalScale.y = options.green ?? 1;
  for (const [name, url] of Object.entries(maps)) {
    const map = (material[name] = await new THREE.TextureLoader().loadAsync(url));
    const wrap = options.clamped?.includes(name) ? THREE.ClampToEdgeWrapping : THREE.RepeatWrapping;
    Object.assign(map, { flipY, wrapS: wrap, wrapT: wrap, colorSpace: name === 'map' ? 'srgb' : '' });
    map.repeat.set(tiles, tiles * (map.image.width / map.image.height));
    map.offset.set(...(options.offset ?? [0, 0]));
    if (options.mipmaps === false) Object.assign(map, { generateMipmaps: false, minFilter: THREE.LinearFilter });
  }
  if (output) {
    material.onBeforeCompile = (shader) => {
      shader.fragmentShader = shader.fragmentShader.replace('#include <dithering_fragment>', `gl_FragColor.rgb = ${output};`);
    };
    material.customProgramCacheKey = () => output;
  }
  const live = tiling ? hexTile(material, tiling) : {};

  const geometry = new THREE.PlaneGeometry(2, 2);
  if (options.tangents) geometry.computeTangents();
  if (!flipY) geometry.attributes.uv.array.forEach((value, i, uv) => (uv[i] = i % 2 ? 1 - value : value));
  const scene = new THREE.Scene().add(Object.assign(new THREE.Mesh(geometry, material), { receiveShadow: true }));
  if (sun) {
    const light = Object.assign(new THREE.DirectionalLight('white', 3), { castShadow: true });
    light.position.set(...sun);
    scene.add(light);
  }
  if (options.awning) {
    const awning = new THREE.Mesh(new THREE.BoxGeometry(2, 4, 0.1).translate(-1, 0, 3));
    scene.add(Object.assign(awning, { castShadow: true }));
  }
  if (options.fog) scene.fog = new THREE.Fog('blue', 0, 2);
  const camera = new THREE.OrthographicCamera(-1, 1, 1, -1);
  camera.position.z = 1;
  renderer.setSize(side, side);
  return changes.map((change) => {
    Object.assign(live, change);
    renderer.render(scene, camera);
    return renderer.domElement.toDataURL();
  });
}
