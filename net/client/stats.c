#include "net/client/client.h"

// gw_client_stats holds three, so before this one grows, those need a type that keeps these five.
_Static_assert(sizeof(gw_pool_stats) == 5 * sizeof(size_t), "the statistics would move");

void gw_client_get_stats_sized(size_t stats_size, gw_client *client, gw_client_stats *out)
{
    const gwi_mailbox *mailbox = gwi_client_lock(client);
    gw_client_stats stats = {
        .bytes_sent = mailbox->counters.bytes_sent,
        .bytes_received = mailbox->counters.bytes_received,
        .packets_sent = mailbox->counters.packets_sent,
        .packets_received = mailbox->counters.packets_received,
        .packets_unhandled = client->unhandled,
        .send_queue_bytes = mailbox->controls.queued.bytes - mailbox->dequeued.bytes,
        .send_queue_packets = mailbox->controls.queued.packets - mailbox->dequeued.packets,
        .receive_queue_bytes = mailbox->emitted.bytes - client->dispatched.bytes,
        .receive_queue_packets = mailbox->emitted.packets - client->dispatched.packets,
        .round_trip_us = mailbox->counters.round_trip_us,
        .jitter_us = mailbox->counters.jitter_us,
    };
    gwi_client_unlock(client, false);
    stats.blocks = gw_buffer_pool_get_stats(client->loop->blocks);
    stats.in_packets = gw_buffer_pool_get_stats(client->loop->in_packets);
    stats.out_packets = gw_buffer_pool_get_stats(client->loop->out_packets);
    gwi_desc_copy(out, stats_size, &stats, sizeof stats, NULL);
}

void gw_client_get_command_stats_sized(size_t stats_size, gw_client *client, uint32_t command, gw_command_stats *out)
{
    const gwi_route *route = gwi_map_find(&client->routes, command);
    const gwi_sent_count *sent = gwi_map_find(&gwi_client_lock(client)->sent_counts, command);
    gw_command_stats stats = {sent ? sent->packets : 0, sent ? sent->bytes : 0, route ? route->packets : 0,
                              route ? route->bytes : 0};
    gwi_client_unlock(client, false);
    gwi_desc_copy(out, stats_size, &stats, sizeof stats, NULL);
}

size_t gw_client_list_commands(gw_client *client, uint32_t *commands, size_t capacity)
{
    size_t count = 0;
    const gwi_map *sent = &gwi_client_lock(client)->sent_counts;
    const gwi_slot *slot;
    GWI_MAP_EACH (slot, sent)
        if (count++ < capacity)
            commands[count - 1] = (uint32_t)slot->key;
    const gwi_route *route;
    GWI_MAP_EACH (route, &client->routes)
        if (route->packets && !gwi_map_find(sent, route->slot.key) && count++ < capacity)
            commands[count - 1] = (uint32_t)route->slot.key;
    gwi_client_unlock(client, false);
    return count;
}
