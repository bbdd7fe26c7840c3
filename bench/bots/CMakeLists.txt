file(GENERATE OUTPUT bench_bots
     CONTENT "#!/bin/sh\nexec /usr/bin/python3 -B '${CMAKE_CURRENT_SOURCE_DIR}/compare.py' '$<TARGET_FILE:gamewire>' \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
