# Each folder is one benchmark, with its peers.
