// The split-screen study: one camera and one mesh, drawn twice with a scissor.

import * as THREE from 'three';
import { hexTile } from 'hex-tiling';
import { Stage } from 'stage';
import { unpackMesh, unpackTextures } from 'unpack';

const RISE_S = 7;
const RISEN = 0.77;

export async function start(data) {
  const divider = document.querySelector('#divider');
  const form = document.querySelector('form');
  let split;

  const stage = await Stage.create(data, {
    advance() {
      for (const input of form.querySelectorAll('input:not([name=rise])')) {
        tiling[input.name] = input.type === 'range' ? input.valueAsNumber : input.checked;
      }
      tiling.period = tiling.rotation ? data.tiling.period : data.unrotatedPeriod;
      placeCamera(stage, data, form.rise.valueAsNumber);
      for (const output of form.querySelectorAll('output')) {
        const input = output.nextElementSibling;
        output.value = input === form.rise ? `${+stage.camera.position.z.toPrecision(2)} m` : input.value;
      }
    },
    draw() {
      const { renderer, canvas: { width, height } } = stage;
      const middle = Math.round(split * width);
      renderer.setScissorTest(true);
      for (const [material, left, right] of [[plain, 0, middle], [hexed, middle, width]]) {
        field.material = material;
        renderer.setScissor(left, 0, right - left, height);
        renderer.render(stage.scene, stage.camera);
      }
    },
  });

  const anisotropy = isSoftware(stage.renderer.getContext()) ? 1 : 16; // It can stall llvmpipe.
  const maps = await unpackTextures(data.maps);
  for (const map of Object.values(maps)) {
    Object.assign(map, { wrapS: THREE.RepeatWrapping, wrapT: THREE.RepeatWrapping, anisotropy });
    map.repeat.set(1 / data.tile[0], 1 / data.tile[1]);
  }
  const [plain, hexed] = [0, 1].map(() => fieldMaterial(stage, maps));
  const tiling = hexTile(hexed, data.tiling);
  const field = new THREE.Mesh(await unpackMesh(data.mesh));
  field.geometry.computeVertexNormals();
  const places = field.geometry.attributes.position.array.filter((_, i) => i % 3 < 2);
  field.geometry.setAttribute('uv', new THREE.BufferAttribute(places, 2));
  stage.scene.add(field, ...lights(data.uniforms));

  function moveDivider(share) {
    split = THREE.MathUtils.clamp(share, 0, 1);
    divider.style.left = `${100 * split}%`;
    divider.ariaValueNow = Math.round(100 * split);
    stage.redraw();
  }
  stage.canvas.onpointerdown = stage.canvas.onpointermove = (event) => {
    if (!event.buttons) return;
    stage.canvas.setPointerCapture(event.pointerId);
    moveDivider(event.clientX / stage.canvas.clientWidth);
  };
  addEventListener('keydown', ({ key, target }) => {
    if (!form.contains(target)) moveDivider(split + ({ ArrowLeft: -0.02, ArrowRight: 0.02 }[key] ?? 0));
  });
  moveDivider(0.5);

  for (const input of form.querySelectorAll('input:not([name=rise])')) {
    input[input.type === 'range' ? 'value' : 'checked'] = tiling[input.name];
  }
  form.oninput = ({ target }) => {
    document.querySelector('#help').textContent = target.closest('label').title;
    stage.redraw();
  };
  form.rise.oninput = () => stage.stopAnimation();
  stage.animate(RISE_S, (share) => (form.rise.value = RISEN * share));
}

function isSoftware(gl) {
  const name = gl.getExtension('WEBGL_debug_renderer_info')?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER;
  return /llvmpipe|swiftshader/i.test(gl.getParameter(name));
}

// A standard material with a hook of its own, which the module keeps.
function fieldMaterial(stage, maps) {
  const material = new THREE.MeshStandardMaterial(maps);
  material.onBeforeCompile = (shader) => {
    Object.assign(shader.uniforms, stage.uniforms);
    shader.fragmentShader = shader.fragmentShader
      .replace('void main()', `${stage.shaders.field}\nvoid main()`)
      .replace('#include <colorspace_fragment>', 'gl_FragColor.rgb = finished(outgoingLight, -vViewPosition * mat3(viewMatrix));');
  };
  return material;
}

function lights({ sun_direction, sun_light, sky_light_mean, sky_light_slope }) {
  const skyColor = (up) => new THREE.Color(...sky_light_mean.map((mean, i) => mean + up * sky_light_slope[6 + i]));
  const sun = new THREE.DirectionalLight(new THREE.Color(...sun_light), Math.PI);
  const sky = new THREE.HemisphereLight(skyColor(1), skyColor(-1), Math.PI);
  sun.position.set(...sun_direction);
  sky.position.set(0, 0, 1);
  return [sun, sky];
}

function placeCamera(stage, { rise, tile }, share) {
  const place = share * (rise.length - 1);
  const [below, above] = [Math.floor(place), Math.ceil(place)].map((i) => rise[i]);
  const between = (name) => new THREE.Vector3(...below[name]).lerp(new THREE.Vector3(...above[name]), place % 1);
  stage.camera.position.copy(between('eye'));
  stage.camera.lookAt(between('target'));
  Object.assign(stage.camera, { near: 0.2 * tile[0], far: 2000 * tile[0] });
  stage.lens = { fov: below.fov, aspect: innerWidth > innerHeight ? 1 : 0.7 };
}
