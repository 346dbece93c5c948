"""What `polyanya` needs in addition for off-mesh links, area costs, excluded areas and several goals."""
