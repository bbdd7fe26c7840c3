// The rules of a loose folder, over a few files.
#include "fuzz/package.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const files[] = {"ui/ok.png", "ui/no.png", "a", "b", "music/deep/one.ogg"};
    gwi_package *package = package_with_text(data, size);
    for (size_t i = 0; i < GWI_COUNT(files); i++)
        gwi_package_add(package, files[i])->file = files[i];
    gw_error error = {0};
    if (gwi_rules_apply(package, &error) == GW_OK)
        check_package(package);
    else
        REQUIRE(error.status && *error.message);
    gwi_package_close(package);
    return 0;
}
