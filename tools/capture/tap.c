#include "tools/capture/tap.h"

#include "base/crc.h"
#include "base/error.h"
#include "net/frame/codec.h"
#include "net/frame/text.h"

void tap_open(tap *self, const gw_codec_desc *codec, const char *address, uint64_t unix_ns)
{
    for (size_t from_server = 0; from_server < 2; from_server++) {
        gw_codec_desc side = *codec;
        side.server = !from_server;
        self->sides[from_server] = (tap_side){gw_decoder_create(&side, NULL), gw_writer_from(codec->pool)};
    }
    self->take(self, &(gwi_moment){GWI_DIALED, .unix_ns = unix_ns, .text = gwi_text(codec->layout->desc.text)}, NULL);
    self->take(self, &(gwi_moment){GWI_OPENED, .unix_ns = unix_ns, .text = gwi_text(address)}, NULL);
}

static void stop_decoding(tap_side *side)
{
    gw_decoder_destroy(side->decoder);
    gw_writer_release(&side->raw);
    side->decoder = NULL;
}

gw_status tap_feed(tap *self, bool from_server, const uint8_t *bytes, size_t size, uint64_t unix_ns, gw_error *error)
{
    tap_side *side = &self->sides[from_server];
    if (!side->decoder || !size)
        return GW_OK;
    gw_write_bytes(&side->raw, bytes, size);
    gw_status status = side->raw.status || gw_decoder_feed(side->decoder, bytes, size) ? GWI_FAIL_MEMORY(error) : GW_OK;
    uint64_t start = side->decoder->offset;
    size_t used = 0;
    for (const gw_packet *packet; !status && !(status = gw_decoder_next(side->decoder, &packet, error)) && packet;) {
        gw_text frame = {(char *)side->raw.data + used, (size_t)(side->decoder->offset - start) - used};
        used += frame.size;
        self->take(self,
                   &(gwi_moment){from_server ? GWI_RECEIVED : GWI_SENT, .unix_ns = unix_ns, .number = packet->command,
                                 .detail = from_server ? 0 : gwi_crc32(0, packet->body, packet->size), .bytes = frame},
                   packet);
    }
    if (status) {
        gwi_error_set(error, status, "from the %s, %s", from_server ? "server" : "client", error->message);
        stop_decoding(side);
    } else if (used) {
        memmove(side->raw.data, side->raw.data + used, side->raw.size -= used);
    }
    return status;
}

void tap_close(tap *self, gw_close_reason reason, uint64_t unix_ns)
{
    gwi_ending_note note = {reason};
    char text[sizeof note.report];
    gwi_error_set(&note.report.error, reason == GW_CLOSE_LOST ? GW_ERROR_RESET : GW_OK, "%s",
                  reason == GW_CLOSE_LOST    ? "the connection was reset"
                  : reason == GW_CLOSE_LOCAL ? "closed by the game"
                                             : "the server closed the connection");
    if (reason)
        self->take(
            self,
            &(gwi_moment){GWI_CLOSED, .unix_ns = unix_ns, .text = gwi_ending_note_write(&note, text, sizeof text)},
            NULL);
    stop_decoding(&self->sides[0]);
    stop_decoding(&self->sides[1]);
}
