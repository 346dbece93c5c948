// recast TRIANGLES LINKS OUT CELLS: bakes with Recast, in tiles of so many cells (0 for one), and saves a tile set.
// TRIANGLES holds nine floats for each, and LINKS six. Every second link is one-way.
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include <vector>

const float CELL = 0.3f, LAYER = 0.2f, HEIGHT = 2.0f, RADIUS = 0.6f, CLIMB = 0.6f;
const int HEIGHT_LAYERS = 10, RADIUS_CELLS = 2, CLIMB_LAYERS = 3;

std::vector<float> read_floats(const char* path) {
  std::vector<float> values;
  FILE* file = fopen(path, "rb");
  for (float value; fread(&value, sizeof value, 1, file);) values.push_back(value);
  fclose(file);
  return values;
}

struct Level {
  std::vector<float> points, links;
  std::vector<unsigned char> areas;
};

void add_tile(dtNavMesh& mesh, const Level& level, const float* low, const float* high, int x, int z, int border) {
  rcContext context(false);
  const float from[3] = {low[0] - border * CELL, low[1], low[2] - border * CELL};
  const float to[3] = {high[0] + border * CELL, high[1], high[2] + border * CELL};
  int columns, rows;
  rcCalcGridSize(from, to, CELL, &columns, &rows);
  auto* solid = rcAllocHeightfield();
  auto* open = rcAllocCompactHeightfield();
  auto* contours = rcAllocContourSet();
  auto* polygons = rcAllocPolyMesh();
  auto* detail = rcAllocPolyMeshDetail();
  rcCreateHeightfield(&context, *solid, columns, rows, from, to, CELL, LAYER);
  rcRasterizeTriangles(&context, level.points.data(), level.areas.data(), level.areas.size(), *solid, CLIMB_LAYERS);
  rcFilterLowHangingWalkableObstacles(&context, CLIMB_LAYERS, *solid);
  rcFilterLedgeSpans(&context, HEIGHT_LAYERS, CLIMB_LAYERS, *solid);
  rcFilterWalkableLowHeightSpans(&context, HEIGHT_LAYERS, *solid);
  rcBuildCompactHeightfield(&context, HEIGHT_LAYERS, CLIMB_LAYERS, *solid, *open);
  rcErodeWalkableArea(&context, RADIUS_CELLS, *open);
  rcBuildDistanceField(&context, *open);
  rcBuildRegions(&context, *open, border, 64, 400);
  rcBuildContours(&context, *open, 1.3f, 40, *contours);
  rcBuildPolyMesh(&context, *contours, DT_VERTS_PER_POLYGON, *polygons);
  rcBuildPolyMeshDetail(&context, *polygons, *open, 6 * CELL, LAYER, *detail);

  const int links = level.links.size() / 6;
  std::vector<float> radii(links, RADIUS);
  std::vector<unsigned short> flags(links + polygons->npolys, 1);
  std::vector<unsigned char> link_areas(links), two_way(links);
  for (int link = 0; link < links; link += 2) two_way[link] = DT_OFFMESH_CON_BIDIR;
  dtNavMeshCreateParams tile{};
  tile.verts = polygons->verts, tile.vertCount = polygons->nverts, tile.nvp = polygons->nvp;
  tile.polys = polygons->polys, tile.polyCount = polygons->npolys;
  tile.polyAreas = polygons->areas, tile.polyFlags = tile.offMeshConFlags = flags.data();
  tile.detailMeshes = detail->meshes, tile.detailVerts = detail->verts, tile.detailVertsCount = detail->nverts;
  tile.detailTris = detail->tris, tile.detailTriCount = detail->ntris;
  tile.offMeshConVerts = level.links.data(), tile.offMeshConRad = radii.data(), tile.offMeshConCount = links;
  tile.offMeshConAreas = link_areas.data(), tile.offMeshConDir = two_way.data();
  tile.walkableHeight = HEIGHT, tile.walkableRadius = RADIUS, tile.walkableClimb = CLIMB;
  tile.cs = CELL, tile.ch = LAYER, tile.tileX = x, tile.tileY = z, tile.buildBvTree = true;
  rcVcopy(tile.bmin, polygons->bmin), rcVcopy(tile.bmax, polygons->bmax);
  unsigned char* data;
  int size;
  if (dtCreateNavMeshData(&tile, &data, &size)) mesh.addTile(data, size, DT_TILE_FREE_DATA, 0, nullptr);
  rcFreeHeightField(solid), rcFreeCompactHeightfield(open), rcFreeContourSet(contours);
  rcFreePolyMesh(polygons), rcFreePolyMeshDetail(detail);
}

void save(const dtNavMesh& mesh, const char* path) {
  std::vector<const dtMeshTile*> tiles;
  for (int i = 0; i < mesh.getMaxTiles(); ++i) {
    if (mesh.getTile(i)->header) tiles.push_back(mesh.getTile(i));
  }
  FILE* file = fopen(path, "wb");
  const int head[3] = {'M' << 24 | 'S' << 16 | 'E' << 8 | 'T', 1, int(tiles.size())};
  fwrite(head, sizeof head, 1, file), fwrite(mesh.getParams(), sizeof(dtNavMeshParams), 1, file);
  for (const dtMeshTile* tile : tiles) {
    const unsigned entry[2] = {mesh.getTileRef(tile), unsigned(tile->dataSize)};
    fwrite(entry, sizeof entry, 1, file), fwrite(tile->data, tile->dataSize, 1, file);
  }
  fclose(file);
}

int main(int, char** words) {
  Level level{read_floats(words[1]), read_floats(words[2]), {}};
  const int triangles = level.points.size() / 9, cells = atoi(words[4]);
  std::vector<int> corners(3 * triangles);
  for (int corner = 0; corner < 3 * triangles; ++corner) corners[corner] = corner;
  level.areas.resize(triangles);
  rcContext context(false);
  rcMarkWalkableTriangles(&context, 45, level.points.data(), 3 * triangles, corners.data(), triangles, &level.areas[0]);
  float low[3], high[3];
  rcCalcBounds(level.points.data(), 3 * triangles, low, high);
  high[1] += HEIGHT;

  const float width = cells ? cells * CELL : high[0] - low[0], depth = cells ? width : high[2] - low[2];
  const dtNavMeshParams params{{low[0], low[1], low[2]}, width, depth, 1 << 10, 1 << 12};
  dtNavMesh mesh;
  mesh.init(&params);
  for (int z = 0; z < ceilf((high[2] - low[2]) / depth); ++z) {
    for (int x = 0; x < ceilf((high[0] - low[0]) / width); ++x) {
      const float from[3] = {low[0] + x * width, low[1], low[2] + z * depth};
      const float to[3] = {low[0] + (x + 1) * width, high[1], low[2] + (z + 1) * depth};
      add_tile(mesh, level, from, to, x, z, cells ? RADIUS_CELLS + 3 : 0);
    }
  }
  save(mesh, words[3]);
}
