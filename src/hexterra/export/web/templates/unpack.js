// Reads what packing.py wrote.
/* global decode, inflate */

import * as THREE from 'three';

const NEAREST = THREE.NearestFilter;

async function integers(packed, Type) {
  const bytes = new Uint8Array(await inflate(packed));
  const values = new Type(bytes.length / Type.BYTES_PER_ELEMENT);
  for (let i = 0, sum = 0; i < values.length; i++) {
    let code = 0;
    for (let byte = 0; byte < Type.BYTES_PER_ELEMENT; byte++) code |= bytes[byte * values.length + i] << (8 * byte);
    values[i] = sum = (sum + ((code >>> 1) ^ -(code & 1))) | 0;
  }
  return values;
}

export async function unpackGrid({ width, steps }) {
  const values = await integers(steps, Int32Array);
  for (let i = width; i < values.length; i++) values[i] += values[i - width];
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
  const corners = await integers(faces, Int32Array);
  const count = corners.length / 3;
  for (let i = count; i < corners.length; i++) corners[i] += corners[i - count];
  return new THREE.BufferGeometry()
    .setAttribute('position', new THREE.BufferAttribute(positions, 3))
    .setIndex(new THREE.BufferAttribute(interleaved(corners, Uint32Array), 1));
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

// Of four bytes or half floats for each texel; or of two floats, which are not filtered.
export function dataTexture(data, { width, height, srgb, mipmaps = false }) {
  return Object.assign(new THREE.DataTexture(data, width, height), {
    type: data instanceof Uint16Array ? THREE.HalfFloatType : THREE.UnsignedByteType,
    colorSpace: srgb ? THREE.SRGBColorSpace : THREE.NoColorSpace,
    magFilter: THREE.LinearFilter,
    minFilter: mipmaps ? THREE.LinearMipmapLinearFilter : THREE.LinearFilter,
    generateMipmaps: mipmaps,
    needsUpdate: true,
    ...(data instanceof Float32Array && { type: THREE.FloatType, format: THREE.RGFormat, magFilter: NEAREST, minFilter: NEAREST }),
  });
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
    textures[name] = dataTexture(await texels(each), each);
  }
  return textures;
}
