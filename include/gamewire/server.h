/** A server for tests and for offline play, on a thread of its own. Link gamewire::server. docs/tools.md describes its
 *  scripts. It trusts its clients, so keep it off the open internet. */
#ifndef GAMEWIRE_SERVER_H
#define GAMEWIRE_SERVER_H

#include <gamewire/net.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_server gw_server;
/** One client's connection. Valid only inside on_packet. */
typedef struct gw_peer gw_peer;

typedef struct gw_server_desc {
    const char *layout;       /**< As the client gives it. NULL: "gamewire" */
    gw_layout *custom_layout; /**< In place of `layout`. Its encode_body runs on what the server sends. */
    const char *listen;       /**< "host:port", or a URL of any scheme. NULL: a free port of 127.0.0.1 */
    const char *script;       /**< The script's text. NULL: "on any echo", or nothing if on_packet is set */
    /** Called on the server's thread for each packet, before the script. */
    void (*on_packet)(gw_peer *peer, const gw_packet *packet, void *user);
    void *user;
    const char *fault;            /**< A script action, such as "reset", that strikes each connection once. */
    uint64_t fault_after_packets; /**< How many packets are answered before it, as the next one comes. */
    size_t max_body_bytes;        /**< 0: 16 MiB */
    gw_allocator allocator;       /**< 0: malloc and free */
    gw_log log;                   /**< Called on the server's thread. */
    gw_tls *tls;         /**< For tls:// and wss://, with a certificate. If it has a CA, clients must show one too. */
    bool websocket_text; /**< Send text messages. */
    const struct gwi_playback *private_playback;
} gw_server_desc;

typedef struct gw_server_stats {
    uint64_t accepted, connected; /**< connections ever, and now */
    uint64_t packets_received;
} gw_server_stats;

/** gw_server_create(const gw_server_desc *desc, gw_error *error) returns a listening server, or NULL. */
#define gw_server_create(...) gw_server_create_sized(sizeof(gw_server_desc), __VA_ARGS__)
GW_API gw_server *gw_server_create_sized(size_t desc_size, const gw_server_desc *desc, gw_error *error);
/** Closes every connection at once. Takes NULL. Do not call it from on_packet. */
GW_API void gw_server_destroy(gw_server *server);
/** What to give gw_client_connect, with the real port. It lives as long as the server. Any thread may call these. */
GW_API const char *gw_server_url(const gw_server *server);
GW_API void gw_server_get_stats_sized(size_t stats_size, const gw_server *server, gw_server_stats *stats);
static inline gw_server_stats gw_server_get_stats(const gw_server *of)
{
    gw_server_stats stats;
    gw_server_get_stats_sized(sizeof stats, of, &stats);
    return stats;
}

GW_API gw_status gw_peer_send_sized(size_t packet_size, gw_peer *peer, const gw_outgoing *packet, gw_error *error);
static inline gw_status gw_peer_send(gw_peer *to, const gw_outgoing *packet, gw_error *error)
{
    return gw_peer_send_sized(sizeof(gw_outgoing), to, packet, error);
}
/** From the next frame on, in both directions. */
GW_API void gw_peer_set_layout(gw_peer *peer, gw_layout *layout);

#ifdef __cplusplus
}
#endif
#endif
