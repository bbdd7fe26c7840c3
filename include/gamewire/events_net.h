/** Joins a client to an event bus. Only a game that includes this header needs both libraries. */
#ifndef GAMEWIRE_EVENTS_NET_H
#define GAMEWIRE_EVENTS_NET_H

#include <gamewire/events.h>
#include <gamewire/net.h>

static inline void gwi_events_emit_packet(gw_client *client, const gw_packet *packet, void *events)
{
    gw_events_emit((gw_events *)events, GW_EVENT_COMMAND(packet->command), client, packet, sizeof *packet, "gw_packet");
}

/** Emits each packet whose command has no handler as GW_EVENT_COMMAND(command), from within gw_client_poll. The
 *  source is the client, and the payload is the gw_packet. This takes the client's fallback handler, and
 *  gw_client_on_fallback(client, NULL, NULL) undoes it. */
static inline void gw_events_route(gw_events *events, gw_client *client)
{
    gw_client_on_fallback(client, gwi_events_emit_packet, events);
}

#endif
