// A scene's lines, labels and legends. Users' text goes in as `textContent`, and never as HTML.
/* global inflate */

import * as THREE from 'three';

const LEADERS_PX = [20, 42, 64];
const SIGHT_STEPS = 40;

function element(parent, tag, properties = {}, style = {}) {
  const child = parent.appendChild(Object.assign(document.createElement(tag), properties));
  Object.assign(child.style, style);
  return child;
}

// Returns what must run before each frame.
export async function addFigure(stage, ground, { figure, uniforms }) {
  const biasM = 0.5 * uniforms.map_step * uniforms.cell_m[0];
  // Each line's material copies the list of uniforms, so all that it reads must be listed by now.
  stage.set({ line_scale: 1, canvas_px: [1, 1], line_bias_m: biasM, eye_xy: [0, 0], eye_z: 0, pixel_size: 1 });
  for (const strokes of figure.strokes) await addStrokes(stage, ground, strokes);
  const aside = document.querySelector('aside');
  for (const legend of figure.legends) addLegend(aside, legend);
  if (figure.notes.length) element(aside, 'p', { className: 'plate', textContent: figure.notes.join('\n') });
  const labels = figure.labels.map(({ text, point: [x, y] }) => ({
    box: element(document.querySelector('#labels'), 'span', { textContent: text }),
    point: new THREE.Vector3(x, y, ground.heightAt({ x, y })),
  }));

  return () => {
    const { width, height, clientWidth } = stage.canvas;
    const scale = width / clientWidth;
    const contours = uniforms.contour_interval_and_width?.map((value, i) => (i % 2 ? value * scale : value));
    stage.set({ line_scale: scale, canvas_px: [width, height], contour_interval_and_width: contours });
    placeLabels(labels, stage.camera, ground);
  };
}

async function addStrokes(stage, ground, { places, colors, passes, isTranslucent }) {
  const xy = new Float32Array(await inflate(places));
  const ends = new THREE.InstancedInterleavedBuffer(new Float32Array(1.5 * xy.length), 6);
  for (let i = 0; 2 * i < xy.length; i++) {
    const [x, y] = xy.subarray(2 * i);
    ends.array.set([x, y, ground.heightAt({ x, y })], 3 * i);
  }
  const geometry = new THREE.InstancedBufferGeometry()
    .copy(new THREE.PlaneGeometry(2, 2))
    .setAttribute('segment_start', new THREE.InterleavedBufferAttribute(ends, 3, 0))
    .setAttribute('segment_end', new THREE.InterleavedBufferAttribute(ends, 3, 3))
    .setAttribute('segment_color', new THREE.InstancedBufferAttribute(new Uint8Array(await inflate(colors)), 4, true));
  geometry.instanceCount = xy.length / 4;
  for (const [radius, color] of passes) {
    const uniforms = { ...stage.uniforms, line_radius: { value: radius }, line_color: { value: color ?? [0, 0, 0, 0] } };
    uniforms.line_least_coverage = { value: isTranslucent ? 0.5 : 0 };
    const options = { uniforms, vertexShader: stage.shaders.line_vertex, transparent: true, depthWrite: false };
    // Segments overlap, so the stencil lets each pass of a translucent line paint a pixel only once.
    const once = { stencilWrite: true, stencilFunc: THREE.NotEqualStencilFunc, stencilZPass: THREE.ReplaceStencilOp };
    if (isTranslucent) Object.assign(options, once, { stencilRef: (stage.scene.children.length % 255) + 1 });
    stage.add(geometry, 'line', options).renderOrder = stage.scene.children.length;
  }
}

function addLegend(parent, { title, colors, ticks, names }) {
  const plate = element(parent, 'figure', { className: 'plate' });
  element(plate, 'figcaption', { textContent: title });
  if (names) {
    for (const [i, name] of names.entries()) {
      element(plate, 'div', { className: 'swatch', textContent: name }, { borderColor: colors[i] });
    }
    return;
  }
  const bar = element(plate, 'div', { className: 'bar' }, { background: `linear-gradient(to right, ${colors})` });
  for (const [share, text] of ticks) element(bar, 'span', { textContent: text }, { left: `${100 * share}%` });
}

// In order of rank, each takes the shortest leader on which it overlaps nothing. The style sheet fades them.
function placeLabels(labels, camera, ground) {
  if (!labels.length) return;
  camera.updateMatrixWorld();
  const taken = [...document.querySelectorAll('h1, aside > *, nav')].map((each) => each.getBoundingClientRect());
  const overlaps = (a) => taken.some((b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom);
  for (const label of labels) label.size ??= [label.box.offsetWidth, label.box.offsetHeight];
  for (const { box, point, size: [width, height] } of labels) {
    const clip = point.clone().project(camera);
    const [x, y] = [((1 + clip.x) / 2) * innerWidth, ((1 - clip.y) / 2) * innerHeight];
    const boxesAt = (px) => [new DOMRect(x - width / 2, y - px - height, width, height), new DOMRect(x - 1, y - px, 2, px)];
    const leader = Math.max(...clip.toArray().map(Math.abs)) < 1 && LEADERS_PX.find((px) => !boxesAt(px).some(overlaps));
    const isShown = Boolean(leader) && isInSight(point, camera.position, ground);
    box.classList.toggle('shown', isShown);
    if (!isShown) continue;
    taken.push(...boxesAt(leader));
    box.style.translate = `${x - width / 2}px ${y - leader - height}px`;
    box.style.setProperty('--leader', `${leader - 4}px`);
  }
}

// The steps are finest near the point, and the line of sight starts a little above it.
function isInSight(point, eye, ground) {
  const start = point.clone().setZ(point.z + 0.004 * point.distanceTo(eye));
  const place = new THREE.Vector3();
  for (let step = 1; step < SIGHT_STEPS; step++) {
    if (place.lerpVectors(start, eye, (step / SIGHT_STEPS) ** 2).z < ground.heightAt(place)) return false;
  }
  return true;
}
