#include <gamewire/net.h>
#include <stdio.h>

static void on_chat(gw_client *client, const gw_packet *packet, void *user)
{
    printf("%s heard: %.*s\n", (const char *)user, (int)packet->size, (const char *)packet->body);
    gw_client_close(client);
}

static void on_event(gw_client *client, const gw_client_event *event, void *user)
{
    puts(event->error.message);
    if (event->type == GW_CLIENT_CONNECTED)
        gw_client_send(client, 7, "hello", 5);
    if (event->type == GW_CLIENT_CLOSED)
        *(int *)user = event->error.status != GW_OK;
}

int main(int argc, char **argv)
{
    int result = -1;
    gw_error error;
    gw_client_desc desc = {.layout = "length:u16be command:u16be body", .on_event = on_event, .user = &result};
    gw_client *client = gw_client_create(&desc, &error);
    if (!client || gw_client_connect(client, argc > 1 ? argv[1] : "localhost:4000", &error))
        result = fprintf(stderr, "%s\n", error.message) > 0;
    else
        gw_client_on(client, 7, on_chat, "the player");
    while (result < 0) {
        gw_client_wait(client, 16);   // a game draws its frame here instead
        gw_client_poll(client, 2000); // runs handlers, on this thread, for up to 2 ms
    }
    gw_client_destroy(client);
    return result;
}
