file(GENERATE OUTPUT bench_bots FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE CONTENT
     "#!/bin/sh\nexec /usr/bin/python3 -B '${CMAKE_CURRENT_SOURCE_DIR}/compare.py' '$<TARGET_FILE:gamewire>' \"$@\"\n")
