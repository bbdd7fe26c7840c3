// Bodies in protobuf, with protobuf-c. Run it against `gamewire serve`.
#include "chat.pb-c.h"
#include <gamewire/net.h>
#include <stdio.h>

enum {
    CHAT = 10
};

static gw_status send_message(gw_client *client, uint32_t command, const ProtobufCMessage *message)
{
    gw_writer body = gw_client_writer(client);
    uint8_t *space = gw_write_space(&body, protobuf_c_message_get_packed_size(message));
    if (space)
        protobuf_c_message_pack(message, space);
    return gw_client_send_writer(client, command, &body);
}

static void on_chat(gw_client *client, const gw_packet *packet, void *heard)
{
    Chat *chat = chat__unpack(NULL, packet->size, packet->body);
    if (chat) {
        printf("channel %u: %s\n", chat->channel, chat->text);
        chat__free_unpacked(chat, NULL);
        *(bool *)heard = true;
    }
    gw_client_close(client);
}

static void on_event(gw_client *client, const gw_client_event *event, void *closed)
{
    (void)client;
    if (event->error.status)
        fprintf(stderr, "%s\n", event->error.message);
    *(bool *)closed |= event->type == GW_CLIENT_CLOSED;
}

int main(int argc, char **argv)
{
    bool heard = false, closed = false;
    gw_error error;
    gw_client *client = gw_client_create(&(gw_client_desc){.on_event = on_event, .user = &closed}, &error);
    if (client && gw_client_connect(client, argc > 1 ? argv[1] : "localhost:4000", &error) == GW_OK) {
        Chat chat = CHAT__INIT;
        chat.channel = 3;
        chat.text = "anyone for the raid?";
        gw_client_on(client, CHAT, on_chat, &heard);
        send_message(client, CHAT, &chat.base);
        while (!closed && gw_client_wait(client, 5000))
            gw_client_poll(client, GW_POLL_ALL);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    gw_client_destroy(client);
    return !heard;
}
