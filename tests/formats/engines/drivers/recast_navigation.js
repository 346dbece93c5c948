import { init, importNavMesh, NavMeshQuery } from 'recast-navigation';

import { answerAll } from './answers.js';

await answerAll(async (bytes) => {
  await init();
  const { navMesh } = importNavMesh(bytes);
  const query = new NavMeshQuery(navMesh, { maxNodes: 65535 });
  query.defaultQueryHalfExtents = { x: 0.5, y: 0.5, z: 0.5 };

  return (start, goal) => {
    const { path } = query.computePath(start, goal, { maxPathPolys: 4096, maxStraightPathPoints: 4096 });
    const [ground, target] = [start, goal].map((point) => query.findClosestPoint(point).point);
    const end = path.at(-1);
    const isReached = end && Math.hypot(end.x - target.x, end.y - target.y, end.z - target.z) < 1e-3;
    return { path: isReached ? path : null, ground };
  };
});
