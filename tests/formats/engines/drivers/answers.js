import { readFileSync, writeFileSync } from 'node:fs';

/** For each FILE on the command line, answers the pairs in FILE.pairs with what `open` makes of its bytes. */
export async function answerAll(open) {
  for (const path of process.argv.slice(2)) {
    const ask = await open(new Uint8Array(readFileSync(path)));
    const rows = readFileSync(`${path}.pairs`, 'utf8').trim().split('\n').map((line) => {
      const [x, y, z, ...goal] = line.split(' ').map(Number);
      const { path, ground } = ask({ x, y, z }, { x: goal[0], y: goal[1], z: goal[2] });
      const length = (path ?? []).reduce((sum, at, i) => sum + (i && Math.hypot(at.x - path[i - 1].x, at.z - path[i - 1].z)), 0);
      return [path ? 1 : 0, length, ground.x, ground.y, ground.z].join(' ');
    });
    writeFileSync(`${path}.answers`, rows.join('\n'));
  }
}
