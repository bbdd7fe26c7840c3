// The format of a capture, and the numbers that its writer and its reader share.
//
// It is little-endian pcapng with one raw-IP interface and times in nanoseconds. The section's comment,
// "gamewire capture 2", gives the version. Connection N, counted from 0, is a made-up TCP stream between
// 127.64.0.0 + N, port 50002, and 127.0.0.1 at the server's port. A record is one or more segments, of which the last
// has PSH set. The streams hold packets, each of them five varints and then its plain header, body and trailer:
//
//   1     Eight times the header's size; plus 1 if the body is blanked; plus 2 if the header starts with a WebSocket
//         message's size, a u32le whose top bit marks text; plus 4 if the body is bytes that were never decoded
//   2, 3  The sizes of the body and of the trailer
//   4, 5  The command and the request
//
// Lengths and checksums in a header or trailer are those of the frame on the wire. A record from the server with no
// comment holds received packets. Every other has a comment, "WORD NUMBER DETAIL TEXT", in which an unused number is 0.
// Readers skip words that they do not know.
//
//   dialed      TEXT is the layout. DETAIL sums 1 for a splitter, 2 for a hook over bodies, 4 if a proxy or tcpdump saw
//               it, 8 if a closed handler chose another server, 16 for a stream hook, and 32 if a hook decodes bodies.
//   send-layout, receive-layout
//               The same, for a change of layout.
//   planned     NUMBER is the wait in ms, DETAIL the count of retries, and TEXT the address.
//   counters    NUMBER is the last request number of earlier connections.
//   opened      NUMBER is 1 if TLS resumed. TEXT is the address, and any subprotocol.
//   sent, blanked, heartbeat
//               One packet. NUMBER is its command. DETAIL has a bit for each of the game's own fields, from the lowest,
//               which is set if the field is known not to be blanked.
//   timed-out, cancelled
//               NUMBER says which of the connection's requests, from 1.
//   forgotten   NUMBER is the number, id or command whose late reply is no longer awaited, as DETAIL is 0, 1 or 2.
//   ending      While a request waits. NUMBER is 1 for a half-close, 2 for a close, and 4 for an abort.
//   refused     NUMBER is Retry-After in ms. DETAIL is 1 if no retry can help.
//   closed      NUMBER is 1 if the game had things to dispatch, and DETAIL 1 if the server ended it. TEXT has the
//               numbers of gw_close_reason and gw_status, which never change, and then the recording system's OS error,
//               the WebSocket code, the unsent count, the address and the message.
//   prepared, gap, undecoded
//               These have no values.
//
// Format 1 has the client's port 50000, and its streams hold frames as they were on the wire, each WebSocket message
// behind its size as a u32le. It has no planned, counters, prepared, forgotten, ending, undecoded or refused. The
// number of dialed seeds the jitter of retries, the detail of sent is the body's CRC-32, and "blanked 1" from the
// server marks one blanked frame.
#ifndef GAMEWIRE_NET_DEBUG_PCAPNG_H
#define GAMEWIRE_NET_DEBUG_PCAPNG_H

#include "net/debug/file.h"

#define GWI_CAPTURE_MARK "gamewire capture "

enum {
    GWI_SECTION_BLOCK = 0x0a0d0d0a,
    GWI_INTERFACE_BLOCK = 1,
    GWI_PACKET_BLOCK = 6,
    GWI_BYTE_ORDER_MAGIC = 0x1a2b3c4d,
    GWI_COMMENT_OPTION = 1,
    GWI_TCP_IP_SIZE = 40,
    GWI_TCP_PUSH = 8,                // on the last segment of a moment
    GWI_CLIENT_NETWORK = 0x7f400000, // 127.64.0.0, plus the connection's number
    GWI_SERVER_ADDRESS = 0x7f000001,
};

// The first word of each moment's comment. Received bytes have no comment.
static inline const char *gwi_happening_word(gwi_happening what)
{
    static const char *const words[GWI_HAPPENINGS] = {
        "dialed",         "opened",    "",          "sent",    "blanked",  "heartbeat", "send-layout",
        "receive-layout", "timed-out", "cancelled", "gap",     "closed",   "counters",  "forgotten",
        "planned",        "prepared",  "ending",    "refused", "undecoded"};
    return words[what];
}

#endif
