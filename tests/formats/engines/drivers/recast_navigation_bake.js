// TRIANGLES LINKS OUT CELLS, as for recast.cpp.
import { readFileSync, writeFileSync } from 'node:fs';
import { exportNavMesh, init } from 'recast-navigation';
import { generateSoloNavMesh, generateTiledNavMesh } from 'recast-navigation/generators';

const [triangles, links, out, cells] = process.argv.slice(2);
const [points, ends] = [triangles, links].map((path) => new Float32Array(new Uint8Array(readFileSync(path)).buffer));
const point = (at) => ({ x: ends[at], y: ends[at + 1], z: ends[at + 2] });
const offMeshConnections = Array.from({ length: ends.length / 6 }, (_, link) => ({
  startPosition: point(6 * link),
  endPosition: point(6 * link + 3),
  radius: 0.6,
  bidirectional: link % 2 === 0,
}));
const settings = { cs: 0.3, ch: 0.2, walkableHeight: 10, walkableClimb: 3, walkableRadius: 2, offMeshConnections };

await init();
const corners = Uint32Array.from({ length: points.length / 3 }, (_, corner) => corner);
const { navMesh } = Number(cells)
  ? generateTiledNavMesh(points, corners, { ...settings, tileSize: Number(cells) })
  : generateSoloNavMesh(points, corners, settings);
writeFileSync(out, exportNavMesh(navMesh));
