// A game's loop at 60 frames a second: log in, move, see the moves come back, quit. Run it with scripts/demo.
#include <gamewire/net.h>
#include <gamewire/pool.h>
#include <stdio.h>

enum {
    LOGIN = 1,
    MOVE = 2,
    QUIT = 3,
    STEPS = 5
};

typedef struct footprint {
    float x, y;
} footprint;

typedef struct game {
    gw_pool *footprints;
    uint32_t player; // 0 until the login is answered
    int steps_taken, steps_seen;
    bool over;
} game;

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    puts(event->error.message);
    if (event->type == GW_CLIENT_CONNECTED) {
        gw_writer login = gw_client_writer(client);
        gw_write_field(&login, "player-one");
        gw_write_field_int(&login, 1234);
        gw_client_send_writer(client, LOGIN, &login);
    }
    ((game *)user)->over |= event->type == GW_CLIENT_CLOSED;
}

static void on_login(gw_client *client, const gw_packet *packet, void *user)
{
    game *state = user;
    gw_reader in = gw_reader_of(packet->body, packet->size);
    state->player = (uint32_t)gw_read_field_int(&in);
    gw_text map = gw_read_field(&in);
    if (in.status)
        gw_client_abort(client);
    else
        printf("logged in as player %u in %.*s\n", state->player, (int)map.size, map.data);
}

static void on_move(gw_client *client, const gw_packet *packet, void *user)
{
    game *state = user;
    gw_reader in = gw_reader_of(packet->body, packet->size);
    uint32_t player = gw_read_u32le(&in);
    float x = gw_read_f32le(&in);
    float y = gw_read_f32le(&in);
    footprint *print = in.status ? NULL : gw_pool_acquire(state->footprints);
    if (!print)
        return;
    *print = (footprint){x, y};
    printf("player %u is at %.1f, %.1f\n", player, print->x, print->y);
    if (++state->steps_seen == STEPS) {
        gw_client_send(client, QUIT, NULL, 0);
        gw_client_close(client);
    }
}

static void update(game *state, gw_client *client)
{
    if (!state->player || state->steps_taken == STEPS)
        return;
    gw_writer move = gw_client_writer(client);
    gw_write_u32le(&move, state->player);
    gw_write_f32le(&move, 1.5F * (float)state->steps_taken);
    gw_write_f32le(&move, 10);
    state->steps_taken += gw_client_send_writer(client, MOVE, &move) == GW_OK;
}

static void play(game *state, gw_client *client)
{
    gw_client_on(client, LOGIN, on_login, state);
    gw_client_on(client, MOVE, on_move, state);
    while (!state->over) {
        gw_client_poll(client, 2000);
        update(state, client);
        gw_client_wait(client, 16); // where a game would draw
    }
    gw_client_stats stats = gw_client_get_stats(client);
    printf("sent %d packets, received %d\n", (int)stats.packets_sent, (int)stats.packets_received);
}

int main(int argc, char **argv)
{
    gw_error error;
    game state = {.footprints = gw_pool_create(&(gw_pool_desc){.object_size = sizeof(footprint)}, &error)};
    gw_client *client = gw_client_create(&(gw_client_desc){.on_event = on_event, .user = &state}, &error);
    if (state.footprints && client && gw_client_connect(client, argc > 1 ? argv[1] : "localhost:4000", &error) == GW_OK)
        play(&state, client);
    else
        fprintf(stderr, "%s\n", error.message);
    gw_client_destroy(client);
    gw_pool_destroy(state.footprints);
    return state.steps_seen != STEPS;
}
