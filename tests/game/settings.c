#include "tests/game/scratch.h"
#include <gamewire/settings.h>

#include <math.h>

#ifndef _WIN32
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

static const gw_setting declared[] = {
    {"fullscreen", GW_SETTING_BOOL, .flag = true},
    {"width", GW_SETTING_INT, .integer = 1280},
    {"audio.Volume", GW_SETTING_FLOAT, .real = 0.8, .min = 0, .max = 1},
    {"name", GW_SETTING_STRING, .text = "Player"},
};

static gw_settings *open_at(const char *path)
{
    gw_settings *settings = gw_settings_open(&(gw_settings_desc){path, declared, GWI_COUNT(declared), {0}}, NULL);
    assert_non_null(settings);
    return settings;
}

static void expect(const gw_settings *settings, bool fullscreen, int64_t width, double volume, const char *name)
{
    gw_setting got = {0};
    assert_ok(gw_settings_get_bool(settings, "fullscreen", &got.flag));
    assert_ok(gw_settings_get_int(settings, "width", &got.integer));
    assert_ok(gw_settings_get_float(settings, "audio.volume", &got.real));
    assert_ok(gw_settings_get_string(settings, "name", &got.text));
    assert_true(got.flag == fullscreen && got.integer == width && got.real == volume);
    assert_string_equal(got.text, name);
}

TEST(values_come_back_exactly_and_a_string_cannot_add_a_line)
{
    gw_settings *settings = open_at("new.ini");
    const char *name = " a\"\\\nwidth = 1\r\t\xe5\x8b\x87 ";
    expect(settings, true, 1280, 0.8, "Player");
    assert_ok(gw_settings_set_bool(settings, "fullscreen", false));
    assert_ok(gw_settings_set_int(settings, "width", INT64_MIN));
    assert_ok(gw_settings_set_float(settings, "audio.volume", 0.1 + 0.2));
    assert_ok(gw_settings_set_string(settings, "name", name));
    assert_status(gw_settings_set_float(settings, "audio.volume", 1.5), GW_ERROR_ARGUMENT);
    assert_status(gw_settings_set_float(settings, "audio.volume", NAN), GW_ERROR_ARGUMENT);
    assert_status(gw_settings_set_int(settings, "name", 1), GW_ERROR_TYPE);
    assert_status(gw_settings_set_int(settings, "height", 1), GW_ERROR_NOT_FOUND);
    assert_ok(gw_settings_save(settings, NULL));
    gw_settings_close(settings);
    settings = open_at("new.ini");
    assert_ok(gw_settings_check(settings, NULL));
    expect(settings, false, INT64_MIN, 0.1 + 0.2, name);
    assert_ok(gw_settings_reset(settings, NULL));
    expect(settings, true, 1280, 0.8, "Player");
    assert_ok(gw_settings_save(settings, NULL));
    assert_string_equal(get("new.ini", NULL), "gamewire-settings = 1\n");
    gw_settings_close(settings);
}

TEST(a_file_typed_by_hand_is_read_and_a_save_keeps_the_rest_of_it)
{
    put("typed.ini",
        "\xef\xbb\xbf# mine\r\nFULLSCREEN=No\r\n\r\n  width\t=\xc2\xa0 800 \r\nlater = 3\r\naudio.volume = "
        "0,5\r\nname = C:\\me");
    gw_settings *settings = open_at("typed.ini");
    expect(settings, false, 800, 0.8, "C:\\me");
    gw_error error;
    assert_status(gw_settings_check(settings, &error), GW_ERROR_SYNTAX);
    assert_contains(error.message, "line 6: audio.Volume is \"0,5\"");
    assert_ok(gw_settings_set_int(settings, "width", 640));
    assert_ok(gw_settings_save(settings, NULL));
    assert_string_equal(
        get("typed.ini", NULL),
        "gamewire-settings = 1\n# mine\nFULLSCREEN=No\n\nwidth = 640\nlater = 3\naudio.volume = 0,5\nname = C:\\me\n");
    gw_settings_close(settings);
}

TEST(a_file_that_is_not_text_is_reported_and_set_aside)
{
    put_bytes("wide.ini", "w\0=\0", 4);
    gw_settings *settings = open_at("wide.ini");
    assert_status(gw_settings_check(settings, NULL), GW_ERROR_SYNTAX);
    assert_ok(gw_settings_save(settings, NULL));
    assert_memory_equal(get("wide.ini.unreadable", NULL), "w\0=\0", 4);
    gw_settings_close(settings);
}

#ifndef _WIN32
// A limit on file sizes kills the process in the middle of its write.
TEST(a_crash_at_any_byte_of_a_save_leaves_the_old_file)
{
    const char *old = "width = 800\n";
    put("crash.ini", old);
    gw_settings *settings = open_at("crash.ini");
    assert_ok(gw_settings_set_int(settings, "width", 640));
    for (rlim_t bytes = 0; bytes < strlen("width = 640\ngamewire-settings = 1\n"); bytes++) {
        pid_t child = fork();
        if (child == 0) {
            setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
            setrlimit(RLIMIT_FSIZE, &(struct rlimit){bytes, bytes});
            signal(SIGXFSZ, SIG_DFL);
            _exit((int)gw_settings_save(settings, NULL));
        }
        int result;
        assert_true(waitpid(child, &result, 0) == child && WIFSIGNALED(result));
        assert_string_equal(get("crash.ini", NULL), old);
    }
    gw_settings_close(settings);
}
#endif

TEST(each_allocation_may_fail_and_the_file_stays_whole)
{
    for (size_t failing = 1, failed = 1; failed; failing++) {
        put("memory.ini", "name = Ann\n");
        test_heap heap = {.fail_at = failing};
        gw_settings *settings = gw_settings_open(
            &(gw_settings_desc){"memory.ini", declared, GWI_COUNT(declared), test_allocator(&heap)}, NULL);
        bool saved = settings && gw_settings_set_string(settings, "name", "Bo") == GW_OK &&
                     gw_settings_save(settings, NULL) == GW_OK;
        gw_settings_close(settings);
        failed = heap.allocations >= failing;
        assert_true(saved != failed && heap.live_bytes == 0);
        assert_string_equal(get("memory.ini", NULL), saved ? "gamewire-settings = 1\nname = \"Bo\"\n" : "name = Ann\n");
    }
}

TEST(a_save_goes_where_the_file_was_opened_even_from_another_directory)
{
    put("elsewhere/file", "");
    gw_settings *settings = open_at("here.ini");
    assert_ok(gw_settings_set_int(settings, "width", 640));
    assert_true(change_folder("elsewhere") == 0 && gw_settings_save(settings, NULL) == GW_OK &&
                change_folder("..") == 0);
    assert_contains(get("here.ini", NULL), "width = 640");
    gw_settings_close(settings);
}

TEST(values_that_were_read_are_saved_even_if_the_file_has_gone_since)
{
    put("gone.ini", "width = 800\nname = Ann\n");
    gw_settings *settings = open_at("gone.ini");
    assert_ok(gw_settings_set_bool(settings, "fullscreen", false));
    put("gone.ini", "name = Bo\n");
    assert_ok(gw_settings_save(settings, NULL));
    gw_settings_close(settings);
    settings = open_at("gone.ini");
    expect(settings, false, 800, 0.8, "Bo");
    gw_settings_close(settings);
}

TEST(a_save_does_not_undo_what_was_edited_since_the_last_one)
{
    gw_settings *settings = open_at("twice.ini");
    assert_ok(gw_settings_reset(settings, NULL));
    assert_ok(gw_settings_set_int(settings, "width", 640));
    assert_ok(gw_settings_save(settings, NULL));
    put("twice.ini", "gamewire-settings = 1\nwidth = 800\nname = Ann\n");
    assert_ok(gw_settings_save(settings, NULL));
    assert_string_equal(get("twice.ini", NULL), "gamewire-settings = 1\nwidth = 800\nname = Ann\n");
    gw_settings_close(settings);
}

TEST(a_default_in_the_field_of_another_type_is_refused)
{
    gw_error error;
    const gw_setting volume = {"volume", GW_SETTING_FLOAT, .integer = 1};
    assert_null(gw_settings_open(&(gw_settings_desc){"none.ini", &volume, 1, {0}}, &error));
    assert_contains(error.message, "the default of volume goes in `real`");
}

TEST(a_comment_may_follow_any_value_but_bare_text)
{
    put("noted.ini", "gamewire-settings = \"1\" # checked\nfullscreen = \"no\"\nwidth = 800\t; wide\n"
                     "name = \"#1 # x\" # me\n[audio]\n");
    gw_settings *settings = open_at("noted.ini");
    expect(settings, false, 800, 0.8, "#1 # x");
    gw_error error;
    assert_status(gw_settings_check(settings, &error), GW_ERROR_SYNTAX);
    assert_contains(error.message, "line 5: there are no sections");
    assert_ok(gw_settings_set_string(settings, "name", "#2"));
    assert_ok(gw_settings_reset(settings, "width"));
    assert_ok(gw_settings_save(settings, NULL));
    assert_contains(get("noted.ini", NULL), "\n; wide\nname = \"#2\" # me\n");
    gw_settings_close(settings);
}

#ifndef _WIN32
TEST(a_save_keeps_a_link_and_the_files_permissions)
{
    put("shared.ini", "width = 1\n");
    assert_true(chmod("shared.ini", 0666) == 0 && symlink("shared.ini", "link.ini") == 0);
    gw_settings *settings = open_at("link.ini");
    assert_true(gw_settings_set_int(settings, "width", 2) == GW_OK && gw_settings_save(settings, NULL) == GW_OK);
    struct stat facts;
    assert_true(stat("shared.ini", &facts) == 0 && (facts.st_mode & 0777) == 0666);
    assert_contains(get("shared.ini", NULL), "width = 2");
    gw_settings_close(settings);
}
#endif

TEST(declarations_from_a_newer_header_are_read_by_their_size)
{
    struct {
        gw_setting known;
        double later;
    } newer[2] = {{{"width", GW_SETTING_INT, .integer = 640}}, {{"height", GW_SETTING_INT, .integer = 480}}};
    gw_settings_desc desc = {"sized.ini", &newer[0].known, 2};
    gw_settings *settings = gw_settings_open_sized(sizeof desc, sizeof *newer, &desc, NULL);
    int64_t height = 0;
    assert_ok(gw_settings_get_int(settings, "height", &height));
    assert_int_equal(height, 480);
    gw_settings_close(settings);
    gw_error error;
    newer[1].later = 1;
    assert_null(gw_settings_open_sized(sizeof desc, sizeof *newer, &desc, &error));
    assert_status(error.status, GW_ERROR_UNSUPPORTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_come_back_exactly_and_a_string_cannot_add_a_line),
        cmocka_unit_test(a_file_typed_by_hand_is_read_and_a_save_keeps_the_rest_of_it),
        cmocka_unit_test(a_file_that_is_not_text_is_reported_and_set_aside),
#ifndef _WIN32
        cmocka_unit_test(a_crash_at_any_byte_of_a_save_leaves_the_old_file),
#endif
        cmocka_unit_test(each_allocation_may_fail_and_the_file_stays_whole),
        cmocka_unit_test(a_save_goes_where_the_file_was_opened_even_from_another_directory),
        cmocka_unit_test(values_that_were_read_are_saved_even_if_the_file_has_gone_since),
        cmocka_unit_test(a_save_does_not_undo_what_was_edited_since_the_last_one),
        cmocka_unit_test(a_default_in_the_field_of_another_type_is_refused),
        cmocka_unit_test(a_comment_may_follow_any_value_but_bare_text),
#ifndef _WIN32
        cmocka_unit_test(a_save_keeps_a_link_and_the_files_permissions),
#endif
        cmocka_unit_test(declarations_from_a_newer_header_are_read_by_their_size),
    };
    return cmocka_run_group_tests(tests, make_scratch, remove_scratch);
}
