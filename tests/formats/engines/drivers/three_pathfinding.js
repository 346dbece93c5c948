import { Triangle, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { OBJLoader } from 'three/addons/loaders/OBJLoader.js';
import { Pathfinding } from 'three-pathfinding';

import { answerAll } from './answers.js';

async function fromGlb(bytes) {
  const { scene } = await new GLTFLoader().parseAsync(bytes.buffer, '');
  return scene;
}

await answerAll(async (bytes) => {
  const text = new TextDecoder().decode(bytes);
  const scene = text.startsWith('glTF') ? await fromGlb(bytes) : new OBJLoader().parse(text);
  const pathfinding = new Pathfinding();
  pathfinding.setZoneData('level', Pathfinding.createZone(scene.getObjectByName('navmesh').geometry));

  const { vertices, groups } = pathfinding.zones.level;
  const faces = groups.flat().map((node) => new Triangle(...node.vertexIds.map((id) => vertices[id])));
  const ranges = faces.map(({ a, b, c }) => [Math.min(a.x, b.x, c.x) - 0.1, Math.max(a.x, b.x, c.x) + 0.1]);

  /** The library has no query for the nearest ground, so its own rounded triangles are searched. */
  function groundAt(point) {
    const near = faces.filter((face, i) => ranges[i][0] < point.x && point.x < ranges[i][1] && face.getArea() > 0);
    const places = near.map((face) => face.closestPointToPoint(point, new Vector3()));
    return places.reduce((best, place) => (place.distanceTo(point) < best.distanceTo(point) ? place : best));
  }

  return (...ends) => {
    const [start, goal] = ends.map((end) => groundAt(new Vector3().copy(end)));
    const path = pathfinding.findPath(start, goal, 'level', pathfinding.getGroup('level', start, true));
    return { path: path && [start, ...path], ground: start };
  };
});
