// Reads the file that RecastDemo saves, and that navbake exports.
#include <recastnavigation/DetourNavMesh.h>

#include <stdio.h>

inline dtNavMesh* load(FILE* file) {
  struct { int magic, version, tiles; dtNavMeshParams params; } head;
  dtNavMesh* mesh = dtAllocNavMesh();
  if (!fread(&head, sizeof head, 1, file) || dtStatusFailed(mesh->init(&head.params))) return nullptr;
  for (int i = 0; i < head.tiles; ++i) {
    struct { dtTileRef ref; int size; } tile;
    if (!fread(&tile, sizeof tile, 1, file)) return nullptr;
    auto* data = static_cast<unsigned char*>(dtAlloc(tile.size, DT_ALLOC_PERM));
    if (!fread(data, tile.size, 1, file)) return nullptr;
    if (dtStatusFailed(mesh->addTile(data, tile.size, DT_TILE_FREE_DATA, tile.ref, nullptr))) return nullptr;
  }
  return mesh;
}
