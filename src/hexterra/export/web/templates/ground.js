// The terrain's mesh as solid ground: its height, where a ray meets it, and the walls under its border.

import { BufferGeometry, Float32BufferAttribute, MathUtils, Vector3 } from 'three';

const BINS = 192;
const MOST_SMOOTHING_STEPS = 4;

export class Ground {
  #bins = Array.from({ length: BINS * BINS }, () => []);

  constructor(geometry, { size, heights }, water) {
    Object.assign(this, { size, points: geometry.attributes.position.array, faces: geometry.index.array });
    this.lowest = heights[0];
    this.water = water && new Ground(water, { size, heights: [-Infinity] });
    for (let face = 0; face < this.faces.length; face += 3) {
      const [columns, rows] = [0, 1].map((axis) => this.#corners(face, axis).map((m) => this.#bin(m, axis)));
      for (let row = Math.min(...rows); row <= Math.max(...rows); row++) {
        for (let column = Math.min(...columns); column <= Math.max(...columns); column++) {
          this.#bins[row * BINS + column].push(face);
        }
      }
    }
  }

  #corners(face, axis) {
    return [0, 1, 2].map((corner) => this.points[3 * this.faces[face + corner] + axis]);
  }

  #bin(metres, axis) {
    return MathUtils.clamp(Math.floor((metres / this.size[axis] + 0.5) * BINS), 0, BINS - 1);
  }

  // Of the ground or the water. Past the border, it falls away as a ramp that lifts an eye over the wall.
  heightAt({ x: eastM, y: northM }) {
    const [x, y] = [eastM, northM].map((m, axis) => MathUtils.clamp(m, -this.size[axis] / 2, this.size[axis] / 2));
    const waterZ = this.water?.heightAt({ x, y }) ?? -Infinity;
    for (const face of this.#bins[this.#bin(y, 1) * BINS + this.#bin(x, 0)]) {
      const [xs, ys] = [this.#corners(face, 0), this.#corners(face, 1)];
      const areas = [[1, 2], [2, 0], [0, 1]].map(([i, j]) => (xs[i] - x) * (ys[j] - y) - (xs[j] - x) * (ys[i] - y));
      const whole = areas[0] + areas[1] + areas[2];
      if (Math.min(...areas) < -1e-4 * whole) continue;
      const z = this.#corners(face, 2).reduce((sum, corner, i) => sum + (corner * areas[i]) / whole, 0);
      return Math.max(z - Math.hypot(eastM - x, northM - y), Math.min(z, this.lowest), waterZ);
    }
    return Math.max(this.lowest, waterZ);
  }

  // The first point of the terrain along a ray, if there is one within reach.
  hit(ray, reachM) {
    const point = new Vector3();
    const isUnder = (metres) => ray.at(metres, point).z < this.heightAt(point);
    const isOver = () => 2 * Math.abs(point.x) <= this.size[0] && 2 * Math.abs(point.y) <= this.size[1];
    for (let before = 0, after = 1e-6 * reachM; after < reachM; before = after, after *= 1.01) {
      if (!isUnder(after) || !isOver()) continue;
      for (let halving = 0; halving < 12; halving++) {
        const middle = (before + after) / 2;
        [before, after] = isUnder(middle) ? [before, middle] : [middle, after];
      }
      return point;
    }
    return null;
  }

  // A quad down to the floor, under each edge that only one face has. Its normal is that of a stretch of the
  // border at least `smoothingM` long, so that a staircase is lit as one wall.
  walls(floorZ, smoothingM) {
    const { points, faces } = this;
    const next = (i) => faces[i % 3 === 2 ? i - 2 : i + 1];
    const key = (from, to) => from * points.length + to;
    const unpaired = new Map();
    faces.forEach((from, i) => unpaired.delete(key(next(i), from)) || unpaired.set(key(from, next(i)), [from, next(i)]));
    const edges = [...unpaired.values()];
    const [after, before] = [new Map(edges), new Map(edges.map(([from, to]) => [to, from]))];
    const point = (index) => [...points.subarray(3 * index, 3 * index + 3)];
    const outward = (from, to) => new Vector3(point(to)[1] - point(from)[1], point(from)[0] - point(to)[0], 0);
    const [corners, normals] = [[], []];
    for (let [from, to] of edges) {
      const [a, b] = [point(from), point(to)];
      const [underA, underB] = [a, b].map(([x, y]) => [x, y, floorZ]);
      corners.push(...a, ...underA, ...b, ...b, ...underA, ...underB);
      let normal = outward(from, to);
      for (let step = 0; step < MOST_SMOOTHING_STEPS && normal.length() < smoothingM; step++) {
        [from, to] = [before.get(from), after.get(to)];
        if (outward(from, to).dot(normal) <= 0) break; // The border of a small hole soon turns back.
        normal = outward(from, to);
      }
      normal.normalize();
      for (let corner = 0; corner < 6; corner++) normals.push(...normal);
    }
    return new BufferGeometry()
      .setAttribute('position', new Float32BufferAttribute(corners, 3))
      .setAttribute('normal', new Float32BufferAttribute(normals, 3));
  }
}
