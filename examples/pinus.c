// A Pomelo, Pitaya or Pinus client: the handshake as the login step, heartbeats at the server's pace, and a request.
// pinus URL ROUTE JSON
#include <gamewire/net.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    HANDSHAKE = 1,
    HANDSHAKE_ACK,
    HEARTBEAT,
    DATA,
    KICK
};
enum {
    REQUEST_FLAG = 0 << 1,
    RESPONSE_FLAG = 2 << 1,
    TYPE_BITS = 7 << 1
};

typedef struct game {
    bool answered, over;
} game;

// A data packet starts with its type, and a response goes on with its request's id.
static uint64_t read_reply_id(const gw_packet *packet, void *user)
{
    (void)user;
    gw_reader in = gw_reader_of(packet->body, packet->size);
    return packet->command == DATA && (gw_read_u8(&in) & TYPE_BITS) == RESPONSE_FLAG ? gw_read_varint(&in) : 0;
}

static void on_handshake(gw_client *client, const gw_reply *reply, void *user)
{
    (void)user;
    char json[512] = ""; // a game would use its JSON library here
    if (reply->packet)
        gw_text_copy((gw_text){(const char *)reply->packet->body, reply->packet->size}, json, sizeof json);
    if (!strstr(json, "\"code\":200")) {
        gw_client_close(client);
        return;
    }
    const char *seconds = strstr(json, "\"heartbeat\":");
    uint32_t interval_ms = seconds ? 1000 * (uint32_t)strtoul(strchr(seconds, ':') + 1, NULL, 10) : 0;
    gw_client_set_heartbeat(client, &(gw_heartbeat_desc){HEARTBEAT, .interval_ms = interval_ms}, NULL);
    gw_client_send_login(client, &(gw_outgoing){HANDSHAKE_ACK}, NULL);
    gw_client_finish_login(client);
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    static const char hello[] = "{\"sys\":{\"type\":\"c\",\"version\":\"1\"}}";
    puts(event->error.message);
    if (event->type == GW_CLIENT_CONNECTED)
        gw_client_request(client, &(gw_request_desc){HANDSHAKE, hello, sizeof hello - 1, on_handshake, .login = true},
                          NULL, NULL);
    ((game *)user)->over |= event->type == GW_CLIENT_CLOSED && !event->will_reconnect;
}

static void on_response(gw_client *client, const gw_reply *reply, void *user)
{
    if (!reply->packet) {
        printf("no response: %s\n", gw_status_text(reply->status));
        gw_client_close(client);
        return;
    }
    gw_reader in = gw_reader_of(reply->packet->body, reply->packet->size);
    gw_read_u8(&in);
    gw_read_varint(&in);
    printf("response: %.*s\n", (int)in.left, (const char *)in.next);
    ((game *)user)->answered = true;
}

static gw_status request(gw_client *client, game *state, uint64_t id, const char *route, const char *json,
                         gw_error *error)
{
    gw_writer out = gw_client_writer(client);
    gw_write_u8(&out, REQUEST_FLAG);
    gw_write_varint(&out, id);
    gw_write_u8(&out, (uint8_t)strlen(route));
    gw_write_bytes(&out, route, (uint8_t)strlen(route));
    gw_write_bytes(&out, json, strlen(json));
    gw_status status = gw_client_request(
        client, &(gw_request_desc){DATA, out.data, out.size, on_response, state, .id = id}, NULL, error);
    gw_writer_release(&out);
    return status;
}

int main(int argc, char **argv)
{
    game state = {0};
    gw_error error = {.message = "usage: pinus URL ROUTE JSON"};
    gw_client_desc desc = {"pinus",
                           on_event,
                           &state,
                           .has_login = true,
                           .read_reply_id = read_reply_id,
                           .reconnect = true,
                           .reconnect_max_attempts = 3,
                           .kick_command = KICK};
    gw_client *client = argc == 4 ? gw_client_create(&desc, &error) : NULL;
    // The request waits behind the handshake by itself.
    state.over =
        !client || gw_client_connect(client, argv[1], &error) || request(client, &state, 300, argv[2], argv[3], &error);
    if (state.over)
        fprintf(stderr, "%s\n", error.message);
    for (bool leaving = false; !state.over;) {
        gw_client_wait(client, 16);
        gw_client_poll(client, 2000);
        if (!leaving && state.answered && gw_client_get_command_stats(client, HEARTBEAT).packets_received >= 3) {
            printf("three heartbeats answered; round trip %u us\n", gw_client_get_stats(client).round_trip_us);
            gw_client_close(client);
            leaving = true;
        }
    }
    gw_client_destroy(client);
    return !state.answered;
}
