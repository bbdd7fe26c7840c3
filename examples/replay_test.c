// A player's capture as a test: the game's own handlers run against it, with no server. replay_test CAPTURE
#include <gamewire/net.h>
#include <stdio.h>

enum {
    OPEN_CHEST = 1,
    LOOT = 2
};

typedef struct game {
    int64_t gold;
    bool broken, over;
} game;

// ---- The game, as it ships ----

static void on_loot(gw_client *client, const gw_packet *packet, void *user)
{
    (void)client;
    game *state = user;
    gw_reader in = gw_reader_of(packet->body, packet->size);
    gw_read_field(&in);
    state->gold += gw_read_field_int(&in);
    state->broken |= in.status != GW_OK;
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    if (event->type == GW_CLIENT_CONNECTED)
        gw_client_send(client, OPEN_CHEST, "chest", 5);
    if (event->error.status)
        fprintf(stderr, "%s\n", event->error.message);
    ((game *)user)->over |= event->type == GW_CLIENT_CLOSED;
}

// ---- The test ----

int main(int argc, char **argv)
{
    game state = {0};
    char url[1024];
    gw_error error;
    snprintf(url, sizeof url, "replay://%s?speed=max", argc > 1 ? argv[1] : "");
    gw_client *client = gw_client_create(&(gw_client_desc){.on_event = on_event, .user = &state}, &error);
    if (!client || gw_client_connect(client, url, &error))
        state.over = fprintf(stderr, "%s\n", error.message) > 0;
    else
        gw_client_on(client, LOOT, on_loot, &state);
    while (!state.over && gw_client_wait(client, GW_FOREVER))
        gw_client_poll(client, GW_POLL_ALL);
    gw_client_destroy(client);
    bool passed = !state.broken && state.gold > 0;
    puts(passed ? "passed" : "FAILED: the chest gave no gold");
    return !passed;
}
