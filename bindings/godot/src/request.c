// GamewireRequest: a request that a script awaits, and then its outcome.
#include "client.h"

// How long a freed node waits for its requests as the game quits.
enum {
    FLUSH_MS = 20,    // for those that are queued to go out
    CANCEL_MS = 1000, // for the I/O thread to confirm a cancel, which it does as soon as it runs
};

typedef struct request {
    gd_object object;
    gwi_link link;        // in one of its node's lists, until it is done
    gd_variant reference; // which keeps it alive for as long
    gd_client *node;
    uint64_t handle;
} request;

enum {
    DONE,
    OUTCOME,
    MESSAGE,
    COMMAND,
    BODY,
    WAS_SENT,
    ROUND_TRIP
};

static const gd_member properties[] = {
    [DONE] = {"done", GD_BOOL},
    [OUTCOME] = {"error", GD_ERROR, .number = GD_ERR_BUSY},
    [MESSAGE] = {"message", GD_TEXT},
    [COMMAND] = {"command", GD_UINT32},
    [BODY] = {"body", GD_BYTES},
    [WAS_SENT] = {"was_sent", GD_BOOL},
    [ROUND_TRIP] = {"round_trip_time", GD_FLOAT},
    {0},
};

static gd_signal signals[] = {{"completed", {{"reply", GD_OBJECT, .text = "GamewireRequest"}}}, {0}};

static void set_outcome(request *self, gw_status status, const char *message)
{
    self->object.properties[OUTCOME] = gd_error(status);
    gd_assign(&self->object.properties[MESSAGE], gd_string(status ? gd_reword(message).message : ""));
}

// Returns the reference that the node held.
static gd_variant finish(request *self)
{
    gwi_list_remove(&self->link);
    self->node = NULL;
    self->object.properties[DONE] = gd_bool(true);
    return self->reference;
}

static void complete(request *self)
{
    if (self->node->is_silent)
        gd_free_all(GD_VALUES(finish(self)));
    else
        gd_emit(self->object.engine_object, &signals[0].string_name, GD_VALUES(finish(self)));
}

static void abandon(request *self, bool was_sent)
{
    set_outcome(self, GW_ERROR_CANCELLED, "the client was freed");
    self->object.properties[WAS_SENT] = gd_bool(was_sent);
    complete(self);
}

static void on_reply(gw_client *client, const gw_reply *reply, void *user)
{
    (void)client;
    request *self = user;
    bool was_sent = reply->was_sent || reply->packet;
    if (self->node->is_freed && !reply->packet) {
        abandon(self, was_sent);
        return;
    }
    gd_variant *values = self->object.properties;
    set_outcome(self, reply->status, reply->message);
    values[WAS_SENT] = gd_bool(was_sent);
    if (reply->packet) {
        values[COMMAND] = gd_int(reply->packet->command);
        values[ROUND_TRIP] = gd_float((double)(int64_t)(reply->arrived_ns - reply->sent_ns) / 1e9);
        gd_variant body = gd_bytes(reply->packet->body, reply->packet->size);
        if (godot.variant_get_type(&body))
            gd_assign(&values[BODY], body);
        else
            set_outcome(self, GW_ERROR_MEMORY, "there is no memory for the reply's body");
    }
    gd_client *node = self->node;
    node->packet = reply->packet;
    complete(self);
    node->packet = NULL;
}

gd_variant gd_request(gd_call *call)
{
    static const gd_member options[] = {
        {"timeout", GD_SECONDS, offsetof(gw_request_desc, timeout_ms)},
        {"reply_command", GD_COMMAND, offsetof(gw_request_desc, reply_command)},
        {"fields", GD_FIELDS, offsetof(gw_request_desc, fields)},
        {"login", GD_BOOL, offsetof(gw_request_desc, login)},
        {"kind", GD_INT, offsetof(gw_request_desc, kind)},
        {"exclusive", GD_BOOL, offsetof(gw_request_desc, exclusive)},
        {"supersedes", GD_BOOL, offsetof(gw_request_desc, supersedes)},
        {"pipelined", GD_BOOL, offsetof(gw_request_desc, pipelined)},
        {"may_be_skipped", GD_BOOL, offsetof(gw_request_desc, may_be_skipped)},
        {"resend", GD_BOOL, offsetof(gw_request_desc, resend)},
        {0},
    };
    gd_variant reference;
    request *self = gd_new(&gd_request_class, &reference);
    if (!self) {
        GD_FAIL(call, GW_ERROR_MEMORY, "there is no memory for a request");
        return GD_NIL;
    }
    self->reference = reference;
    self->node = call->self;
    gw_request_desc desc = {gd_uint32(call, "the command", call->arguments[0]), .on_reply = on_reply, .user = self};
    desc.body = gd_bytes_of(call->arguments[1], &desc.size);
    if (call->given > 2)
        gd_store_options(call, options, call->arguments[2], &desc);
    if (gd_started(call))
        gw_client_request(self->node->client, &desc, &self->handle, &call->error);
    gwi_list_append(gd_failed(call) ? &self->node->refused : &self->node->waiting, &self->link);
    if (gd_failed(call))
        set_outcome(self, call->error.status, call->error.message);
    if (desc.exclusive && call->error.status == GW_ERROR_EXISTS) // as was asked for, so nothing to print
        call->error.status = GW_OK;
    return gd_copy(&reference);
}

void gd_complete_refused(gd_client *node)
{
    // A script that tries again at once must wait for the next frame.
    gwi_link due;
    gwi_list_init(&due);
    gwi_list_move(&due, &node->refused);
    for (gwi_link *link; (link = gwi_list_take(&due));)
        complete(GWI_OWNER(link, request, link));
}

// Polls until no request waits or the time is up.
static void await_outcomes(gd_client *node, uint64_t timeout_ms)
{
    uint64_t deadline = gw_clock_ns() + timeout_ms * 1000000;
    while (node->waiting.next != &node->waiting && gw_clock_ns() < deadline)
        if (gw_client_wait(node->client, 1))
            gw_client_poll(node->client, GW_POLL_ALL);
}

void gd_shut_down(gd_client *node)
{
    node->is_silent = true;
    // Only a request's outcome tells whether it was sent, and a destroyed client gives none.
    await_outcomes(node, FLUSH_MS);
    for (gwi_link *link = node->waiting.next; link != &node->waiting; link = link->next)
        gw_client_cancel(node->client, GWI_OWNER(link, request, link)->handle);
    await_outcomes(node, CANCEL_MS);
    gw_client_destroy(node->client);
    gwi_list_move(&node->waiting, &node->refused);
    for (gwi_link *link; (link = gwi_list_take(&node->waiting));) {
        request *self = GWI_OWNER(link, request, link);
        abandon(self, self->handle != 0);
    }
}

static gd_variant cancel(gd_call *call)
{
    const request *self = call->self;
    if (self->node && self->handle)
        gw_client_cancel(self->node->client, self->handle);
    return GD_NIL;
}

static const gd_method methods[] = {{"cancel", cancel}, {0}};

const gd_class gd_request_class = {"GamewireRequest", "RefCounted", sizeof(request), properties, methods, signals};
