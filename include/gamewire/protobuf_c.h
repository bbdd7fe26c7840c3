/** The codec for protobuf-c, and the typed calls that `gamewire messages gen --lang c` makes for each message. Include
 *  the generated header, which includes this. docs/messages.md shows its use.
 *
 *  The calls are macros, so that another type does not compile; put parentheses around a message that is a compound
 *  literal. With `package rpg;`, protobuf-c calls a type Rpg__Chat and its initialiser RPG__CHAT__INIT. Its `c_package`
 *  option is not supported here. Version 1.4 takes neither proto3's `optional` nor groups, and does not check that
 *  strings are UTF-8.
 *
 *  A body is bad if it lacks a `required` field, or nests deeper than GW_PROTOBUF_C_MAX_DEPTH. Strings and unknown
 *  fields count toward `max_message_bytes` and the receive queue. */
#ifndef GAMEWIRE_PROTOBUF_C_H
#define GAMEWIRE_PROTOBUF_C_H

#include <gamewire/message.h>
#include <gamewire/protobuf_wire.h>
#include <protobuf-c/protobuf-c.h>

/** How deep messages may lie inside a message, as in libprotobuf. */
#define GW_PROTOBUF_C_MAX_DEPTH 100

/** The message of a command that has no body. Send NULL. */
typedef struct gw_no_body gw_no_body;

/** A type's `user`. */
typedef struct gw_protobuf_c_body {
    const ProtobufCMessageDescriptor *descriptor; /**< NULL: there is no body */
    uint32_t field;                               /**< Unless 0, `descriptor` is an envelope with the message here. */
    bool is_recursive;
} gw_protobuf_c_body;

/* protobuf-c recurses as deep as a body says, so a body of a recursive type is walked first. */
// NOLINTNEXTLINE(misc-no-recursion)
static inline bool gwi_protobuf_c_fits(const ProtobufCMessageDescriptor *descriptor, gw_reader reader, int depth)
{
    uint32_t number;
    for (gw_text inner; gwi_protobuf_next_delimited(&reader, &number, &inner);) {
        const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field(descriptor, number);
        if (field && field->type == PROTOBUF_C_TYPE_MESSAGE)
            gw_read_require(&reader, depth && gwi_protobuf_c_fits((const ProtobufCMessageDescriptor *)field->descriptor,
                                                                  gw_reader_of(inner.data, inner.size), depth - 1));
    }
    return !reader.status;
}

static inline void *gwi_protobuf_c_allocate(void *arena, size_t size)
{
    return gw_arena_allocate((gw_arena *)arena, size);
}

static inline void gwi_protobuf_c_keep(void *arena, void *memory)
{
    (void)arena, (void)memory;
}

static inline const void *gw_protobuf_c_parse(const gw_message_type *type, const uint8_t *body, size_t size,
                                              gw_arena *arena)
{
    const gw_protobuf_c_body *kind = (const gw_protobuf_c_body *)type->user;
    if (!kind->descriptor)
        return kind;
    if (kind->is_recursive && !gwi_protobuf_c_fits(kind->descriptor, gw_reader_of(body, size), GW_PROTOBUF_C_MAX_DEPTH))
        return NULL;
    ProtobufCAllocator allocator = {gwi_protobuf_c_allocate, gwi_protobuf_c_keep, arena};
    const ProtobufCFieldDescriptor *field = protobuf_c_message_descriptor_get_field(kind->descriptor, kind->field);
    if (field && !size) /* as a replay has for a blanked body */
        return protobuf_c_message_unpack((const ProtobufCMessageDescriptor *)field->descriptor, &allocator, 0, body);
    const char *whole = (const char *)protobuf_c_message_unpack(kind->descriptor, &allocator, size, body);
    if (!whole || !field)
        return whole;
    uint32_t chosen;
    const void *inner;
    memcpy(&chosen, whole + field->quantifier_offset, sizeof chosen);
    memcpy(&inner, whole + field->offset, sizeof inner);
    return chosen == kind->field ? inner : NULL;
}

/** A message that did not start from its INIT macro is GW_ERROR_ARGUMENT. */
static inline void gw_protobuf_c_write(const gw_message_type *type, const void *value, gw_writer *out)
{
    const gw_protobuf_c_body *kind = (const gw_protobuf_c_body *)type->user;
    const ProtobufCMessage *message = (const ProtobufCMessage *)value;
    if (!kind->descriptor)
        return;
    const void *expected = kind->descriptor;
    if (kind->field)
        expected = protobuf_c_message_descriptor_get_field(kind->descriptor, kind->field)->descriptor;
    if (!message || message->descriptor != expected) {
        out->status = GW_ERROR_ARGUMENT;
        return;
    }
    size_t size = protobuf_c_message_get_packed_size(message);
    if (kind->field) {
        gw_write_varint(out, (uint64_t)kind->field << 3 | PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
        gw_write_varint(out, size);
    }
    uint8_t *space = size ? gw_write_space(out, size) : NULL;
    if (space)
        protobuf_c_message_pack(message, space);
}

/* What follows is for generated code. A handler travels under the library's type, and is cast back before its call. */
// NOLINTBEGIN(bugprone-macro-parentheses)
#define GWI_HANDLER(Message, name) void (*name)(gw_client *, const Message *, void *)
#define GWI_REPLY_HANDLER(Message, name) void (*name)(gw_client *, const Message *, const gw_reply *, void *)
#define GWI_ANY_FUNCTION(function) ((void (*)(void))(function))

#define GW_PROTOBUF_C_TYPE(type, Message, name, command, ...)                                                          \
    static inline void gwi_call_##type(gw_message_handler *handler, gw_client *client, const void *message,            \
                                       void *user)                                                                     \
    {                                                                                                                  \
        ((GWI_HANDLER(Message, ))GWI_ANY_FUNCTION(handler))(client, (const Message *)message, user);                   \
    }                                                                                                                  \
    static inline void gwi_reply_##type(gw_reply_handler *handler, gw_client *client, const gw_reply *reply,           \
                                        void *user)                                                                    \
    {                                                                                                                  \
        ((GWI_REPLY_HANDLER(Message, ))GWI_ANY_FUNCTION(handler))(client, (const Message *)reply->value, reply, user); \
    }                                                                                                                  \
    static const gw_protobuf_c_body gwi_body_##type = {__VA_ARGS__};                                                   \
    static const gw_message_type type = {                                                                              \
        name, command, gw_protobuf_c_parse, gw_protobuf_c_write, &gwi_body_##type, gwi_call_##type, gwi_reply_##type,  \
        {0}};

/** As gw_client_on_message. */
#define GW_PROTOBUF_C_ON(function, type, Message)                                                          \
    static inline gw_status function(gw_client *client, GWI_HANDLER(Message, handler), void *user)         \
    {                                                                                                      \
        return gw_client_on_message(client, &type, (gw_message_handler *)GWI_ANY_FUNCTION(handler), user); \
    }

/** As gw_client_send_message. */
#define GW_PROTOBUF_C_SEND(function, type, Message)                                              \
    static inline gw_status function(gw_client *client, const Message *message, gw_error *error) \
    {                                                                                            \
        return gw_client_send_message(client, &type, message, error);                            \
    }

static inline gw_status gwi_protobuf_c_request(gw_client *client, const gw_message_type *type, const void *message,
                                               const gw_message_type *reply_type, void (*handler)(void),
                                               const gw_request_desc *options, uint64_t *handle, gw_error *error)
{
    gw_request_desc desc;
    if (options)
        desc = *options;
    else
        memset(&desc, 0, sizeof desc);
    desc.type = type;
    desc.value = message;
    desc.reply_type = reply_type;
    desc.on_reply = (gw_reply_handler *)handler;
    return gw_client_request(client, &desc, handle, error);
}

/** As gw_client_request. `options`, which may be NULL, gives `user`, the timeout and the rest. The handler's message is
 *  NULL unless the reply's status is GW_OK. */
#define GW_PROTOBUF_C_REQUEST(function, type, Message, reply_type, Reply)                                              \
    static inline gw_status function(gw_client *client, const Message *message, GWI_REPLY_HANDLER(Reply, handler),     \
                                     const gw_request_desc *options, uint64_t *handle, gw_error *error)                \
    {                                                                                                                  \
        return gwi_protobuf_c_request(client, &type, message, &reply_type, GWI_ANY_FUNCTION(handler), options, handle, \
                                      error);                                                                          \
    }

/** Parses a packet again, as its whole envelope, or gives NULL. It is valid until `*kept` is given to
 *  gw_message_release. */
#define GW_PROTOBUF_C_ENVELOPE(function, type, Envelope)                                                        \
    static inline const Envelope *function(gw_client *client, const gw_packet *packet, const gw_message **kept) \
    {                                                                                                           \
        *kept = packet ? gw_client_parse(client, &type, packet, NULL) : NULL;                                   \
        return *kept ? (const Envelope *)(*kept)->value : NULL;                                                 \
    }

/* These fail to compile for another type, where a plain call would only warn. */
#define GW_NO_MESSAGE(Message, ...) (__VA_ARGS__)
#ifdef __cplusplus
#define GW_MESSAGE_OF GW_NO_MESSAGE
#define GW_HANDLER_OF GW_NO_MESSAGE
#define GW_REPLY_HANDLER_OF GW_NO_MESSAGE
#else
// clang-format off
#define GW_MESSAGE_OF(Message, ...) _Generic((__VA_ARGS__), Message *: (__VA_ARGS__), const Message *: (__VA_ARGS__))
#define GW_HANDLER_OF(Message, handler) _Generic((handler), GWI_HANDLER(Message, ): (handler))
#define GW_REPLY_HANDLER_OF(Message, handler) _Generic((handler), GWI_REPLY_HANDLER(Message, ): (handler))
// clang-format on
#endif
// NOLINTEND(bugprone-macro-parentheses)

#endif
