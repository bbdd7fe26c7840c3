// Which keys, aliases and labels there are.
#include "game/assets/loader.h"

#include <string.h>

gw_status gwi_catalog_refuse_key(const loader *from, const char *key, gw_error *error)
{
    key = key ? key : "";
    const char *hint = gwi_key_fault(key);
    if (!from->packages)
        hint = "nothing is mounted";
    else if (gwi_name_map_get(&from->labels, key))
        hint = "that is a label";
    return GWI_FAIL(error, GW_ERROR_NOT_FOUND, "no mounted bundle or folder has the key \"%s\"; %s", key,
                    hint ? hint : "letter case counts");
}

static asset_name *need_name(loader *from, const char *text)
{
    asset_name *name = gwi_name_map_get(&from->names, text);
    if (name)
        return name;
    size_t size = strlen(text) + 1;
    name = gwi_allocate_zeroed(&from->desc.allocator, sizeof *name + size);
    if (name && gwi_name_map_add(&from->names, &from->desc.allocator, memcpy(name->text, text, size), name))
        return name;
    gwi_release(&from->desc.allocator, name, sizeof *name + size);
    return NULL;
}

static bool add_to_label(loader *from, const char *text, asset_name *name, const gwi_entry *entry)
{
    asset_label *label = gwi_name_map_get(&from->labels, text);
    if (!label && (!(label = gwi_package_take(entry->package, sizeof *label)) ||
                   !gwi_name_map_add(&from->labels, &from->desc.allocator, text, label)))
        return false;
    if (label->last && label->last->entry == entry)
        return true;
    label_member *member = gwi_package_take(entry->package, sizeof *member);
    if (!member)
        return false;
    *member = (label_member){name, entry, NULL};
    *(label->last ? &label->last->next : &label->first) = member;
    label->last = member;
    label->count++;
    from->ready_loads = GWI_MAX(from->ready_loads, GWI_MIN(label->count, MAX_READY_LOADS));
    return true;
}

// Allocates all that the package's keys need, without making any of them count yet.
static bool prepare(loader *from, const gwi_package *package)
{
    for (const gwi_entry *entry = package->first; entry; entry = entry->next) {
        asset_name *name = need_name(from, entry->key);
        if (!name)
            return false;
        for (const gwi_word *label = entry->labels.first; label; label = label->next)
            if (!add_to_label(from, label->text, name, entry))
                return false;
    }
    return gwi_reader_reserve(from) && gw_pool_fill(from->loads, from->ready_loads, NULL) == GW_OK;
}

static bool is_patch(const loader *from, const gwi_package *package)
{
    for (const gwi_entry *entry = package->first; entry; entry = entry->next)
        if (find_name(from, entry->key))
            return !package->is_folder;
    return package->bases.count;
}

static gw_status check_patch(const loader *from, const gwi_package *patch, gw_error *error)
{
    gw_status status = gwi_package_check_bases(patch, from->packages, error);
    return status ? status : gwi_package_verify(patch, from->desc.max_asset_bytes, error);
}

static gw_status mount(loader *from, const char *path, const void *bytes, size_t size, gw_error *error)
{
    gw_error reason;
    gwi_package *package = gwi_package_open(path, bytes, size, &from->desc.allocator, &reason);
    if (!package || (is_patch(from, package) && check_patch(from, package, &reason))) {
        gwi_package_close(package);
        gwi_log(&from->desc.log, GW_LOG_WARNING, "not mounted: %s", reason.message);
        return GWI_FAIL(error, reason.status, "%s", reason.message);
    }
    package->next = from->packages; // labels may point into it from here on
    from->packages = package;
    if (!prepare(from, package)) {
        *package->id = 0; // no patch may count on it
        return GWI_FAIL_MEMORY(error);
    }
    bool outdates_loads = false;
    for (const gwi_entry *entry = package->first; entry; entry = entry->next) {
        asset_name *name = gwi_name_map_get(&from->names, entry->key);
        name->entry = entry;
        outdates_loads |= name->load != NULL;
    }
    if (outdates_loads)
        gw_assets_trim(&from->root);
    return GW_OK;
}

gw_status gw_assets_mount(gw_assets *assets, const char *path, gw_error *error)
{
    if (!path)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the path to mount is NULL");
    return mount(assets->loader, path, NULL, 0, error);
}

gw_status gw_assets_mount_memory(gw_assets *assets, const void *bytes, size_t size, gw_error *error)
{
    if (!bytes)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "the bytes to mount are NULL");
    return mount(assets->loader, "the bundle in memory", bytes, size, error);
}

gw_status gw_assets_alias(gw_assets *assets, const char *alias, const char *key, gw_error *error)
{
    asset_name *target = find_name(assets->loader, key);
    if (!target)
        return gwi_catalog_refuse_key(assets->loader, key, error);
    alias = alias ? alias : "";
    const char *fault = gwi_key_fault(alias);
    if (fault)
        return GWI_FAIL(error, GW_ERROR_ARGUMENT, "\"%s\" cannot be an alias: %s", alias, fault);
    asset_name *name = need_name(assets->loader, alias);
    if (!name)
        return GWI_FAIL_MEMORY(error);
    if (name->entry)
        return GWI_FAIL(error, GW_ERROR_EXISTS, "\"%s\" cannot be an alias: it is an asset's key", alias);
    const load *old = name->target && name->target != target ? name->target->load : NULL;
    if (old && gwi_is_held_by_alias(assets->loader, old))
        return GWI_FAIL(error, GW_ERROR_STATE, "\"%s\" stands for %s, which was loaded by an alias; release that first",
                        alias, old->name->text);
    name->target = target;
    target->has_alias = true;
    return GW_OK;
}

bool gw_assets_has(const gw_assets *assets, const char *key)
{
    return find_name(assets->loader, key);
}

void gwi_catalog_free(loader *from)
{
    for (size_t i = 0; i < from->names.capacity; i++) {
        asset_name *name = from->names.entries[i].value;
        if (name)
            gwi_release(&from->desc.allocator, name, sizeof *name + strlen(name->text) + 1);
    }
    gwi_name_map_free(&from->names, &from->desc.allocator);
    gwi_name_map_free(&from->labels, &from->desc.allocator);
    for (gwi_package *package; (package = from->packages);) {
        from->packages = package->next;
        gwi_package_close(package);
    }
}
