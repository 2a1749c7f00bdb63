// Hex-tiling for three.js 0.170 and later, written by `hexterra web --module`. MIT licence.
// After Mikkelsen 2022, "Practical Real-Time Hex-Tiling".
//
//   import { hexTile } from './hex-tiling.js';
//   const tiling = hexTile(material);   // a MeshStandardMaterial whose maps repeat
//   tiling.rotation = 0.2;              // shows in the next frame

import { LinearFilter, NearestFilter, RepeatWrapping, ShaderChunk } from 'three';

/** The lattice and the blend, for shaders of your own. */
export const hexTilingGlsl = `/* materials/hex_tiling.glsl */`;

const mapsGlsl = `/* three_maps.glsl */`;

// Each map's chunk in three.js, and the function that takes over its read.
const MAPS = {
  map: ['map_fragment', 'hex_color'],
  normalMap: ['normal_fragment_maps', 'hex_normal'],
  roughnessMap: ['roughnessmap_fragment', 'hex_data'],
  metalnessMap: ['metalnessmap_fragment', 'hex_data'],
  emissiveMap: ['emissivemap_fragment', 'hex_data'],
  aoMap: ['aomap_fragment', 'hex_data'],
};
const DEFAULTS = { rotation: 1, exponent: 7, contrast: 0.6, keepVariance: true, period: [0, 0], showWeights: false };
const settingsOf = new WeakMap();

/**
 * Turn hex-tiling on in a material. Set an `onBeforeCompile` of your own before this call.
 *
 * @param {import('three').MeshStandardMaterial} material
 * @param {object} [options]
 * @param {number} [options.rotation=1] How far a cell may turn: 0 for bricks, 1 for any angle.
 * @param {number} [options.exponent=7] Higher gives narrower borders between cells, from 1 to 32.
 * @param {number} [options.contrast=0.6] How far borders lean to the brighter cell, from 0 to 1.
 * @param {boolean} [options.keepVariance=true] Restore the contrast that blending loses.
 * @param {number[]} [options.period=[0, 0]] Repeats across and up one tile, for offsets to snap to.
 * @param {boolean} [options.showWeights=false] Draw the cells' weights as red, green and blue.
 * @returns The same options, live: change one, and the next frame shows it.
 */
export function hexTile(material, options = {}) {
  if (material?.isNodeMaterial) throw new TypeError('hexTile needs WebGLRenderer, and cannot change a node material.');
  if (!material?.isMeshStandardMaterial) throw new TypeError('hexTile takes a MeshStandardMaterial.');
  const unknown = Object.keys(options).find((name) => !(name in DEFAULTS));
  if (unknown) throw new TypeError(`hexTile has no option ${unknown}; it has ${Object.keys(DEFAULTS).join(', ')}.`);
  if (!settingsOf.has(material)) settingsOf.set(material, hook(material));
  return Object.assign(settingsOf.get(material), options);
}

function hook(material) {
  const settings = Object.seal(structuredClone(DEFAULTS));
  const live = (read) => ({ get value() { return read(settings); } });
  const { onBeforeCompile, customProgramCacheKey } = material;

  material.onBeforeCompile = function (shader, renderer) {
    onBeforeCompile.call(this, shader, renderer);
    const maps = tiledMaps(this);
    if (!maps.length) return console.warn('hexTile: no map repeats. Set its wrapS and wrapT to RepeatWrapping.');
    shader.fragmentShader = patched(shader.fragmentShader, maps);
    Object.assign(shader.uniforms, {
      hex_tiling: live((s) => [s.rotation, s.exponent, s.contrast, +s.keepVariance]),
      hex_period: live((s) => s.period),
      hex_show_weights: live((s) => +s.showWeights),
    });
  };
  material.customProgramCacheKey = function () {
    return [customProgramCacheKey.call(this), onBeforeCompile, tiledMaps(this)].join();
  };
  material.needsUpdate = true;
  return settings;
}

// A map that is clamped, or has UVs of its own, is made for the model, as baked occlusion is. It stays put.
function tiledMaps(material) {
  const repeats = (map) => map?.wrapS === RepeatWrapping && map.wrapT === RepeatWrapping;
  const mipmapped = (map) => ![LinearFilter, NearestFilter].includes(map.minFilter);
  const names = Object.keys(MAPS).filter((name) => repeats(material[name]));
  return names
    .filter((name) => material[name].channel === material[names[0]].channel)
    .map((name) => [name, mipmapped(material[name])]);
}

function patched(source, maps) {
  const start = source.search(/void\s+main\s*\(/);
  let main = source.slice(start, source.lastIndexOf('}'));
  for (const [name, mipmapped] of maps) {
    const [chunk, read] = MAPS[name];
    const plainRead = new RegExp(`texture(?:2D)?\\(\\s*${name}\\s*,\\s*(\\w+)\\s*\\)`, 'g');
    main = main.replace(`#include <${chunk}>`, ShaderChunk[chunk]);
    main = main.replace(plainRead, `${read}(${name}, $1, ${mipmapped})`);
  }
  return `${source.slice(0, start)}
${hexTilingGlsl}
${mapsGlsl}
uniform bool hex_show_weights;
${main}
  if (hex_show_weights) gl_FragColor.rgb = hex_weights_view();
}`;
}
