/** Typed messages. A type joins a command to a codec, and the client parses each packet on its I/O side, so that the
 *  game thread gets finished objects. `gamewire messages gen` writes the types and typed calls for protobuf. */
#ifndef GAMEWIRE_MESSAGE_H
#define GAMEWIRE_MESSAGE_H

#include <gamewire/net.h>

#ifdef __cplusplus
extern "C" {
#endif

/** Pooled memory for a parsed message, which is all given back at once. Use it only inside `parse`. */
typedef struct gw_arena gw_arena;

/** Aligned for any type. NULL without memory, or once the message has taken `max_message_bytes`. */
GW_API void *gw_arena_allocate(gw_arena *arena, size_t size);
/** Counts memory that the message holds elsewhere toward `max_message_bytes` and the receive queue. False if that is
 *  too much. */
GW_API bool gw_arena_count(gw_arena *arena, size_t size);
/** For a message that owns other memory: `release` runs on some thread before the arena's is given back. If this
 *  returns false, it will not. */
GW_API bool gw_arena_on_release(gw_arena *arena, void (*release)(void *object), void *object);

/** The message is valid until the handler returns. */
typedef void gw_message_handler(gw_client *client, const void *message, void *user);

/** It must outlive the clients that use it. Its functions run on any thread, and must not call into a client. */
struct gw_message_type {
    const char *name;
    uint32_t command;
    /** Gives the message, which may point into the body and the arena; or NULL if the body is not one. */
    const void *(*parse)(const gw_message_type *type, const uint8_t *body, size_t size, gw_arena *arena);
    /** Appends the message's body, or leaves an error in `out->status`. */
    void (*write)(const gw_message_type *type, const void *message, gw_writer *out);
    const void *user;
    /** For generated code, whose handlers have other parameters and were cast: these cast them back and call them.
     *  NULL: handlers are called as they are */
    void (*call)(gw_message_handler *handler, gw_client *client, const void *message, void *user);
    void (*call_reply)(gw_reply_handler *handler, gw_client *client, const gw_reply *reply, void *user);
};

/** As gw_client_on, for the type's command, and on the game thread only; gw_client_off removes it. A body that does not
 *  parse, or whose message would take more than `max_message_bytes`, gives GW_CLIENT_BAD_MESSAGE in place of the call.
 *  In a replay, a blanked protobuf body gives an empty message, or is a bad one if it has `required` fields.
 *
 *  libprotobuf takes strings and unknown fields from the heap. They count toward `max_message_bytes` and the receive
 *  queue, but only after the parse. So for the length of one parse, a hostile body can take about 30 times its size,
 *  which `max_body_bytes` bounds, or reserve 50 MB. If the heap refuses, the body counts as bad, but a build without
 *  exceptions ends there. The I/O side measures each such message, which a threadless client pays for in its poll. A
 *  schema with LITE_RUNTIME is not measured, and counts as its body's size. */
GW_API gw_status gw_client_on_message(gw_client *client, const gw_message_type *type, gw_message_handler *handler,
                                      void *user);
/** As gw_client_send, from any thread. The message is written during the call, so it can be reused at once. For a
 *  request, set `type`, `value` and `reply_type` in gw_request_desc. */
GW_API gw_status gw_client_send_message(gw_client *client, const gw_message_type *type, const void *message,
                                        gw_error *error);
/** Writes the message into a new pooled body, for a gw_outgoing: gw_client_send_login, gw_client_send_latest and header
 *  fields take one. End `body` with gw_writer_release, whatever the result. Any thread may call this. */
GW_API gw_status gw_client_write_message(gw_client *client, const gw_message_type *type, const void *message,
                                         gw_writer *body, gw_error *error);

/** A message with its packet. */
typedef struct gw_message {
    const void *value;
    const gw_message_type *type;
    const gw_packet *packet;
} gw_message;

/** In the handler of a message or of a typed reply, gives that message with its packet, until the handler returns.
 *  Elsewhere it gives NULL. */
GW_API const gw_message *gw_client_current_message(const gw_client *client);
/** In such a handler, makes a copy of that message which may outlive the client; or gives NULL. The caller owns it. */
GW_API const gw_message *gw_client_retain_message(gw_client *client);
/** Parses any packet as any type, such as the error with which a server answered a request; or gives NULL. The caller
 *  owns the result, which may outlive the client. */
GW_API const gw_message *gw_client_parse(gw_client *client, const gw_message_type *type, const gw_packet *packet,
                                         gw_error *error);
/** Ends what either of those gave. Any thread may call this. Takes NULL. */
GW_API void gw_message_release(const gw_message *message);

#ifdef __cplusplus
}
#endif
#endif
