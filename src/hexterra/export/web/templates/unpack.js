// Reads what packing.py wrote.
/* global decode, inflate */

import * as THREE from 'three';

const NEAREST = THREE.NearestFilter;

async function integers(packed, Type) {
  const values = new Type(await inflate(packed));
  for (let i = 1; i < values.length; i++) values[i] += values[i - 1];
  return values;
}

// From all the x, all the y and all the z, to x, y and z in turn.
function interleaved(planes, Type, convert = (value) => value) {
  const count = planes.length / 3;
  return new Type(planes.length).map((_, i) => convert(planes[(i % 3) * count + Math.floor(i / 3)], i % 3));
}

export async function unpackMesh({ low, step, vertices, faces }) {
  const metres = (count, axis) => low[axis] + count * step[axis];
  const positions = interleaved(await integers(vertices, Int32Array), Float32Array, metres);
  return new THREE.BufferGeometry()
    .setAttribute('position', new THREE.BufferAttribute(positions, 3))
    .setIndex(new THREE.BufferAttribute(interleaved(await integers(faces, Int32Array), Uint32Array), 1));
}

// Exact floats come in pairs. Every other texture gets four channels, and a grey one is repeated.
async function texels({ width, height, srgb, images, bytes, halves, floats, tables }) {
  if (floats) return new Float32Array((await integers(floats, Uint32Array)).buffer);
  const count = width * height;
  const result = halves || tables ? new Uint16Array(4 * count) : new Uint8Array(4 * count).fill(255);
  const fill = (channel, read) => {
    for (let i = 0; i < count; i++) result[4 * i + channel] = read(i);
  };
  if (images) {
    const canvas = Object.assign(document.createElement('canvas'), { width, height });
    const context = canvas.getContext('2d', { willReadFrequently: true });
    for (const [number, image] of images.entries()) {
      context.drawImage(await createImageBitmap(await (await decode(image)).blob()), 0, 0);
      const { data } = context.getImageData(0, 0, width, height);
      if (number === 0) result.set(data);
      else fill(srgb ? 3 : number, (i) => data[4 * i + 1]);
    }
    return result;
  }
  const planes = await (halves ? integers(halves, Uint16Array) : integers(bytes, Uint8Array));
  const channels = planes.length / count;
  for (let channel = 0; channel < Math.max(channels, 3); channel++) {
    const plane = Math.min(channel, channels - 1);
    fill(channel, tables ? (i) => tables[plane][planes[plane * count + i]] : (i) => planes[plane * count + i]);
  }
  return result;
}

export async function unpackTextures(packed) {
  const textures = {};
  for (const [name, each] of Object.entries(packed)) {
    if (each.words) {
      const words = new Uint32Array(await inflate(each.words));
      textures[name] = new THREE.DataTexture(words, each.width, each.height, THREE.RedIntegerFormat, THREE.UnsignedIntType);
      textures[name].needsUpdate = true;
      continue;
    }
    const data = await texels(each);
    textures[name] = Object.assign(new THREE.DataTexture(data, each.width, each.height), {
      type: data instanceof Uint16Array ? THREE.HalfFloatType : THREE.UnsignedByteType,
      colorSpace: each.srgb ? THREE.SRGBColorSpace : THREE.NoColorSpace,
      magFilter: THREE.LinearFilter,
      minFilter: each.mipmaps ? THREE.LinearMipmapLinearFilter : THREE.LinearFilter,
      generateMipmaps: each.mipmaps,
      needsUpdate: true,
      ...(each.floats && { type: THREE.FloatType, format: THREE.RGFormat, magFilter: NEAREST, minFilter: NEAREST }),
    });
  }
  return textures;
}
