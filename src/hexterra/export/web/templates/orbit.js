// Mouse, touch and keys. The camera turns about the ground that it looks at, and stays above it.

import { MathUtils, Ray, Raycaster, Vector2, Vector3 } from 'three';
import { OrbitControls } from 'orbit-controls';

const EYE_LEVEL_M = 1.7;
const GLIDE_MS = 70;
const MOST_POLAR_ANGLE = 0.7 * Math.PI; // From straight above the target, unless a view looks up more steeply.
const FLIGHT_S = 1.4;
const LEAST_STEP = 1e-4; // Of the distance to the target. After a smaller step, the camera is at rest.

export class Orbit {
  #isAdvancing = false;
  #lastEye = new Vector3();

  constructor(stage, ground, { size, heights }) {
    const spanM = Math.max(...size, heights[1] - heights[0]);
    const eyeLevelM = Math.min(EYE_LEVEL_M, spanM / 500);
    const controls = Object.assign(new OrbitControls(stage.camera, stage.canvas), {
      enableDamping: true,
      screenSpacePanning: false,
      rotateSpeed: 0.5,
      zoomSpeed: 2.5,
      keyPanSpeed: 25,
      minDistance: eyeLevelM,
      maxDistance: 15 * spanM,
      cursor: new Vector3(0, 0, (heights[0] + heights[1]) / 2),
      maxTargetRadius: spanM,
      maxPolarAngle: MOST_POLAR_ANGLE,
    });
    Object.assign(this, { stage, ground, controls, spanM, eyeLevelM });
    controls.listenToKeyEvents(window);
    controls.addEventListener('change', () => this.#isAdvancing || stage.redraw());
    controls.addEventListener('start', () => this.#grab());
    // A pinch should follow the fingers, while one notch of a wheel should cover more ground.
    stage.canvas.addEventListener('pointerdown', (event) => (controls.zoomSpeed = event.pointerType === 'touch' ? 1.2 : 2.5));
    stage.canvas.addEventListener('dblclick', (event) => this.#approach(event));
  }

  // Call before each frame.
  advance(tookMs) {
    const { controls, ground, stage: { camera } } = this;
    const eye = camera.position;
    controls.dampingFactor = 1 - Math.exp(-tookMs / GLIDE_MS);
    // The controls may push the eye under the ground in every frame, so their own report of a change is ignored.
    this.#isAdvancing = true;
    controls.update();
    this.#isAdvancing = false;
    const groundZ = ground.heightAt(eye);
    eye.z = Math.max(eye.z, groundZ + this.eyeLevelM);
    camera.lookAt(controls.target);
    if (eye.distanceTo(this.#lastEye) > LEAST_STEP * eye.distanceTo(controls.target)) this.stage.redraw();
    this.#lastEye.copy(eye);
    camera.near = 0.05 * (eye.z - groundZ);
    camera.far = eye.distanceTo(controls.target) + 4 * this.spanM;
  }

  flyTo({ eye, target, ...lens }, seconds = FLIGHT_S) {
    const { controls, stage } = this;
    const to = { eye: new Vector3(...eye), target: new Vector3(...target) };
    // A target far from the terrain is slid along the view axis, to where the controls allow it.
    if (to.target.distanceTo(controls.cursor) > this.spanM) {
      const axis = new Ray(to.eye.clone(), to.target.clone().sub(to.eye).normalize());
      axis.recast(this.spanM / 10).closestPointToPoint(controls.cursor, to.target);
    }
    controls.maxPolarAngle = Math.max(MOST_POLAR_ANGLE, to.eye.clone().sub(to.target).angleTo(stage.camera.up));
    const from = { eye: stage.camera.position.clone(), target: controls.target.clone(), lens: stage.lens };
    stage.animate(seconds, (share) => {
      stage.camera.position.lerpVectors(from.eye, to.eye, share);
      controls.target.lerpVectors(from.target, to.target, share);
      const [fov, aspect] = ['fov', 'aspect'].map((name) => MathUtils.lerp(from.lens[name], lens[name], share));
      stage.lens = { fov, aspect };
    });
  }

  // Moving the pivot along the view axis changes nothing on screen.
  #grab() {
    const { camera } = this.stage;
    this.stage.stopAnimation();
    const point = this.#hit(new Ray(camera.position, camera.getWorldDirection(new Vector3())));
    if (point) this.controls.target.copy(point);
  }

  #approach({ clientX, clientY }) {
    const { camera, canvas, lens } = this.stage;
    const caster = new Raycaster();
    caster.setFromCamera(new Vector2((2 * clientX) / canvas.clientWidth - 1, 1 - (2 * clientY) / canvas.clientHeight), camera);
    const point = this.#hit(caster.ray);
    if (point) this.flyTo({ ...lens, eye: camera.position.clone().lerp(point, 0.7), target: point }, FLIGHT_S / 2);
  }

  #hit(ray) {
    return this.ground.hit(ray, this.stage.camera.far);
  }
}
