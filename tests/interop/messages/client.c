// Exchanges every message with server.mjs through protobuf-c, and exits with 0 if all came back right.
#include "msg.h"
#include <stdio.h>
#include <stdlib.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))
#define SAME(first, second) (strcmp(first, second) == 0)

static gw_client *client;
static int heard, bad;

static void await(const int *count)
{
    for (int before = *count; *count == before; gw_client_poll(client, GW_POLL_ALL))
        CHECK(gw_client_wait(client, 30000));
}

#define HANDLER(name, Type, condition)                                \
    static void on_##name(gw_client *from, const Type *m, void *user) \
    {                                                                 \
        CHECK(from == client && user == &heard && (condition));       \
        heard++;                                                      \
    }
#define REPLY(name, Type, condition)                                                         \
    static void on_##name(gw_client *from, const Type *m, const gw_reply *reply, void *user) \
    {                                                                                        \
        CHECK(from == client && user == &heard && !m == !!reply->status && (condition));     \
        heard++;                                                                             \
    }
#define MAKE(Type, stem, ...) (&(Type){PROTOBUF_C_MESSAGE_INIT(&stem##__descriptor), __VA_ARGS__})
#define ECHO(name, message)                           \
    CHECK(!msg_on_##name(client, on_##name, &heard)); \
    CHECK(!msg_send_##name(client, message, NULL));   \
    await(&heard)
#define ASK(name, message, handler)                                                                       \
    CHECK(!msg_request_##name(client, message, handler, &(gw_request_desc){.user = &heard}, NULL, NULL)); \
    await(&heard)
#if ENVELOPE
#define LAYOUT "length:u32be body " msg_layout_words
#else
#define LAYOUT "length:u32be command:u16be body"
#endif

static bool is_refusal(const gw_reply *reply)
{
    const gw_message *kept = gw_client_parse(client, &msg_type_failure, reply->packet, NULL);
    bool is_right = reply->status == GW_ERROR_REJECTED && ((const Realm__Failure *)kept->value)->code == 402;
    gw_message_release(kept);
#if ENVELOPE
    is_right &= msg_envelope(client, reply->packet, &kept)->tick == 77;
    gw_message_release(kept);
#endif
    return is_right;
}

REPLY(login, OldRealm__LoginAck, m && m->player_id == 3007 && SAME(m->motd, "welcome"))
REPLY(walk, Realm__WalkAck, m &&SAME(m->who, "a") && m->n_path == 2 && m->path[1]->y == 2)
REPLY(buy, Realm__BuyAck,
      m ? m->n_items == 2 && SAME(m->items[1]->name, "剑") && m->gold_change == -50 : is_refusal(reply))
REPLY(prices, Realm__PricesAck,
      m &&SAME(m->prices[0]->key, "gold") && m->prices[0]->value == 4 && m->stock[0]->key == 7)
REPLY(cast, Realm__CastAck, m && m->result_case == REALM__CAST_ACK__RESULT_DAMAGE && m->damage == 42)
REPLY(time, Realm__TimeAck, m && m->now->seconds == 1700000000 && m->now->nanos == 5)
HANDLER(chat, Realm__Chat, m->channel == 3 && SAME(m->text, "héllo"))
HANDLER(tree, Realm__Tree, m->n_children == 1)
HANDLER(blob, Realm__Blob, m->data.len == 100000 && m->data.data[99999] == 9)
HANDLER(integers, Realm__Integers, m->small == -1 && m->least == INT64_MIN && m->most == UINT64_MAX)
HANDLER(fixed, Realm__Fixed, m->narrow == UINT32_MAX && m->wide == -5)
HANDLER(reals, Realm__Reals, m->single == 1.5f && m->twice == 1e300)
HANDLER(flags, Realm__Flags, m->n_bits == 2 && !m->bits[0] && m->bits[1])
HANDLER(scores, Realm__Scores, m->n_values == 2 && m->values[1] == -300)
HANDLER(loot, Realm__Loot, m->rarity == REALM__COMMON__RARITY__RARITY_RARE)
HANDLER(guild, Realm__Guild, m->n_members == 1 && SAME(m->members[0]->name, "ann"))
HANDLER(member, Realm__Guild__Member, SAME(m->name, "ann"))
HANDLER(http_proxy2_info, Realm__HTTPProxy2Info, SAME(m->host, "h"))
HANDLER(snake_case_note, Realm__SnakeCaseNote, SAME(m->text, "n"))
HANDLER(emote, Realm__Emote, m->id == 0)
HANDLER(mail, Realm__Mail, SAME(m->subject, "s") && m->n_gifts == 0)
HANDLER(party, Realm__Party, m->n_places == 1 && m->places[0]->value->z == 3)
HANDLER(login_ack, OldRealm__LoginAck, m->player_id == 1)
#if !ENVELOPE
REPLY(pong, gw_no_body, m != NULL)
#endif

static void provoke(uint32_t command, const void *body, size_t size, const int *count)
{
    CHECK(!msg_send_provoke(client, MAKE(Realm__Provoke, realm__provoke, command, {size, (uint8_t *)body}), NULL));
    await(count);
}

static void provoke_tree(int depth, const int *count)
{
    static uint8_t bytes[1 << 20];
    uint8_t *end = bytes + sizeof bytes, *start = end, head[8];
    while (depth--) {
        gw_writer writer = gw_writer_of(head, sizeof head);
        gw_write_u8(&writer, 0x12);
        gw_write_varint(&writer, (uint64_t)(end - start));
        memcpy(start -= writer.size, head, writer.size);
    }
    provoke(msg_type_tree.command, start, (size_t)(end - start), count);
}

static void on_event(gw_client *from, const gw_client_event *event, void *user)
{
    (void)from, (void)user;
    puts(event->error.message);
    CHECK(event->type != GW_CLIENT_CLOSED && event->type != GW_CLIENT_UNHANDLED);
    bad += event->type == GW_CLIENT_BAD_MESSAGE;
}

static void on_recorded_time(gw_client *from, const Realm__TimeAck *ack, const gw_reply *reply, void *is_replay)
{
    (void)from, (void)reply;
    CHECK(ack && !ack->now == *(bool *)is_replay);
    heard++;
}

static void replay_a_blanked_reply(const char *program, const char *server)
{
    char file[1024], url[1100];
    snprintf(file, sizeof file, "%s.pcapng", program);
    snprintf(url, sizeof url, "replay://%s", file);
    for (int run = 0; run < 2; run++) {
        bool is_replay = run;
        client = gw_client_create(&(gw_client_desc){LAYOUT, .capture_file = file,
                                                    .blanked_commands = &msg_type_time_ack.command,
                                                    .blanked_command_count = 1},
                                  NULL);
        CHECK(client && !gw_client_connect(client, is_replay ? url : server, NULL));
        CHECK(!msg_request_time_req(client, (&(Realm__TimeReq)REALM__TIME_REQ__INIT), on_recorded_time,
                                    &(gw_request_desc){.user = &is_replay}, NULL, NULL));
        await(&heard);
        gw_client_destroy(client);
        CHECK(gw_net_wait_for_lookups(GW_FOREVER)); // and for the capture to be written
    }
}

int main(int argc, char **argv)
{
    client = gw_client_create(
        &(gw_client_desc){LAYOUT, .on_event = on_event, .names = msg_names, .name_count = msg_name_count}, NULL);
    CHECK(argc == 2 && client && !gw_client_connect(client, argv[1], NULL));
    Realm__Common__Vec3 *place = MAKE(Realm__Common__Vec3, realm__common__vec3, 1, 2, 3);
    Realm__Guild__Member *ann = MAKE(Realm__Guild__Member, realm__guild__member, "ann");
    Realm__Tree *leaf = (&(Realm__Tree)REALM__TREE__INIT);
    Realm__Party__PlacesEntry *entry = MAKE(Realm__Party__PlacesEntry, realm__party__places_entry, "ann", place);
    static uint8_t large[100000] = {[99999] = 9};

    ASK(login_req, MAKE(OldRealm__LoginReq, old_realm__login_req, .account = "ann"), on_login);
    ASK(walk_req, MAKE(Realm__WalkReq, realm__walk_req, "a", place), on_walk);
    ASK(buy_req, MAKE(Realm__BuyReq, realm__buy_req, 1001, 2), on_buy);
    ASK(prices_req, MAKE(Realm__PricesReq, realm__prices_req, 1, (char *[]){"gold"}), on_prices);
    ASK(cast_req, MAKE(Realm__CastReq, realm__cast_req, REALM__CAST_REQ__TARGET_UNIT, .unit = 21), on_cast);
    ASK(time_req, (&(Realm__TimeReq)REALM__TIME_REQ__INIT), on_time);
#if ENVELOPE // whose id pairs a request with a reply of another type
    ASK(buy_req, MAKE(Realm__BuyReq, realm__buy_req, 1001, 10), on_buy);
#else
    ASK(ping, NULL, on_pong);
#endif
    ECHO(chat, MAKE(Realm__Chat, realm__chat, 3, "héllo"));
    ECHO(tree, MAKE(Realm__Tree, realm__tree, "top", 1, &leaf));
    ECHO(blob, MAKE(Realm__Blob, realm__blob, {sizeof large, large}));
    ECHO(integers, MAKE(Realm__Integers, realm__integers, -1, INT64_MIN, UINT64_MAX));
    ECHO(fixed, MAKE(Realm__Fixed, realm__fixed, UINT32_MAX, -5));
    ECHO(reals, MAKE(Realm__Reals, realm__reals, 1.5f, 1e300));
    ECHO(flags, MAKE(Realm__Flags, realm__flags, 2, (protobuf_c_boolean[]){0, 1}));
    ECHO(scores, MAKE(Realm__Scores, realm__scores, 2, (int32_t[]){1, -300}));
    ECHO(loot, MAKE(Realm__Loot, realm__loot, REALM__COMMON__RARITY__RARITY_RARE));
    ECHO(guild, MAKE(Realm__Guild, realm__guild, 1, &ann));
    ECHO(member, ann);
    ECHO(http_proxy2_info, MAKE(Realm__HTTPProxy2Info, realm__httpproxy2_info, "h"));
    ECHO(snake_case_note, MAKE(Realm__SnakeCaseNote, realm__snake_case_note, "n"));
    ECHO(emote, (&(Realm__Emote)REALM__EMOTE__INIT));
    ECHO(mail, MAKE(Realm__Mail, realm__mail, .subject = "s"));
    ECHO(party, MAKE(Realm__Party, realm__party, 1, &entry));

    CHECK(msg_send_chat(client, &(Realm__Chat){.text = "no INIT"}, NULL) == GW_ERROR_ARGUMENT);
    CHECK(!msg_on_login_ack(client, on_login_ack, &heard));
    provoke(msg_type_login_ack.command, "\x08\x01\x78\x05", 4, &heard); // a field from a later schema
    provoke(msg_type_login_ack.command, "\x12\x01m", 3, &bad);          // a required field is missing
    provoke(msg_type_chat.command, "\x12\x7f", 2, &bad);
    provoke_tree(99, &heard);
    provoke_tree(101, &bad);
    provoke_tree(100000, &bad);
    gw_client_destroy(client);
    replay_a_blanked_reply(argv[0], argv[1]);
    printf("%d heard, %d bad\n", heard, bad);
    return 0;
}
