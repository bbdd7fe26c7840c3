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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(large_assets_are_freed_in_steps_that_harm_no_other),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
