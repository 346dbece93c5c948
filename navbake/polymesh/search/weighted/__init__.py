"""The search for off-mesh links, area costs, excluded areas and several goals: Polyanya, with refraction.

A node is a beam: the rays from a root through a window. At a cost border or a wide link the beam is refracted, and goes
on from a virtual root behind the window. So a path may cross either anywhere, and one search finds it.
"""
