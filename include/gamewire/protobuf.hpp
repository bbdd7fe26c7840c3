/** The codec for libprotobuf, and the typed calls that `gamewire messages gen --lang cpp` makes for each message, in
 *  C++17. Include the generated header, which includes this. docs/messages.md shows its use. */
#ifndef GAMEWIRE_PROTOBUF_HPP
#define GAMEWIRE_PROTOBUF_HPP

#include <algorithm>
#include <climits>
#include <gamewire/message.h>
#include <gamewire/protobuf_wire.h>
#include <google/protobuf/arena.h>
#include <google/protobuf/io/zero_copy_stream.h>
#include <google/protobuf/message_lite.h>
#include <memory>
#include <mutex>
#include <new>
#include <type_traits>
#include <unordered_map>

namespace gw
{

/** The message of a command that has no body. Send {}. */
struct no_body {
};

namespace detail
{

namespace pb = google::protobuf;

// libprotobuf asks for blocks with no context, and cannot take no for an answer. So when the gw_arena refuses, a block
// comes from the heap, and the input ends at its next slice.
struct parsing {
    gw_arena *arena;
    bool is_refused;
};
inline thread_local parsing now;

struct alignas(std::max_align_t) block_head {
    bool is_from_heap;
};

inline void *take_block(size_t size)
{
    void *pooled = now.arena ? gw_arena_allocate(now.arena, sizeof(block_head) + size) : nullptr;
    now.is_refused |= !pooled;
    return new (pooled ? pooled : ::operator new(sizeof(block_head) + size)) block_head{!pooled} + 1;
}

inline void return_block(void *block, size_t)
{
    if (block_head *head = static_cast<block_head *>(block) - 1; head->is_from_heap)
        ::operator delete(head);
}

struct slices final : pb::io::ZeroCopyInputStream {
    const char *bytes;
    int size, at = 0;

    explicit slices(gw_text text) : bytes(text.data), size(int(text.size))
    {
    }
    bool Next(const void **data, int *count) override
    {
        *data = bytes + at;
        at += *count = (std::min)(size - at, 16 << 10);
        return *count && !now.is_refused;
    }
    void BackUp(int count) override
    {
        at -= count;
    }
    bool Skip(int count) override
    {
        return count <= size - at && (at += count, true);
    }
    int64_t ByteCount() const override
    {
        return at;
    }
};

inline bool merge(pb::MessageLite &message, gw_text body)
{
    slices input(body);
    return !body.size || message.MergePartialFromBoundedZeroCopyStream(&input, input.size);
}

// Takes one field of an envelope, and steps over the rest.
inline bool merge_field(pb::MessageLite &message, gw_reader envelope, uint32_t field)
{
    bool is_found = !envelope.left; // as a replay has for a blanked body
    uint32_t number;
    for (gw_text inner; gwi_protobuf_next_delimited(&envelope, &number, &inner);)
        if (number == field)
            gw_read_require(&envelope, is_found = merge(message, inner));
    return is_found && !envelope.status;
}

// Long strings and unknown fields lie on the heap. A lite message cannot be measured, but keeps both as they came.
template <class Message> size_t heap_bytes(const pb::MessageLite &message, const pb::Arena &owner, size_t body_size)
{
    if constexpr (std::is_base_of_v<pb::Message, Message>) {
        size_t all = static_cast<const Message &>(message).SpaceUsedLong();
        return all - (std::min)(all, size_t(owner.SpaceUsed()));
    } else {
        return body_size;
    }
}

using measure = size_t(const pb::MessageLite &, const pb::Arena &, size_t);

// libprotobuf reserves as much as a nested string claims to be, up to 50 MB, so a short body can make it throw.
template <class Function> auto unless_thrown(Function function) noexcept -> decltype(function())
{
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return function();
    } catch (const std::bad_alloc &) {
        return {};
    }
#else
    return function();
#endif
}

inline void destroy_arena(void *owner)
{
    static_cast<pb::Arena *>(owner)->~Arena();
}

// `field` is the envelope's, or 0.
inline const pb::MessageLite *parse(const pb::MessageLite &prototype, measure *on_heap, uint32_t field,
                                    const uint8_t *body, size_t size, gw_arena *arena) noexcept
{
    pb::ArenaOptions options;
    options.initial_block_size = (384 + 2 * (std::min)(size, size_t(16) << 10)) & ~size_t(15);
    options.initial_block = static_cast<char *>(gw_arena_allocate(arena, options.initial_block_size));
    options.block_alloc = take_block;
    options.block_dealloc = return_block;
    options.start_block_size = 1 << 10;
    void *place = gw_arena_allocate(arena, sizeof(pb::Arena));
    if (size > INT_MAX || !options.initial_block || !place)
        return nullptr;
    now = {arena, false};
    auto *owner = new (place) pb::Arena(options);
    const pb::MessageLite *parsed = unless_thrown([&] {
        pb::MessageLite *message = prototype.New(owner);
        bool is_good = field ? merge_field(*message, gw_reader_of(body, size), field)
                             : merge(*message, {reinterpret_cast<const char *>(body), size});
        is_good = is_good && !now.is_refused && message->IsInitialized();
        return is_good && gw_arena_count(arena, on_heap(*message, *owner, size)) ? message : nullptr;
    });
    now.arena = nullptr;
    if (parsed && gw_arena_on_release(arena, destroy_arena, owner))
        return parsed;
    destroy_arena(owner); // what it took from the heap was never counted, so it must not wait in the queue
    return nullptr;
}

inline void write(const pb::MessageLite &message, uint32_t field, gw_writer *out) noexcept
{
    size_t size = message.ByteSizeLong();
    if (size > INT_MAX || !message.IsInitialized()) {
        out->status = size > INT_MAX ? GW_ERROR_TOO_LARGE : GW_ERROR_ARGUMENT;
        return;
    }
    if (field) {
        gw_write_varint(out, uint64_t(field) << 3 | GWI_WIRE_DELIMITED);
        gw_write_varint(out, size);
    }
    if (uint8_t *space = size ? gw_write_space(out, size) : nullptr)
        message.SerializeWithCachedSizesToArray(space);
}

template <class Message, bool in_envelope> struct codec {
    static const void *parse(const gw_message_type *type, const uint8_t *body, size_t size, gw_arena *arena)
    {
        return static_cast<const Message *>(detail::parse(Message::default_instance(), heap_bytes<Message>,
                                                          in_envelope ? type->command : 0, body, size, arena));
    }
    static void write(const gw_message_type *type, const void *message, gw_writer *out)
    {
        detail::write(*static_cast<const Message *>(message), in_envelope ? type->command : 0, out);
    }
};

template <> struct codec<no_body, false> {
    static const void *parse(const gw_message_type *, const uint8_t *, size_t, gw_arena *)
    {
        static const no_body nothing{};
        return &nothing;
    }
    static void write(const gw_message_type *, const void *, gw_writer *)
    {
    }
};

// A handler may replace itself or end its client, so one that is running is deleted once it returns.
struct closure {
    bool is_running = false, is_dropped = false;
    virtual ~closure() = default;
};

struct drop {
    void operator()(closure *handler) const
    {
        if (handler->is_running)
            handler->is_dropped = true;
        else
            delete handler;
    }
};

using owned = std::unique_ptr<closure, drop>;

struct closures {
    std::unordered_map<uint32_t, owned> handlers;
    std::mutex lock; // any thread may make a request
    std::unordered_map<closure *, owned> requests;

    owned take_request(closure *request)
    {
        std::lock_guard<std::mutex> hold(lock);
        return std::move(requests.extract(request).mapped());
    }
};

template <class Function> struct closure_of final : closure {
    Function function;
    closures *owner;

    closure_of(Function &&from, closures *in) : function(std::move(from)), owner(in)
    {
    }
};

} // namespace detail

template <class Message, bool in_envelope = false>
constexpr gw_message_type message_type(const char *name, uint32_t command)
{
    using codec = detail::codec<Message, in_envelope>;
    return {name, command, codec::parse, codec::write, nullptr, nullptr, nullptr, {}};
}

/** Owns a gw_client and the lambdas that it was given, and converts to the pointer for every other call. */
class client
{
  public:
    /** Takes what gw_client_create gave, which may be null. */
    explicit client(gw_client *created) : pointer(created)
    {
    }
    client(const client &) = delete;
    client &operator=(const client &) = delete;
    ~client()
    {
        gw_client_destroy(pointer);
    }
    operator gw_client *() const
    {
        return pointer;
    }

  private:
    template <class> friend struct receiver;
    template <class, class> friend struct requester;
    gw_client *pointer;
    detail::closures closures;
};

/** As gw_client_on_message, for a handler that takes (const Message &). An exception that leaves it ends the program.
 */
template <class Message> struct receiver {
    const gw_message_type *type;

    template <class Handler> gw_status operator()(client &to, Handler handler) const
    {
        static_assert(std::is_invocable_v<Handler &, const Message &>, "the handler must take this command's message");
        using stored = detail::closure_of<Handler>;
        auto call = [](gw_client *, const void *message, void *user) noexcept {
            auto *self = static_cast<stored *>(user);
            self->is_running = true;
            self->function(*static_cast<const Message *>(message));
            self->is_running = false;
            if (self->is_dropped)
                delete self;
        };
        detail::owned &place = to.closures.handlers[type->command];
        detail::owned fresh(new stored(std::move(handler), &to.closures));
        gw_status status = gw_client_on_message(to, type, call, static_cast<stored *>(fresh.get()));
        if (!status)
            place.swap(fresh);
        return status;
    }
};

/** As gw_client_send_message. A message that lacks a required field is GW_ERROR_ARGUMENT. */
template <class Message> struct sender {
    const gw_message_type *type;

    gw_status operator()(gw_client *to, const Message &message, gw_error *error = nullptr) const
    {
        return gw_client_send_message(to, type, &message, error);
    }
    /** As gw_client_write_message. */
    gw_status write(gw_client *to, const Message &message, gw_writer *body, gw_error *error = nullptr) const
    {
        return gw_client_write_message(to, type, &message, body, error);
    }
};

/** As gw_client_request, for a handler that takes (const Reply *, const gw_reply &). The pointer is null unless the
 *  status is GW_OK. `options` gives the timeout and the rest. */
template <class Message, class Reply> struct requester {
    const gw_message_type *type, *reply_type;

    template <class Handler>
    gw_status operator()(client &to, const Message &message, Handler handler, gw_request_desc options = {},
                         uint64_t *handle = nullptr, gw_error *error = nullptr) const
    {
        static_assert(std::is_invocable_v<Handler &, const Reply *, const gw_reply &>,
                      "the handler must take a pointer to this request's reply, and a gw_reply");
        using stored = detail::closure_of<Handler>;
        auto *waiting = new stored(std::move(handler), &to.closures);
        {
            detail::owned fresh(waiting);
            std::lock_guard<std::mutex> hold(to.closures.lock);
            to.closures.requests.emplace(waiting, std::move(fresh));
        }
        options.type = type;
        options.value = &message;
        options.reply_type = reply_type;
        options.user = waiting;
        options.on_reply = [](gw_client *, const gw_reply *reply, void *user) noexcept {
            auto *self = static_cast<stored *>(user);
            detail::owned until_return = self->owner->take_request(self);
            self->function(static_cast<const Reply *>(reply->value), *reply);
        };
        gw_status status = gw_client_request(to, &options, handle, error);
        if (status)
            to.closures.take_request(waiting);
        return status;
    }
};

/** As gw_client_parse. The message may outlive the client, and is null if the packet is null or does not parse. */
template <class Message> struct parser {
    const gw_message_type *type;

    std::shared_ptr<const Message> operator()(gw_client *from, const gw_packet *packet) const
    {
        const gw_message *kept = packet ? gw_client_parse(from, type, packet, nullptr) : nullptr;
        if (!kept)
            return nullptr;
        return {static_cast<const Message *>(kept->value), [kept](const Message *) { gw_message_release(kept); }};
    }
};

} // namespace gw

#endif
