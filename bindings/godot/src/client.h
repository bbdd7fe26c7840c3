// GamewireClient, the node. client.c has its methods and signals, settings.c its properties, request.c its requests,
// and closer.c what is left of it once it is freed.
#ifndef GAMEWIRE_GODOT_CLIENT_H
#define GAMEWIRE_GODOT_CLIENT_H

#include "base/list.h"
#include "convert.h"

enum {
    GD_SETTING_COUNT = 49
};

typedef struct gd_client {
    gd_object object;
    gw_client *client;       // NULL until a method needs it
    const gw_packet *packet; // the one that a script is handling
    gd_variant body;         // which the packets of one poll use in turn
    uint32_t budget_us;
    bool is_polled; // by the scene tree, in each frame
    bool is_polling;
    bool has_attempt; // whose closed event has yet to come
    bool is_freed;    // so only its requests still tell scripts anything
    bool is_silent;   // and as the game quits, not even they
    gd_variant websocket_protocol;
    struct gd_handler *handlers;
    struct gd_handler *running; // until its callable is replaced, which leaves the old one to whoever is calling it
    gwi_link waiting, refused;  // requests
    gwi_link closing;           // in the closer's list
    // The properties as the client has them. A script can change an array or a dictionary with no call to its setter.
    gd_variant applied[GD_SETTING_COUNT];
} gd_client;

extern const gd_class gd_client_class, gd_close_event_class, gd_request_class, gd_closer_class;

extern const gd_member gd_settings[];
void gd_set_setting(gd_call *call, size_t property);
// Applies what scripts have changed inside the arrays and dictionaries, or refuses and undoes it.
void gd_apply_collections(gd_client *node);
// These return NULL with the call's error set.
gw_client *gd_create_client(gd_call *call, gw_event_handler *on_event);
gw_layout *gd_create_layout(gd_call *call, const char *text, const gd_variant *keys);
// The node's client, which is made at the first use.
gw_client *gd_started(gd_call *call);
// Returns whether more waits.
bool gd_poll(gd_client *node);

gd_variant gd_request(gd_call *call);
// Completes the requests that could not be sent, now that the script has had time to await them.
void gd_complete_refused(gd_client *node);
// Ends the requests of a node that is freed, and destroys its client, which must be closed and outside a poll. It
// blocks if the connection has yet to close.
void gd_shut_down(gd_client *node);

// Takes over the struct of a node that Godot has freed.
void gd_close_later(gd_client *node);
void gd_stop_closer(void);

#endif
