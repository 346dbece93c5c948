// For each FILE: reads pairs of points from FILE.pairs, and writes Detour's answers to FILE.answers.
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshQuery.h>

#include <math.h>
#include <stdio.h>

#include "../../../../benchmarks/detour_file.h"

const int MOST = 65535;
dtPolyRef corridor[MOST];
float corners[3 * MOST];

// Writes whether the goal is reached, the length in plan, the ground nearest the start, its area id and flags.
void answer(const dtNavMesh* mesh, const dtNavMeshQuery& query, const dtQueryFilter& filter, const float* ends, FILE* out) {
  const float reach[3] = {0.5f, 0.5f, 0.5f};
  dtPolyRef from = 0, to = 0;
  float start[3] = {NAN, NAN, NAN}, goal[3];
  int steps = 0, count = 0;
  unsigned char area = 0;
  unsigned short flags = 0;
  query.findNearestPoly(ends, reach, &filter, &from, start);
  query.findNearestPoly(ends + 3, reach, &filter, &to, goal);
  mesh->getPolyArea(from, &area);
  mesh->getPolyFlags(from, &flags);
  if (from && to) query.findPath(from, to, start, goal, &filter, corridor, &steps, MOST);
  const bool reached = steps && corridor[steps - 1] == to;
  if (reached) query.findStraightPath(start, goal, corridor, steps, corners, nullptr, nullptr, &count, MOST);
  double length = 0;
  for (float* at = corners; at < corners + 3 * (count - 1); at += 3) length += hypot(at[3] - at[0], at[5] - at[2]);
  fprintf(out, "%d %.9g %.9g %.9g %.9g %d %d\n", reached, length, start[0], start[1], start[2], area, flags);
}

FILE* beside(const char* path, const char* suffix, const char* mode) {
  char name[4096];
  snprintf(name, sizeof name, "%s%s", path, suffix);
  return fopen(name, mode);
}

int main(int count, char** paths) {
  for (int i = 1; i < count; ++i) {
    FILE *file = beside(paths[i], "", "rb"), *pairs = beside(paths[i], ".pairs", "r");
    dtNavMesh* mesh = load(file);
    if (!mesh) return fprintf(stderr, "Detour refuses %s\n", paths[i]), 1;
    dtQueryFilter filter;
    if (FILE* edits = beside(paths[i], ".flags", "r")) {  // Lines of a reference and its flags; 0 is for the filter.
      for (unsigned ref, flags; fscanf(edits, "%u %u", &ref, &flags) == 2;) {
        if (!ref) filter.setExcludeFlags(flags);
        else if (dtStatusFailed(mesh->setPolyFlags(ref, flags))) return fprintf(stderr, "No polygon %u\n", ref), 1;
      }
      fclose(edits);
    }
    dtNavMeshQuery query;
    query.init(mesh, MOST);
    FILE* out = beside(paths[i], ".answers", "w");
    for (float e[6]; fscanf(pairs, "%f %f %f %f %f %f", e, e + 1, e + 2, e + 3, e + 4, e + 5) == 6;) {
      answer(mesh, query, filter, e, out);
    }
    fclose(file), fclose(pairs), fclose(out);
  }
}
