// What both pages share: a canvas that is drawn only when something changes, a camera, and the sky.
/* global fail */

import * as THREE from 'three';
import { unpackTextures } from 'unpack';

const SLOW_FRAME_MS = 45;
const QUICK_FRAME_MS = 22;
const REST_MS = 150;
const MOST_PIXELS = 4e6;
const MOST_DEPTH_RATIO = 1e4; // Of far to near. A 24-bit depth then has steps of under a thousandth of the distance.

function createRenderer(canvas) {
  const context = canvas.getContext('webgl2', { stencil: true, antialias: true, alpha: false });
  if (!context) throw new Error('It needs WebGL 2. Turn on hardware acceleration, or try another browser.');
  return Object.assign(new THREE.WebGLRenderer({ canvas, context }), { autoClearColor: false });
}

export class Stage {
  canvas = document.querySelector('canvas');
  renderer = createRenderer(this.canvas);
  scene = new THREE.Scene();
  camera = new THREE.PerspectiveCamera();
  uniforms = {};
  lens = { fov: 50, aspect: 1 }; // A window narrower than `aspect` still shows the view's whole width.
  #sky;
  #movingScale = 1;
  #pending = false;
  #lastMs = -Infinity;
  #restTimer;
  #animation;

  // `advance` runs before each frame, with the milliseconds since the last, and `draw` makes it.
  static async create(data, hooks) {
    const stage = Object.assign(new Stage(), { shaders: data.shaders }, hooks);
    stage.set({ ...data.uniforms, ...(await unpackTextures(data.textures)) });
    stage.camera.up.set(0, 0, 1);
    stage.#sky = stage.add(new THREE.BoxGeometry(), 'sky', { defines: { SKY: 1 }, side: THREE.BackSide });
    stage.#sky.renderOrder = 1;
    stage.renderer.debug.onShaderError = (gl, program, ...shaders) => {
      console.error(gl.getProgramInfoLog(program), ...shaders.map((shader) => gl.getShaderInfoLog(shader)));
      stage.broken = true;
    };
    addEventListener('resize', () => stage.redraw());
    stage.canvas.addEventListener('webglcontextrestored', () => stage.redraw());
    return stage;
  }

  set(values) {
    for (const [name, value] of Object.entries(values)) (this.uniforms[name] ??= {}).value = value;
  }

  // A mesh drawn by one of the renderer's shaders.
  add(geometry, shader, options) {
    const material = new THREE.RawShaderMaterial({
      glslVersion: THREE.GLSL3,
      uniforms: this.uniforms,
      vertexShader: this.shaders.vertex,
      fragmentShader: this.shaders[shader],
      ...options,
    });
    const mesh = Object.assign(new THREE.Mesh(geometry, material), { frustumCulled: false });
    this.scene.add(mesh);
    return mesh;
  }

  // An eye near the ground needs more range than one depth buffer has. Then the far part is drawn first.
  render() {
    const { camera } = this;
    const { near, far } = camera;
    const parts = Math.ceil(Math.log(far / near) / Math.log(MOST_DEPTH_RATIO));
    const distanceAt = (part) => near * (far / near) ** (part / parts);
    for (let part = parts; part > 0; part--) {
      Object.assign(camera, { near: distanceAt(part - 1), far: 1.01 * distanceAt(part) }).updateProjectionMatrix();
      this.#sky.visible = part === parts;
      this.renderer.render(this.scene, camera);
    }
    Object.assign(camera, { near, far }).updateProjectionMatrix();
  }

  // Calls `step` with an eased share from 0 to 1, until it ends or another begins.
  animate(seconds, step) {
    const still = matchMedia('(prefers-reduced-motion: reduce)').matches;
    this.#animation = { step, lengthMs: still ? 0 : 1000 * seconds };
    this.redraw();
  }

  stopAnimation() { this.#animation = null; }

  // Frames in motion shrink until they are quick enough. The one at rest is sharp.
  redraw() {
    clearTimeout(this.#restTimer);
    this.canvas.ariaBusy = 'true';
    if (this.#pending) return;
    this.#pending = true;
    requestAnimationFrame((nowMs) => {
      this.#pending = false;
      const tookMs = Math.max(nowMs - this.#lastMs, 1);
      if (tookMs > SLOW_FRAME_MS && tookMs < Infinity) this.#movingScale = Math.max(0.8 * this.#movingScale, 0.3);
      if (tookMs < QUICK_FRAME_MS) this.#movingScale = Math.min(1.02 * this.#movingScale, 1);
      this.#stepAnimation(nowMs);
      this.advance(tookMs < Infinity ? tookMs : QUICK_FRAME_MS);
      this.#frame(this.#movingScale);
      this.#lastMs = this.#pending ? nowMs : -Infinity;
      if (!this.#pending) this.#restTimer = setTimeout(() => this.#rest(), REST_MS);
    });
  }

  #rest() {
    if (this.#movingScale < 1) this.#frame(1);
    this.canvas.ariaBusy = 'false';
  }

  #stepAnimation(nowMs) {
    const animation = this.#animation;
    if (!animation) return;
    animation.startMs ??= nowMs;
    const share = animation.lengthMs ? Math.min((nowMs - animation.startMs) / animation.lengthMs, 1) : 1;
    animation.step(THREE.MathUtils.smoothstep(share, 0, 1));
    if (share < 1) this.redraw();
    else this.stopAnimation();
  }

  #frame(scale) {
    const { camera, canvas, renderer } = this;
    const { clientWidth, clientHeight } = canvas;
    if (!clientWidth || !clientHeight) return;
    const ratio = scale * Math.min(devicePixelRatio, 2, Math.sqrt(MOST_PIXELS / (clientWidth * clientHeight)));
    const [width, height] = [clientWidth, clientHeight].map((side) => Math.ceil(side * ratio));
    if (width !== canvas.width || height !== canvas.height) renderer.setSize(width, height, false);

    camera.aspect = clientWidth / clientHeight;
    // When a phone is turned sideways, a view that was framed for it upright keeps its scale.
    const widening = Math.max(this.lens.aspect / camera.aspect, camera.aspect > 1 ? Math.min(this.lens.aspect, 1) : 1);
    const tangent = Math.tan((this.lens.fov * Math.PI) / 360) * widening;
    camera.fov = (Math.atan(tangent) * 360) / Math.PI;
    camera.updateProjectionMatrix();
    // The GPU subtracts the eye in float32, so all that depends on the eye starts from the same bits.
    const eye = camera.position.toArray().map(Math.fround);
    this.set({
      eye_anchor: eye.map(Math.floor),
      eye_from_anchor: eye.map((m) => m - Math.floor(m)),
      eye_xy: eye.slice(0, 2),
      eye_z: eye[2],
      view_axis: camera.getWorldDirection(new THREE.Vector3()),
      pixel_size: (2 * tangent) / height,
    });
    this.draw(eye);
    if (this.broken) fail('This browser cannot compile the shaders of this page.');
    else document.body.classList.add('ready');
  }
}
