// A bundle's manifest.
#include "fuzz/package.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gwi_package *package = package_with_text(data, size);
    gw_error error = {0};
    if (gwi_manifest_read(package, &error) == GW_OK)
        check_package(package);
    else
        REQUIRE(error.status && *error.message);
    gwi_package_close(package);
    return 0;
}
