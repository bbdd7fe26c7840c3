// Closing takes a round trip, for which no frame should wait. So a freed node's client lives on here, polled in each
// frame, until its last packets have gone and its requests have completed.
#include "client.h"

#include <stdlib.h>

static gwi_link closing = {&closing, &closing};
static gd_variant closer; // made when it is first needed

static bool is_busy(const gd_client *node)
{
    return node->has_attempt || !gwi_list_empty(&node->waiting) || !gwi_list_empty(&node->refused) ||
           (node->client && gw_client_get_stats(node->client).send_queue_packets);
}

static void release(gd_client *node)
{
    gd_shut_down(node);
    free(node);
}

// With no more frames to come, it waits a moment for each client instead.
static void close_clients(bool is_quitting)
{
    gwi_link due; // since a request that completes may free another node
    gwi_list_init(&due);
    gwi_list_move(&due, &closing);
    for (gwi_link *link; (link = gwi_list_take(&due));) {
        gd_client *node = GWI_OWNER(link, gd_client, closing);
        if (!is_quitting && !node->is_polling)
            gd_poll(node);
        if (node->is_polling || (!is_quitting && is_busy(node)))
            gwi_list_append(&closing, link);
        else
            release(node);
    }
}

static gd_variant poll(gd_call *call)
{
    (void)call;
    close_clients(false);
    return GD_NIL;
}

static gd_variant quit(gd_call *call)
{
    (void)call;
    close_clients(true);
    return GD_NIL;
}

static void listen_to(const gd_variant *object, const char *signal, const char *method)
{
    gd_invoke(object, "connect", GD_VALUES(gd_name(signal), gd_invoke(&closer, "get", GD_VALUES(gd_name(method)))));
}

// Returns false if no more frames will come. The root leaves the tree as the game quits, before the nodes are freed.
static bool start_closer(void)
{
    gd_variant tree = gd_invoke_singleton("Engine", "get_main_loop", NULL, 0);
    gd_variant root = gd_invoke(&tree, "get_root", NULL, 0), is_in_tree = gd_invoke(&root, "is_inside_tree", NULL, 0);
    bool has_frames = godot.variant_get_type(&is_in_tree) == GD_TYPE_BOOL && gd_bool_of(&is_in_tree);
    if (has_frames && !godot.variant_get_type(&closer) && gd_new(&gd_closer_class, &closer)) {
        listen_to(&tree, "process_frame", "poll");
        listen_to(&root, "tree_exited", "quit");
    }
    gd_free_all(GD_VALUES(tree, root));
    return has_frames && godot.variant_get_type(&closer);
}

void gd_close_later(gd_client *node)
{
    bool can_wait = (node->is_polling || is_busy(node)) && start_closer();
    if (can_wait || node->is_polling)
        gwi_list_append(&closing, &node->closing);
    else
        release(node);
}

void gd_stop_closer(void)
{
    close_clients(true);
    gd_free(&closer);
}

static const gd_method methods[] = {{"poll", poll}, {"quit", quit}, {0}};

const gd_class gd_closer_class = {"GamewireCloser", "RefCounted", sizeof(gd_object), .methods = methods};
