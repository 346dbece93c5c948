// Runs errands with DetourCrowd: detour_crowd MESH ERRANDS AGENTS STEPS DT RADIUS HEIGHT SPEED
// ERRANDS holds float32 points, as many for each agent: its start, and then its goals. Prints "step agent" on arrival.
#include <recastnavigation/DetourCommon.h>
#include <recastnavigation/DetourCrowd.h>

#include <stdio.h>
#include <stdlib.h>

#include <vector>

#include "detour_file.h"

int main(int, char** arguments) {
  dtNavMesh* mesh = load(fopen(arguments[1], "rb"));
  if (!mesh) return fprintf(stderr, "Detour refuses %s\n", arguments[1]), 1;
  std::vector<float> errands;
  FILE* file = fopen(arguments[2], "rb");
  for (float value; fread(&value, sizeof value, 1, file);) errands.push_back(value);
  const int agents = atoi(arguments[3]), steps = atoi(arguments[4]), each = errands.size() / 3 / agents;
  const float dt = atof(arguments[5]), radius = atof(arguments[6]), height = atof(arguments[7]);

  // The settings of RecastDemo's crowd tool, with its best quality of avoidance and navbake's acceleration.
  dtCrowd crowd;
  crowd.init(agents, radius, mesh);
  dtObstacleAvoidanceParams avoidance = *crowd.getObstacleAvoidanceParams(0);
  avoidance.velBias = 0.5f, avoidance.adaptiveDivs = 7, avoidance.adaptiveRings = 3, avoidance.adaptiveDepth = 3;
  crowd.setObstacleAvoidanceParams(0, &avoidance);
  dtCrowdAgentParams settings = {};
  settings.radius = radius, settings.height = height, settings.maxSpeed = atof(arguments[8]);
  settings.maxAcceleration = 6 * settings.maxSpeed;
  settings.collisionQueryRange = 12 * radius, settings.pathOptimizationRange = 30 * radius;
  settings.updateFlags =
      DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_OBSTACLE_AVOIDANCE;

  std::vector<int> done(agents, 0);
  const auto point = [&](int agent) { return &errands[3 * (agent * each + done[agent] % each)]; };
  const auto send_on = [&](int agent) {
    ++done[agent];
    dtPolyRef polygon;
    float goal[3];
    crowd.getNavMeshQuery()->findNearestPoly(point(agent), crowd.getQueryExtents(), crowd.getFilter(0), &polygon, goal);
    crowd.requestMoveTarget(agent, polygon, goal);
  };
  for (int agent = 0; agent < agents; ++agent) crowd.addAgent(point(agent), &settings), send_on(agent);
  for (int step = 0; step < steps; ++step) {
    crowd.update(dt, nullptr);
    for (int agent = 0; agent < agents; ++agent) {
      const float* at = crowd.getAgent(agent)->npos;
      if (dtVdist2D(at, point(agent)) <= radius && dtAbs(at[1] - point(agent)[1]) <= height / 2) {
        printf("%d %d\n", step, agent), send_on(agent);
      }
    }
  }
}
