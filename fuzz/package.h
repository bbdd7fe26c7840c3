// What the fuzzers of the asset formats share.
#ifndef GAMEWIRE_FUZZ_PACKAGE_H
#define GAMEWIRE_FUZZ_PACKAGE_H

#include "fuzz/fuzz.h"
#include "game/assets/package.h"

static inline gwi_package *package_with_text(const void *text, size_t size)
{
    gwi_package *package = gwi_package_create("fuzz", &(gw_allocator){0}, NULL);
    REQUIRE(package && gwi_contents_allocate(&package->text, size, size, &package->allocator, "", NULL) == GW_OK);
    memcpy(package->text.bytes, text, size);
    return package;
}

static inline gwi_writer manifest_of(const gwi_package *package)
{
    gwi_writer out = {.allocator = &package->allocator};
    gwi_manifest_write_header(&out, package->count);
    for (const gwi_entry *entry = package->first; entry; entry = entry->next) {
        REQUIRE(entry->key[0] != '/' && entry->key[0] != '.' && !strstr(entry->key, "/.") &&
                !strpbrk(entry->key, "\\:"));
        REQUIRE(!entry->part || !strpbrk(entry->part, "/\\:"));
        gwi_manifest_write_entry(&out, entry);
    }
    return out;
}

// No name leaves the root, and the package's manifest reads back as the same package.
static inline void check_package(const gwi_package *package)
{
    gwi_writer first = manifest_of(package);
    gwi_package *again = package_with_text(first.text, first.length);
    REQUIRE(gwi_manifest_read(again, NULL) == GW_OK);
    gwi_writer second = manifest_of(again);
    REQUIRE(strcmp(first.text, second.text) == 0);
    gwi_writer_free(&first);
    gwi_writer_free(&second);
    gwi_package_close(again);
}

#endif
