// Two real games play a match against the sample's server, and a third watches the recording.
#include "stage.h"

static const fighter *seen_by(const game *watcher, const game *player)
{
    return &watcher->world.fighters[player->world.me];
}

static game *join(const char *name, const char *capture_file)
{
    game *app = start_game(host_url, name, capture_file);
    WAIT_UNTIL(app->phase == PLAYING);
    PLAY_UNTIL(!strcmp(seen_by(app, app)->name, name));
    return app;
}

static uint32_t pixel(const SDL_Surface *frame, int x, int y)
{
    return ((const uint32_t *)frame->pixels)[y * frame->pitch / 4 + x] & 0xFFFFFF;
}

static uint64_t received(const game *app, enum command command)
{
    return gw_client_get_command_stats(app->client, command).packets_received;
}

// Returns the length of the walk.
static float walk(game *walker, const game *watcher, point goal)
{
    const seat *place = &host.seats[walker->world.me];
    network_order(walker, CMD_WALK, goal);
    WAIT_UNTIL(place->steps);
    float length = 0;
    while (place->steps) {
        point before = place->fighter.at;
        step(true, gw_clock_ns(), "");
        assert_false(is_wall(place->fighter.at));
        length += distance(before, place->fighter.at);
    }
    WAIT_UNTIL(distance(seen_by(watcher, walker)->at, goal) == 0 && distance(seen_by(walker, walker)->at, goal) == 0);
    return length;
}

// Fires once, and returns the health that the victim's own game then shows.
static int shoot(game *shooter, const game *victim)
{
    const seat *place = &host.seats[shooter->world.me];
    int health = seen_by(victim, victim)->health;
    PLAY_UNTIL(place->busy_ms <= 0);
    network_order(shooter, CMD_SHOOT, seen_by(shooter, victim)->at);
    WAIT_UNTIL(place->busy_ms > 0);
    PLAY_UNTIL(!gw_pool_get_stats(host.shots).live);
    WAIT_UNTIL(seen_by(victim, victim)->health != health);
    return seen_by(victim, victim)->health;
}

// The energy of the next tenth of a second, in the left ear and the right.
static void listen_to(const game *app, double ears[2])
{
    static float samples[4800][2];
    assert_ok(gw_audio_render(app->audio, *samples, 4800));
    ears[0] = ears[1] = 0;
    for (int i = 0; i < 2 * 4800; i++)
        ears[i % 2] += samples[i / 2][i % 2] * samples[i / 2][i % 2];
}

static void shoot_and_hear(game *ann, game *bob)
{
    double ears[2];
    listen_to(bob, ears);
    assert_true(ears[0] + ears[1] < 1e-3);
    assert_int_equal(shoot(ann, bob), FULL_HEALTH - 12);
    listen_to(bob, ears);
    assert_true(ears[0] > 1 && ears[0] > ears[1]); // she stands to his left
    assert_int_equal(gw_pool_get_stats(bob->bullets).peak, 1);
    assert_true(gw_pool_get_stats(bob->sparks).peak > 0);
    assert_int_equal(gw_pool_get_stats(bob->bullets).misses + gw_pool_get_stats(bob->sparks).misses, 0);
}

static void edit_the_sheet(game *ann, game *bob)
{
    save_sheet("Pulse,12", "Pulse,3x0");
    PLAY_UNTIL(*ann->world.notice && *bob->world.notice);
    assert_contains(bob->world.notice, "\"3x0\" is not a whole number");
    assert_int_equal(bob->world.weapons[1].damage, 12);
    assert_int_equal(shoot(ann, bob), FULL_HEALTH - 2 * 12);

    save_sheet("Pulse,12", "Hammer,40");
    PLAY_UNTIL(!*ann->world.notice && !*bob->world.notice);
    assert_string_equal(bob->world.weapons[1].name, "Hammer");
    assert_int_equal(shoot(ann, bob), FULL_HEALTH - 2 * 12 - 40);
}

static void drop_and_return(game *ann, game *bob)
{
    world before = ann->world;
    gw_client_simulate_disconnect(ann->client);
    WAIT_UNTIL(ann->phase == CONNECTING && !host.seats[before.me].fighter.online);
    server_tick(&host);
    WAIT_UNTIL(!seen_by(bob, ann)->online);
    WAIT_UNTIL(ann->phase == PLAYING);
    PLAY_UNTIL(seen_by(bob, ann)->online);
    assert_int_equal(ann->world.me, before.me);
    assert_int_equal(seen_by(bob, ann)->kills, 1);
    assert_true(distance(seen_by(bob, ann)->at, before.fighters[before.me].at) == 0);
    assert_string_equal(bob->world.fighters[2].name, "");
}

static void assert_same_world(const world *replayed, const world *played)
{
    assert_int_equal(replayed->me, played->me);
    for (int i = 0; i < SEATS; i++) {
        const fighter *a = &replayed->fighters[i], *b = &played->fighters[i];
        assert_string_equal(a->name, b->name);
        assert_true(a->online == b->online && a->health == b->health && a->kills == b->kills);
        assert_true(distance(a->at, b->at) == 0 && a->aim == b->aim);
    }
    for (int id = 1; id <= WEAPONS; id++) {
        assert_string_equal(replayed->weapons[id].name, played->weapons[id].name);
        assert_int_equal(replayed->weapons[id].damage, played->weapons[id].damage);
    }
}

static void replay(game *ann)
{
    world played = ann->world;
    uint64_t token = ann->token, states = received(ann, CMD_STATE), impacts = received(ann, CMD_IMPACT);
    stop_game(ann);
    assert_true(gw_net_wait_for_lookups(GW_FOREVER)); // and for the capture to be written
    game *viewer = start_game("replay://ann.pcapng?watch&speed=max", "Viewer", NULL);
    WAIT_UNTIL(viewer->phase == ENDED);
    assert_ok(viewer->error.status);
    assert_same_world(&viewer->world, &played);
    assert_true(received(viewer, CMD_STATE) >= states);
    assert_int_equal(received(viewer, CMD_IMPACT), impacts);
    assert_true(token && !viewer->token);
}

TEST(a_match_survives_a_typo_a_bad_network_and_a_drop_and_replays_to_the_same_end)
{
    game *ann = join("Ann", "ann.pcapng"), *bob = join("Bob", NULL);
    assert_int_not_equal(ann->world.me, bob->world.me);

    point start = seen_by(ann, ann)->at, behind_the_wall = {260, 180};
    assert_true(walk(ann, bob, behind_the_wall) > distance(start, behind_the_wall) + TILE);
    walk(bob, ann, (point){620, 180});
    shoot_and_hear(ann, bob);
    edit_the_sheet(ann, bob);

    assert_ok(gw_client_set_network(ann->client, &(gw_network_desc){"bad-wifi", .seed = 1}, NULL));
    WAIT_UNTIL(ann->seconds[0].round_trip_us > 30000);
    assert_int_equal(shoot(ann, bob), 0);
    WAIT_UNTIL(seen_by(ann, ann)->kills == 1);
    assert_ok(gw_client_set_network(ann->client, NULL, NULL));
    PLAY_UNTIL(seen_by(ann, bob)->health == FULL_HEALTH);

    drop_and_return(ann, bob);
    walk(ann, bob, (point){500, 60});
    assert_ok(ann->error.status);
    assert_ok(bob->error.status);
    replay(ann);
}

TEST(a_loading_bar_shows_until_the_pools_are_warm_and_then_the_arena)
{
    game *ann = start_game(host_url, "Ann", NULL);
    const SDL_Surface *frame = frame_of(ann);
    assert_int_not_equal(pixel(frame, WINDOW_WIDTH / 2, HEIGHT / 2), pixel(frame, 0, 0));
    WAIT_UNTIL(!ann->warmup);
    assert_int_equal(gw_pool_get_stats(ann->sparks).idle, 1024);

    uint32_t floor = pixel(frame_of(ann), 100, 180);
    PLAY_UNTIL(seen_by(ann, ann)->health);
    assert_int_not_equal(pixel(frame_of(ann), 100, 180), floor);
}

TEST(bots_find_each_other_and_never_stand_in_a_wall)
{
    for (int i = 0; i < SEATS; i++)
        assert_non_null(match_join(&host, "Bot", 0));
    int kills = 0;
    for (int tick = 0; tick < 4000; tick++) {
        server_tick(&host);
        for (int i = 0; i < SEATS; i++)
            assert_false(is_wall(host.seats[i].fighter.at));
    }
    for (int i = 0; i < SEATS; i++)
        kills += host.seats[i].fighter.kills;
    assert_true(kills > 0);
}

TEST(a_seat_is_kept_for_thirty_seconds)
{
    stop_game(join("Ann", NULL));
    WAIT_UNTIL(!host.seats[0].fighter.online);
    for (int tick = 0; tick < 30000 / TICK_MS; tick++)
        server_tick(&host);
    assert_string_equal(host.seats[0].fighter.name, "Ann");
    server_tick(&host);
    assert_string_equal(host.seats[0].fighter.name, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        STAGED(a_match_survives_a_typo_a_bad_network_and_a_drop_and_replays_to_the_same_end),
        STAGED(a_loading_bar_shows_until_the_pools_are_warm_and_then_the_arena),
        STAGED(bots_find_each_other_and_never_stand_in_a_wall),
        STAGED(a_seat_is_kept_for_thirty_seconds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
