file(GENERATE OUTPUT bench_command
     CONTENT "#!/bin/sh\nexec /usr/bin/python3 -B '${CMAKE_CURRENT_SOURCE_DIR}/measure.py' '$<TARGET_FILE:gamewire>' \"$@\"\n"
     FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
