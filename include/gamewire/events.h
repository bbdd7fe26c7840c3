/** An event bus. One thread, the game's, makes every call except gw_events_post and gw_event_named. */
#ifndef GAMEWIRE_EVENTS_H
#define GAMEWIRE_EVENTS_H

#include <gamewire/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gw_events gw_events;

/** A number of the game's below 2^32, or the result of gw_event_named or GW_EVENT_COMMAND. */
typedef uint64_t gw_event_id;

/** Names one subscription, and nothing once that has ended. Never 0. */
typedef uint64_t gw_listener;

/** A hash of the name: the same in every bus, and worth keeping for an event that is frequent. */
GW_API gw_event_id gw_event_named(const char *name);
/** The event for a network command; see <gamewire/events_net.h>. */
#define GW_EVENT_COMMAND(command) (UINT64_C(1) << 32 | (uint32_t)(command))

/** Valid until the listener returns. */
typedef struct gw_event {
    gw_event_id id;
    const void *source; /**< the object that it is about, or NULL */
    const void *payload;
    size_t size;
} gw_event;

/** GW_PAYLOAD(type, pointer) is the `payload`, `size` and `type` arguments of an emit or a post. The compiler checks
 *  that `pointer` is a `type *`. It may be the address of a compound literal. Types are compared by name, so
 *  spell each one way. */
#define GW_PAYLOAD(type, ...) (1 ? (__VA_ARGS__) : (const type *)0), sizeof(type), #type
#define GW_NO_PAYLOAD NULL, 0, NULL
/** The `size` and `type` of a gw_listener_desc. */
#define GW_EXPECT(payload_type) .size = sizeof(payload_type), .type = #payload_type

typedef struct gw_events_desc {
    size_t max_posted_bytes; /**< The most that may wait for a dispatch, at 32 bytes and the payload each. 0: 64 MiB */
    gw_allocator allocator;  /**< Threads that post call it too. 0: malloc and free */
} gw_events_desc;

/** gw_events_create(const gw_events_desc *desc, gw_error *error) returns NULL on failure. `desc` may be NULL. */
#define gw_events_create(...) gw_events_create_sized(sizeof(gw_events_desc), __VA_ARGS__)
GW_API gw_events *gw_events_create_sized(size_t desc_size, const gw_events_desc *desc, gw_error *error);
/** Drops what was posted. Not from a listener, nor while another thread may post. Takes NULL. */
GW_API void gw_events_destroy(gw_events *events);

typedef struct gw_listener_desc {
    const char *name;                                /**< The event; or else: */
    gw_event_id id;                                  /**< its id */
    const void *source;                              /**< Hear only this object's events. 0: those of every source */
    void (*call)(const gw_event *event, void *user); /**< Required. It may use the bus freely. */
    void *user;
    const void *owner; /**< For gw_events_off_owner. 0: `user` */
    size_t size;       /**< The payload's size. 0: any payload, or none */
    const char *type;  /**< The payload's type, as a string that outlives the bus. 0: any of that size */
    bool once;         /**< End the subscription at the first event. */
} gw_listener_desc;

/** gw_events_on(gw_events *events, const gw_listener_desc *desc, gw_error *error) returns 0 on failure, as when
 *  another listener of the event expects another payload. An emit under way does not reach the new listener. */
#define gw_events_on(...) gw_events_on_sized(sizeof(gw_listener_desc), __VA_ARGS__)
GW_API gw_listener gw_events_on_sized(size_t desc_size, gw_events *events, const gw_listener_desc *desc,
                                      gw_error *error);

/* A listener that is removed is not called again, not even by an emit under way. */

/** GW_ERROR_STALE if the subscription has ended already. */
GW_API gw_status gw_events_off(gw_events *events, gw_listener handle);
/** These return how many they removed. An owner's or a source's listeners are freed at once. Those of an event are
 *  freed a few at a time, by later subscriptions and dispatches, unless that event is being emitted. */
GW_API size_t gw_events_off_owner(gw_events *events, const void *owner);
GW_API size_t gw_events_off_event(gw_events *events, gw_event_id id);
/** Call it when an object is released: a pool will give its address to another. */
GW_API size_t gw_events_off_source(gw_events *events, const void *source);

/** Calls the listeners of `source`, then those of every source, each in the order they subscribed. Calls none, and
 *  returns GW_ERROR_PAYLOAD, if one expects another size or type; a NULL `type` is checked by size alone.
 *  GW_ERROR_CYCLE if emits are nested 128 deep. */
GW_API gw_status gw_events_emit(gw_events *events, gw_event_id id, const void *source, const void *payload, size_t size,
                                const char *type);
/** Copies the payload's bytes for the next gw_events_dispatch. Any thread may call this. `type` must last until
 *  then. GW_ERROR_FULL at the limit. In C++ the payload must be trivially copyable. Once the queue has grown, only a
 *  payload of about 64 KiB or more allocates. Quiet frames shrink it to 1 MiB. */
GW_API gw_status gw_events_post(gw_events *events, gw_event_id id, const void *source, const void *payload, size_t size,
                                const char *type);
/** Emits, in order, what was posted before this call. It stops after `budget_us` (or GW_FOREVER) and then returns
 *  GW_PENDING. An event with the wrong payload is skipped and reported, and the others are still delivered. */
GW_API gw_status gw_events_dispatch(gw_events *events, uint32_t budget_us, gw_error *error);

#ifdef __cplusplus
}
#endif
#endif
