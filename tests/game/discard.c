#include "tests/game/scratch.h"
#include "tests/game/stage.h"

#include "game/assets/loader.h"

// With malloc, whose pages go back in steps. Under AddressSanitizer, a block that was forgotten is a leak.
TEST(large_assets_are_freed_in_steps_that_harm_no_other)
{
    static char text[3 << 20];
    memset(text, 'x', sizeof text - 1);
    put("large/a", text);
    put("large/b", text);
    put("large/c", text);
    gw_assets *assets = open_loader((gw_assets_desc){.threadless = true}, "large");
    assert_non_null(gw_assets_load(assets, "a", NULL));
    const gw_asset *kept = gw_assets_load(assets, "b", NULL);
    assert_non_null(gw_assets_load(assets, "c", NULL));
    assert_ok(gw_assets_release(assets, "a"));
    assert_ok(gw_assets_update(assets, 1000000, 0));
    assert_diary("+a +b +c -a ");
    assert_int_equal(gw_assets_get_stats(assets).bytes, 2 * kept->size);
    int steps = 0;
    for (; assets->loader->discarded; steps++)
        assert_ok(gw_assets_update(assets, 0, 0));
    assert_in_range(steps, 11, 13);
    assert_true(strcmp(kept->bytes, text) == 0);
    assert_ok(gw_assets_release(assets, "c"));
    assert_ok(gw_assets_update(assets, 1000000, 0));
    assert_true(strcmp(gw_assets_load(assets, "a", NULL)->bytes, text) == 0);
    assert_null(assets->loader->discarded);
    assert_int_equal(gw_assets_destroy(assets), 2);
}

static gw_status drop_bytes(gw_asset *asset, void *user, gw_error *error)
{
    asset->drop_bytes = true;
    return note_create(asset, user, error);
}

static void wait_for_reads(loader *from, size_t count)
{
    gwi_lock(&from->mutex);
    while (from->done.count < count)
        gwi_condition_wait(&from->has_read, &from->mutex, GWI_NEVER);
    gwi_unlock(&from->mutex);
}

// As on a loading screen, where `on_create` takes each update's whole budget.
TEST(dropped_bytes_do_not_pile_up_or_hold_back_unloading)
{
    static char text[2 << 20];
    memset(text, 'x', sizeof text - 1);
    put("many/small", "small");
    for (char path[] = "many/0.big"; path[5] <= '9'; path[5]++)
        put(path, text);
    gw_assets *assets = open_loader((gw_assets_desc){.on_create = drop_bytes}, "many");
    assert_non_null(gw_assets_load(assets, "small", NULL));
    assert_ok(gw_assets_release(assets, "small"));
    for (char key[] = "0.big"; key[0] <= '9'; key[0]++)
        assert_true(gw_assets_request(assets, key, NULL, NULL));
    wait_for_reads(assets->loader, 10);
    while (!strstr(diary, "+0.big"))
        gw_assets_update(assets, 0, 0);
    while (gw_assets_update(assets, 1000000, 0) == GW_PENDING) {
    }
    int steps = 0; // of 256 KiB
    while (gwi_discard_step(assets->loader))
        steps++;
    assert_in_range(steps, 0, 2 * 8);
    assert_non_null(strstr(diary, "-small"));
    gw_assets_destroy(assets);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_assets_are_freed_in_steps_that_harm_no_other),
        cmocka_unit_test(dropped_bytes_do_not_pile_up_or_hold_back_unloading),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
