# Each folder is one benchmark, with its peers.
add_subdirectory(bots)
add_subdirectory(net)
add_subdirectory(tables)
