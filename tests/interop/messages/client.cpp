// Exchanges every message with server.mjs through libprotobuf, and exits with 0 if all came back right.
#include "msg.h"
#include <atomic>
#include <cstdio>
#include <google/protobuf/text_format.h>
#include <google/protobuf/util/message_differencer.h>

#define CHECK(condition) ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

// A block this large is only ever asked for by a body that lies about a string's size.
constexpr size_t HUGE_BYTES = 40000000;
static std::atomic<void *> huge_block;
static std::atomic<bool> refuses_huge_blocks;

void *operator new(size_t size)
{
    void *memory = size >= HUGE_BYTES && refuses_huge_blocks ? nullptr : malloc(size);
    if (size >= HUGE_BYTES)
        huge_block = memory;
    return memory ? memory : throw std::bad_alloc();
}

void operator delete(void *memory) noexcept
{
    if (memory == huge_block)
        huge_block = nullptr;
    free(memory);
}

void operator delete(void *memory, size_t) noexcept
{
    operator delete(memory);
}

namespace
{

int heard, bad;

template <class Message> Message make(const std::string &text)
{
    Message message;
    CHECK(google::protobuf::TextFormat::ParseFromString(text, &message));
    return message;
}

template <class Message> void expect(const Message &message, const std::string &text)
{
    CHECK(google::protobuf::util::MessageDifferencer::Equivalent(message, make<Message>(text)));
    heard++;
}

void await(gw_client *client, const int &count)
{
    for (int before = count; count == before; gw_client_poll(client, GW_POLL_ALL))
        CHECK(gw_client_wait(client, 30000));
}

template <class Message, class Reply>
void ask(gw::client &client, gw::requester<Message, Reply> request, const char *text, std::string answer)
{
    CHECK(!request(client, make<Message>(text), [answer](const Reply *reply, const gw_reply &) {
        CHECK(reply);
        expect(*reply, answer);
    }));
    await(client, heard);
}

// The handler removes itself and registers another while it runs, and still has its captures.
template <class Message>
void echo(gw::client &client, gw::receiver<Message> on, gw::sender<Message> send, std::string text)
{
    CHECK(!on(client, [&client, on, text](const Message &message) {
        CHECK(!gw_client_off(client, on.type->command) && !on(client, [](const Message &) { heard++; }));
        expect(message, text);
    }));
    CHECK(on(client, [](const Message &) {}) == GW_ERROR_EXISTS && !send(client, make<Message>(text)));
    await(client, heard);
}

void provoke(gw_client *client, const gw_message_type &type, const std::string &body, const int &count)
{
    realm::Provoke message;
    message.set_command(type.command);
    message.set_body(body);
    CHECK(!msg::send_provoke(client, message));
    await(client, count);
}

std::string tree(int depth)
{
    realm::Tree top;
    for (realm::Tree *node = &top; depth--;)
        node = node->add_children();
    return top.SerializeAsString();
}

void exchange(gw::client &client)
{
    ask(client, msg::request_login_req, "account: 'ann'", "player_id: 3007 motd: 'welcome'");
    ask(client, msg::request_walk_req, "who: 'a' to {y: 2}", "who: 'a' path {} path {y: 2}");
    ask(client, msg::request_buy_req, "item_id: 4 count: 1", "items {id: 4 name: '剑' rarity: 1} gold_change: -25");
    ask(client, msg::request_prices_req, "names: ['gold', 'gem']",
        "prices {key: 'gem' value: 3} prices {key: 'gold' value: 4} stock {key: 7 value {name: 'shield'}}");
    ask(client, msg::request_cast_req, "ground {x: 1}", "refusal: 'no target'");
    ask(client, msg::request_time_req, "", "now {seconds: 1700000000 nanos: 5}");
#define ECHO(name, text) echo(client, msg::on_##name, msg::send_##name, text)
    ECHO(chat, "channel: 3 text: 'héllo'");
    ECHO(tree, "label: 'top' children {children {label: 'leaf'}}");
    ECHO(blob, "data: '" + std::string(100000, 'z') + "'");
    ECHO(integers, "small: -1 least: -9223372036854775808 most: 18446744073709551615");
    ECHO(fixed, "narrow: 4294967295 wide: -5");
    ECHO(reals, "single: 1.5 twice: 1e300");
    ECHO(flags, "bits: [false, true]");
    ECHO(scores, "values: [1, -300]");
    ECHO(loot, "rarity: RARITY_RARE");
    ECHO(guild, "members {name: 'ann'}");
    ECHO(member, "name: 'ann'");
    ECHO(http_proxy2_info, "host: 'h'");
    ECHO(snake_case_note, "text: 'n'");
    ECHO(emote, "");
    ECHO(mail, "subject: 's' gifts {id: 1}");
    ECHO(party, "places {key: 'ann' value {z: 3}}");
#if ENVELOPE // whose id pairs a request with a reply of another type
    msg::request_buy_req(client, make<realm::BuyReq>("count: 10"),
                         [&](const realm::BuyAck *ack, const gw_reply &reply) {
                             auto whole = msg::envelope(client, reply.packet);
                             CHECK(!ack && reply.status == GW_ERROR_REJECTED && whole->tick() == 77);
                             expect(whole->failure(), "code: 402 reason: 'too many'");
                         });
#else
    msg::request_ping(client, {}, [](const gw::no_body *pong, const gw_reply &) { heard += pong != nullptr; });
#endif
    await(client, heard);
}

void survive_bad_bodies(gw::client &client)
{
    CHECK(msg::send_login_req(client, {}) == GW_ERROR_ARGUMENT);
    gw_writer body;
    CHECK(!msg::send_emote.write(client, make<realm::Emote>("id: 7"), &body) && body.data[body.size - 1] == 7);
    gw_writer_release(&body);
    CHECK(!msg::on_login_ack(client, [](const old_realm::LoginAck &ack) { heard += ack.player_id() == 1; }));
    provoke(client, msg::type_login_ack, "\x08\x01\x78\x05", heard); // a field from a later schema
    provoke(client, msg::type_login_ack, "\x12\x01m", bad);          // a required field is missing
    provoke(client, msg::type_chat, "\x12\x7f", bad);
    provoke(client, msg::type_tree, tree(99), heard);
    provoke(client, msg::type_tree, tree(101), bad);
    std::string wide;
    while (wide.size() < 400000)
        wide.append("\x12\x00", 2);
    provoke(client, msg::type_tree, wide, bad); // over max_message_bytes
}

void skip_an_unknown_group_in_an_envelope()
{
    realm::Chat chat;
    const char body[] = "\x7b\xa2\x01\x02\x08\x09\x7c\xa2\x01\x02\x08\x03"; // the group has a field 20 too
    CHECK(gw::detail::merge_field(chat, gw_reader_of(body, sizeof body - 1), 20) && chat.channel() == 3);
    CHECK(!gw::detail::merge_field(chat, gw_reader_of(body, 6), 20));
}

void bound_the_heap(gw::client &client)
{
    // A child that claims 49,000,000 bytes, whose label claims 48,000,000.
    std::string liar = "\x12\xc0\xdc\xae\x17\x0a\x80\xd8\xf1\x16" + std::string(40, 'x');
    provoke(client, msg::type_tree, liar, bad);
    refuses_huge_blocks = true;
    provoke(client, msg::type_tree, liar, bad);
    std::string unknown;
    while (unknown.size() < 100000)
        unknown.append("\x7a\x00", 2);
    provoke(client, msg::type_tree, unknown, bad);
    realm::Tree wordy;
    wordy.set_label(std::string(1 << 20, 'x'));
    provoke(client, msg::type_tree, wordy.SerializeAsString(), bad);
}

void replay_a_blanked_reply(gw_client_desc desc, const std::string &file, const std::string &server)
{
    desc.on_event = nullptr;
    desc.capture_file = file.c_str();
    desc.blanked_commands = &msg::type_time_ack.command;
    desc.blanked_command_count = 1;
    for (bool is_replay : {false, true}) {
        CHECK(gw_net_wait_for_lookups(GW_FOREVER)); // and for the capture to be written
        gw::client client(gw_client_create(&desc, nullptr));
        CHECK(client && !gw_client_connect(client, (is_replay ? "replay://" + file : server).c_str(), nullptr));
        ask(client, msg::request_time_req, "", is_replay ? "" : "now {seconds: 1700000000 nanos: 5}");
    }
}

} // namespace

int main(int argc, char **argv)
{
    gw_client_desc desc{};
#if ENVELOPE
    std::string layout = std::string("length:u32be body ") + msg::layout_words;
#else
    std::string layout = "length:u32be command:u16be body";
#endif
    desc.layout = layout.c_str();
    desc.names = msg::names;
    desc.name_count = msg::name_count;
    desc.max_message_bytes = 1 << 20;
    desc.on_event = [](gw_client *, const gw_client_event *event, void *) {
        puts(event->error.message);
        CHECK(event->type != GW_CLIENT_CLOSED && event->type != GW_CLIENT_UNHANDLED);
        CHECK(!huge_block); // a failed message holds nothing while it is queued
        bad += event->type == GW_CLIENT_BAD_MESSAGE;
    };
    skip_an_unknown_group_in_an_envelope();
    auto token = std::make_shared<int>();
    {
        gw::client client(gw_client_create(&desc, nullptr));
        CHECK(argc == 2 && client && !gw_client_connect(client, argv[1], nullptr));
        exchange(client);
        survive_bad_bodies(client);
        bound_the_heap(client);
        CHECK(!msg::request_time_req(client, {}, [token](const realm::TimeAck *, const gw_reply &) {}));
    }
    CHECK(token.use_count() == 1); // a request that still waited has let go of its captures
    replay_a_blanked_reply(desc, argv[0] + std::string(".pcapng"), argv[1]);
    printf("%d heard, %d bad\n", heard, bad);
}
