// Times Recast and Detour for recast.py: one watershed mesh with height detail, as in RecastDemo's solo sample.
//
//   recast CELL RADIUS HEIGHT CLIMB SLOPE RUNS VERTICES FACES [PAIRS]
//
// The files hold rows of three float32 or int32 values; PAIRS has a start and a goal in turn. It prints one line of JSON.
// Times are CPU time.
#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <memory>
#include <string>
#include <vector>

constexpr float cell_height = 0.1f;
constexpr int most_corners = 6, most_nodes = 65535, longest_path = 8192;

struct Settings {
  float cell, radius, height, climb, slope;
};

struct Baked {
  std::shared_ptr<rcPolyMesh> polygons{rcAllocPolyMesh(), rcFreePolyMesh};
  std::shared_ptr<rcPolyMeshDetail> detail{rcAllocPolyMeshDetail(), rcFreePolyMeshDetail};
};

void must(bool done, const char* step) {
  if (done) return;
  std::fprintf(stderr, "%s failed\n", step);
  std::exit(1);
}

template <class Value>
std::vector<Value> read_all(const char* path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  must(file.good(), path);
  std::vector<Value> values(file.tellg() / sizeof(Value));
  file.seekg(0).read(reinterpret_cast<char*>(values.data()), values.size() * sizeof(Value));
  return values;
}

template <class Work>
double best_seconds(int runs, Work work) {
  double best = INFINITY;
  while (runs--) {
    const auto started = std::clock();
    work();
    best = std::min(best, double(std::clock() - started) / CLOCKS_PER_SEC);
  }
  return best;
}

double peak_mebibytes() {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);)
    if (line.rfind("VmHWM:", 0) == 0) return std::stod(line.substr(6)) / 1024;
  return 0;
}

Baked bake(const std::vector<float>& vertices, const std::vector<int>& faces, const Settings& given) {
  const int vertex_count = vertices.size() / 3, face_count = faces.size() / 3;
  const int headroom = std::ceil(given.height / cell_height - 1e-3), step = given.climb / cell_height + 1e-3;
  rcContext quiet(false);
  float low[3], high[3];
  int columns, rows;
  rcCalcBounds(vertices.data(), vertex_count, low, high);
  high[1] += given.height;
  rcCalcGridSize(low, high, given.cell, &columns, &rows);

  std::shared_ptr<rcHeightfield> spans(rcAllocHeightfield(), rcFreeHeightField);
  must(rcCreateHeightfield(&quiet, *spans, columns, rows, low, high, given.cell, cell_height), "rcCreateHeightfield");
  std::vector<unsigned char> areas(face_count, RC_NULL_AREA);
  rcMarkWalkableTriangles(&quiet, given.slope, vertices.data(), vertex_count, faces.data(), face_count, areas.data());
  must(rcRasterizeTriangles(&quiet, vertices.data(), vertex_count, faces.data(), areas.data(), face_count, *spans, step),
       "rcRasterizeTriangles");
  rcFilterLowHangingWalkableObstacles(&quiet, step, *spans);
  rcFilterLedgeSpans(&quiet, headroom, step, *spans);
  rcFilterWalkableLowHeightSpans(&quiet, headroom, *spans);

  std::shared_ptr<rcCompactHeightfield> floors(rcAllocCompactHeightfield(), rcFreeCompactHeightfield);
  must(rcBuildCompactHeightfield(&quiet, headroom, step, *spans, *floors), "rcBuildCompactHeightfield");
  spans.reset();
  must(rcErodeWalkableArea(&quiet, std::ceil(given.radius / given.cell - 1e-3), *floors), "rcErodeWalkableArea");
  must(rcBuildDistanceField(&quiet, *floors), "rcBuildDistanceField");
  must(rcBuildRegions(&quiet, *floors, 0, 2 * 2, 20 * 20), "rcBuildRegions");

  std::shared_ptr<rcContourSet> contours(rcAllocContourSet(), rcFreeContourSet);
  must(rcBuildContours(&quiet, *floors, 1.3f, 40, *contours), "rcBuildContours");
  Baked baked;
  must(rcBuildPolyMesh(&quiet, *contours, most_corners, *baked.polygons), "rcBuildPolyMesh");
  must(rcBuildPolyMeshDetail(&quiet, *baked.polygons, *floors, 6 * given.cell, cell_height, *baked.detail),
       "rcBuildPolyMeshDetail");
  return baked;
}

void load(const Baked& baked, const Settings& given, dtNavMesh& mesh) {
  const rcPolyMesh& polygons = *baked.polygons;
  const std::vector<unsigned short> flags(polygons.npolys, 1);
  dtNavMeshCreateParams tile = {};
  tile.verts = polygons.verts;
  tile.vertCount = polygons.nverts;
  tile.polys = polygons.polys;
  tile.polyFlags = flags.data();
  tile.polyAreas = polygons.areas;
  tile.polyCount = polygons.npolys;
  tile.nvp = most_corners;
  tile.detailMeshes = baked.detail->meshes;
  tile.detailVerts = baked.detail->verts;
  tile.detailVertsCount = baked.detail->nverts;
  tile.detailTris = baked.detail->tris;
  tile.detailTriCount = baked.detail->ntris;
  std::copy_n(polygons.bmin, 3, tile.bmin);
  std::copy_n(polygons.bmax, 3, tile.bmax);
  tile.walkableHeight = given.height;
  tile.walkableRadius = given.radius;
  tile.walkableClimb = given.climb;
  tile.cs = given.cell;
  tile.ch = cell_height;
  tile.buildBvTree = true;
  unsigned char* bytes = nullptr;
  int size = 0;
  must(dtCreateNavMeshData(&tile, &bytes, &size), "dtCreateNavMeshData");
  must(dtStatusSucceed(mesh.init(bytes, size, DT_TILE_FREE_DATA)), "dtNavMesh::init");
}

class Finder {
 public:
  Finder(const dtNavMesh& mesh, const Settings& given) : reach_{2 * given.radius, given.height, 2 * given.radius} {
    must(dtStatusSucceed(query_.init(&mesh, most_nodes)), "dtNavMeshQuery::init");
  }

  dtPolyRef snap(const float* point, float* nearest) const {
    dtPolyRef polygon = 0;
    query_.findNearestPoly(point, reach_, &filter_, &polygon, nearest);
    return polygon;
  }

  // Whether the path is complete. Like navbake's find_path, it snaps both ends and gives the corners.
  bool find_path(const float* pair) {
    float start[3], goal[3];
    const dtPolyRef first = snap(pair, start), last = snap(pair + 3, goal);
    int steps = 0, corners = 0;
    query_.findPath(first, last, start, goal, &filter_, corridor_, &steps, longest_path);
    if (steps == 0 || corridor_[steps - 1] != last) return false;
    query_.findStraightPath(start, goal, corridor_, steps, corners_, nullptr, nullptr, &corners, longest_path);
    return true;
  }

  // Like navbake's raycast and slide, each snaps the start and gives the height where it stops.
  void raycast(const float* pair) {
    float start[3], normal[3], stop[3], t = 0;
    int steps = 0;
    query_.raycast(snap(pair, start), start, pair + 3, &filter_, &t, normal, corridor_, &steps, longest_path);
    for (int axis = 0; axis < 3; ++axis) stop[axis] = start[axis] + std::min(t, 1.f) * (pair[3 + axis] - start[axis]);
    if (steps) query_.getPolyHeight(corridor_[steps - 1], stop, stop + 1);
  }

  void slide(const float* pair) {
    float start[3], stop[3];
    int steps = 0;
    query_.moveAlongSurface(snap(pair, start), start, pair + 3, &filter_, stop, corridor_, &steps, longest_path);
    if (steps) query_.getPolyHeight(corridor_[steps - 1], stop, stop + 1);
  }

 private:
  const float reach_[3];
  dtNavMeshQuery query_;
  dtQueryFilter filter_;
  dtPolyRef corridor_[longest_path];
  float corners_[3 * longest_path];
};

void time_queries(const Baked& baked, const Settings& given, const std::vector<float>& pairs, int runs) {
  dtNavMesh mesh;
  load(baked, given, mesh);
  Finder finder(mesh, given);
  std::vector<int> joined;
  for (size_t pair = 0; pair < pairs.size() / 6; ++pair)
    if (finder.find_path(&pairs[6 * pair])) joined.push_back(pair);
  const double paths = best_seconds(runs, [&] {
    for (int pair : joined) finder.find_path(&pairs[6 * pair]);
  });
  const double closest = best_seconds(runs, [&] {
    float nearest[3];
    for (size_t at = 0; at < pairs.size(); at += 3) finder.snap(&pairs[at], nearest);
  });
  const double rays = best_seconds(runs, [&] {
    for (size_t at = 0; at < pairs.size(); at += 6) finder.raycast(&pairs[at]);
  });
  const double slides = best_seconds(runs, [&] {
    for (size_t at = 0; at < pairs.size(); at += 6) finder.slide(&pairs[at]);
  });
  std::printf(", \"rays\": %g, \"slides\": %g", rays, slides);
  std::printf(", \"paths\": %g, \"closest\": %g, \"joined\": [", paths, closest);
  for (int pair : joined) std::printf(pair == joined[0] ? "%d" : ", %d", pair);
  std::printf("]");
}

int main(int count, char** words) {
  must(count == 9 || count == 10, "reading the arguments");
  const auto number = [&](int index) { return std::stof(words[index]); };
  const Settings given{number(1), number(2), number(3), number(4), number(5)};
  const int runs = number(6);
  const auto vertices = read_all<float>(words[7]);
  const auto faces = read_all<int>(words[8]);
  const double before = peak_mebibytes();
  Baked baked;
  const double seconds = best_seconds(runs, [&] { baked = bake(vertices, faces, given); });
  std::printf("{\"seconds\": %g, \"mebibytes\": %g, \"polygons\": %d", seconds, peak_mebibytes() - before,
              baked.polygons->npolys);
  if (count == 10) time_queries(baked, given, read_all<float>(words[9]), runs);
  std::printf("}\n");
}
