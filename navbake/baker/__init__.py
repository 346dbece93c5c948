"""Bakes a level's triangles into mesh data. `pipeline` runs the whole bake, and `tile` runs phases 2 to 7 on one tile.

phase                             in Recast
1  input           faces, solids  rcMarkWalkableTriangles
2  heightfield     spans          rcRasterizeTriangles, the span filters, rcBuildCompactHeightfield
3  boundaries      segments       none: there the cells are the boundary
4  erosion         capsules       rcErodeWalkableArea
5  contours        layers         rcBuildLayerRegions, rcBuildContours
6  tile            polygons       contour simplification, rcBuildPolyMesh
7  detail_mesh     heights        rcBuildPolyMeshDetail
8  stitch          one mesh       rcMergePolyMeshes
9  filter_islands                 minRegionArea

The heightfield decides which spans exist and which are neighbours. The triangles decide exactly where ground ends.
"""
